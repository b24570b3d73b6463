//! Forms: the declared fields of a task or start event, with their current values and their rules.

use ontide_expr::{Reach, Value};
use ontide_model::Field;

use super::{Context, Place, Step};
use crate::{Assignment, Error, Id, Token};

/// The fields of a task, each with the value that it would be submitted with if left alone.
pub fn form(context: Context<'_>, token: &Token) -> Result<Vec<(Field, Value)>, Error> {
    let mut step = Step::new(context, token.id);
    step.open_root()?;
    let place = step.place_of(token)?;
    let fields = place.node().fields.iter();
    fields.map(|field| Ok((field.clone(), step.value_of(&place, token.id, field)?.0))).collect()
}

impl Step<'_> {
    pub(super) fn submit_form(
        &mut self,
        place: &Place,
        scope: Id,
        fields: &[Field],
        submitted: &[Assignment],
    ) -> Result<(), Error> {
        let mut checked = converted(fields, submitted)?;
        for field in fields {
            let name = &field.name;
            let (current, is_default) = self.value_of(place, scope, field)?;
            let value = match checked.iter().find(|given| given.name == *name) {
                Some(given) if field.read_only && given.value.to_string() != current.to_string() => {
                    return Err(refused(name, "is read-only"));
                }
                Some(given) => given.value.clone(),
                None => {
                    checked.extend(is_default.then(|| Assignment::new(name.clone(), current.clone())));
                    current
                }
            };
            if field.required && (value == Value::Null || value == Value::from("")) {
                return Err(refused(name, "is required"));
            }
        }
        self.assign_all(place.instance, scope, &checked, Reach::Visible)
    }

    /// The value of the field's variable or else, marked true, its default.
    fn value_of(&mut self, place: &Place, scope: Id, field: &Field) -> Result<(Value, bool), Error> {
        let held = self.read_or_null(place.instance, scope, &field.name, Reach::Visible)?;
        match self.load(held, &place.node().id)? {
            Value::Null => {
                Ok(self.default_of(place, scope, field)?.map_or((Value::Null, false), |value| (value, true)))
            }
            value => Ok((value, false)),
        }
    }

    pub(super) fn default_of(&mut self, place: &Place, scope: Id, field: &Field) -> Result<Option<Value>, Error> {
        let Some(default) = &field.default else { return Ok(None) };
        let converted = field.kind.convert(self.evaluate(place, scope, default)?);
        converted
            .map(Some)
            .map_err(|reason| place.failed(format!("the default of '{}' is wrong: {reason}", field.name)))
    }
}

/// Gives each value that is meant for one of the fields the type of that field.
pub(super) fn converted(fields: &[Field], submitted: &[Assignment]) -> Result<Vec<Assignment>, Error> {
    let convert = |given: &Assignment| {
        let Some(field) = fields.iter().find(|field| field.name == given.name) else { return Ok(given.clone()) };
        let value = field.kind.convert(given.value.clone());
        let value = value.map_err(|reason| refused(&field.name, &format!("is wrong: {reason}")))?;
        Ok(Assignment { name: given.name.clone(), value, transient: given.transient })
    };
    submitted.iter().map(convert).collect()
}

fn refused(name: &str, reason: &str) -> Error {
    Error::Refused(format!("the field '{name}' {reason}"))
}
