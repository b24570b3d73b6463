//! The life of an instance: started → (suspended ⇄ active) → completed, interrupted or canceled.

use std::sync::Arc;

use ontide_expr::{Name, Reach, Value};

use super::{Place, Step, check_name, flow::Move, form::converted};
use crate::{Caller, Definition, End, Error, Event, Id, Instance, Outcome, Scope, Start, View, Wait, view::required};

impl Step<'_> {
    pub(super) fn start_root(&mut self, start: &Start) -> Result<(), Error> {
        let definition = self.context.catalog.select(&start.definition)?;
        if let Some(key) = start.business_key.as_deref().filter(|key| !key.is_empty()) {
            check_name("business key", key).map_err(Error::Refused)?;
        }
        self.last_serial = Some(0);
        self.state.newest_in_base = Id::MIN;
        let place = self.create_instance(self.root, definition, start.business_key.clone(), None)?;
        if !start.as_form {
            self.assign_all(self.root, self.root, &start.variables, Reach::Local)?;
            return self.launch(&place);
        }
        let process = &place.definition.process;
        let form = process.start_form();
        let variables = converted(&process.data, &start.variables)?.into_iter();
        let (in_form, others): (Vec<_>, Vec<_>) =
            variables.partition(|given| form.iter().any(|field| field.name == given.name));
        self.assign_all(self.root, self.root, &others, Reach::Local)?;
        self.launch(&place)?;
        self.submit_form(&place, self.root, form, &in_form)
    }

    /// Gives the place of its first start event. Nothing moves until it is launched.
    pub(super) fn create_instance(
        &mut self,
        id: Id,
        definition: Arc<Definition>,
        business_key: Option<Name>,
        caller: Option<Caller>,
    ) -> Result<Place, Error> {
        let initial = definition.process.graph.initial(None);
        let &index = initial.first().ok_or_else(|| Error::failed(&definition.info.key, "it has nowhere to start"))?;
        let instance = Instance {
            id,
            definition: definition.info.number,
            business_key,
            caller,
            started: self.context.now,
            end: None,
            cancel_reason: None,
            suspended: false,
            scope: Scope { tokens: initial.len() as u32, joins: Vec::new() },
            last_serial: 0,
            revision: 0,
        };
        self.state.changes.instances.insert(id, instance);
        self.record(id, Event::InstanceStarted);
        Ok(Place { definition, instance: id, scope: id, index })
    }

    /// Gives declared data that was not supplied its initial value, and puts tokens on the initial nodes.
    pub(super) fn launch(&mut self, start: &Place) -> Result<(), Error> {
        let id = start.instance;
        for field in &start.definition.process.data {
            if self.read(id, id, &field.name, Reach::Local)?.is_none() {
                let value = self.default_of(start, id, field)?.unwrap_or(Value::Null);
                self.set_variable(id, id, &field.name, value, Reach::Local)?;
            }
        }
        let initial = start.graph().initial(None);
        self.agenda.extend(initial.iter().rev().map(|&node| Move::Arrive(start.at(node), None)));
        Ok(())
    }

    pub(super) fn complete_instance(&mut self, id: Id) -> Result<(), Error> {
        self.end_instance(id, Outcome::Completed)?;
        let Some(caller) = self.instance_mut(id)?.caller else { return Ok(()) };
        let token = self.state.existing_token(caller.token)?;
        self.take_results(&token, id)?;
        self.resume(&token)
    }

    /// Its tokens must have ended before. Does nothing to an instance that has ended.
    pub(super) fn end_instance(&mut self, id: Id, outcome: Outcome) -> Result<(), Error> {
        let at = self.context.now;
        let instance = self.instance_mut(id)?;
        if instance.end.is_none() {
            instance.end = Some(End { at, outcome });
            instance.scope = Scope::default();
            self.record(id, Event::InstanceEnded { outcome });
        }
        Ok(())
    }

    /// Canceling a called instance cancels its call activity, and each enclosing scope that holds nothing else.
    pub(super) fn cancel(&mut self, id: Id, reason: Option<&str>) -> Result<(), Error> {
        self.state.running_instance(id)?;
        self.open_root()?;
        self.instance_mut(id)?.cancel_reason = reason.map(super::incident::shortened);
        let mut instance = id;
        while let Some(caller) = self.state.existing_instance(instance)?.caller {
            let mut token = self.state.existing_token(caller.token)?;
            loop {
                if self.open_scope(token.instance, token.scope)?.is_some_and(|(_, scope)| scope.tokens > 1) {
                    let place = self.place_of(&token)?;
                    self.interrupt(token, Outcome::Canceled)?;
                    self.replace_token(&place, 0)?;
                    return self.require_nothing_to_move(caller.instance);
                }
                if token.scope == token.instance {
                    break;
                }
                token = self.state.existing_token(token.scope)?;
            }
            instance = caller.instance;
        }
        self.end_all_in(instance, Outcome::Canceled)?;
        self.end_instance(instance, Outcome::Canceled)
    }

    /// The loss of a token may release an inclusive join, which must not happen in a suspended instance.
    fn require_nothing_to_move(&self, caller: Id) -> Result<(), Error> {
        if self.state.existing_instance(caller)?.suspended {
            return Err(Error::Refused(format!("the calling instance {caller} is suspended; resume or cancel that")));
        }
        Ok(())
    }

    /// Reaches the instances that it has called, so that none of them can return into a suspended one.
    pub(super) fn set_suspended(&mut self, id: Id, suspended: bool) -> Result<(), Error> {
        let instance = self.state.running_instance(id)?;
        if let Some(caller) = instance.caller.filter(|_| !suspended) {
            self.require_nothing_to_move(caller.instance)?;
        }
        self.open_root()?;
        let mut instances = vec![id];
        for mut token in self.with_descendants(self.state.tokens(id)?)? {
            if let Wait::Call(called) = token.wait {
                instances.push(called);
            }
            token.suspended = suspended;
            self.put(token);
        }
        for id in instances {
            if std::mem::replace(&mut self.instance_mut(id)?.suspended, suspended) != suspended {
                self.record(id, if suspended { Event::Suspended } else { Event::Resumed });
            }
        }
        Ok(())
    }

    pub(super) fn instance_mut(&mut self, id: Id) -> Result<&mut Instance, Error> {
        if !self.state.changes.instances.contains_key(&id) {
            let instance = self.state.existing_instance(id)?;
            self.state.changes.instances.insert(id, instance);
        }
        required(self.state.changes.instances.get_mut(&id), id)
    }
}
