//! Called processes. The called instance belongs to the caller's root, and sees only the data that is passed to it.

use std::sync::Arc;

use ontide_expr::{Expression, Name, Reach};
use ontide_model::{Binding, Call, Direction, Kind, Parameter, Transfer};

use super::{Place, Step, check_name};
use crate::{Caller, Definition, Error, Id, Selector, Token, View, Wait, visible_variables};

impl Step<'_> {
    pub(super) fn start_call(&mut self, place: &Place, token: Id, call: &Call) -> Result<Wait, Error> {
        let definition = self.called_definition(place, token, call)?;
        let business_key = self.text(place, token, call.business_key.as_ref())?.filter(|key| !key.is_empty());
        business_key.iter().try_for_each(|key| check_name("business key", key)).map_err(|error| place.failed(error))?;
        let (id, caller) = (self.new_id()?, Caller { instance: place.instance, token });
        let called = self.create_instance(id, definition, business_key.map(Name::from), Some(caller))?;
        for transfer in &call.inputs {
            self.pass_in(place, token, transfer, id)?;
        }
        for (parameter, argument) in paired(place, call, &called.definition)? {
            if parameter.direction != Direction::Out {
                self.copy(place, token, argument, (id, id), &parameter.name, Reach::Local)?;
            }
        }
        self.launch(&called)?;
        Ok(Wait::Call(id))
    }

    fn called_definition(&mut self, place: &Place, token: Id, call: &Call) -> Result<Arc<Definition>, Error> {
        let key = self.name(place, token, "key of the called process", &call.process)?;
        let selector = match &call.binding {
            Binding::Latest => Selector::Latest(key),
            Binding::Deployment => Selector::Deployment(key, place.definition.info.deployment),
            Binding::VersionTag(tag) => Selector::VersionTag(key, self.name(place, token, "version tag", tag)?),
            Binding::Version(version) => {
                let text = self.name(place, token, "version", version)?;
                Selector::Version(key, text.parse().map_err(|_| place.failed(format!("'{text}' is not a version")))?)
            }
        };
        self.context.catalog.select(&selector).map_err(|error| match error {
            Error::NotFound(message) => place.failed(message),
            other => other,
        })
    }

    fn pass_in(&mut self, place: &Place, token: Id, transfer: &Transfer, called: Id) -> Result<(), Error> {
        let variables = match &transfer.mapping {
            Some(mapping) => match mapping.source.as_variable().filter(|_| transfer.local) {
                Some(name) => {
                    let value = self.read_or_null(place.instance, token, name, Reach::Local)?;
                    return self.write(called, called, &mapping.target, value, Reach::Local);
                }
                None => {
                    return self.copy(place, token, &mapping.source, (called, called), &mapping.target, Reach::Local);
                }
            },
            None if transfer.local => self.state.variables(token)?,
            None => visible_variables(&self.state, &self.state.existing_token(token)?)?,
        };

        variables
            .into_iter()
            .try_for_each(|variable| self.write(called, called, &variable.name, variable.value, Reach::Local))
    }

    /// Copies what the called instance gives back to the call activity `token`.
    pub(super) fn take_results(&mut self, token: &Token, called: Id) -> Result<(), Error> {
        let place = self.place_of(token)?;
        let Kind::Call(call) = &place.node().kind else { return Ok(()) };
        let definition = self.context.catalog.definition(self.state.existing_instance(called)?.definition)?;
        let inside = Place { instance: called, ..place.clone() };
        let caller = (token.instance, token.id);
        for transfer in &call.outputs {
            let reach = if transfer.local { Reach::Local } else { Reach::Visible };
            match &transfer.mapping {
                Some(mapping) => self.copy(&inside, called, &mapping.source, caller, &mapping.target, reach)?,
                None => {
                    for variable in self.state.variables(called)? {
                        self.write(token.instance, token.id, &variable.name, variable.value, reach)?;
                    }
                }
            }
        }
        for (parameter, argument) in paired(&place, call, &definition)? {
            if let Some(target) = argument.as_variable().filter(|_| parameter.direction != Direction::In) {
                let value = self.read_or_null(called, called, &parameter.name, Reach::Local)?;
                self.write(token.instance, token.id, target, value, Reach::Visible)?;
            }
        }
        Ok(())
    }
}

/// A call without arguments leaves the parameters at their initial values, as a start from outside would.
fn paired<'a>(
    place: &Place,
    call: &'a Call,
    called: &'a Definition,
) -> Result<impl Iterator<Item = (&'a Parameter, &'a Expression)> + use<'a>, Error> {
    let (parameters, arguments, key) = (&called.process.parameters, &call.arguments, &called.info.key);
    if !arguments.is_empty() && arguments.len() != parameters.len() {
        let (given, wanted) = (arguments.len(), parameters.len());
        return Err(place.failed(format!("it passes {given} parameters, but '{key}' takes {wanted}")));
    }
    let pairs = parameters.iter().zip(arguments);
    match pairs.clone().find(|(formal, actual)| formal.direction != Direction::In && actual.as_variable().is_none()) {
        Some((formal, _)) => Err(place.failed(format!("'{key}' returns '{}', which needs a data field", formal.name))),
        None => Ok(pairs),
    }
}
