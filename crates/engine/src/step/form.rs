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
        let refused = |name: &str, reason: String| Error::Refused(format!("the field '{name}' {reason}"));
        let mut checked = submitted.to_vec();
        for field in fields {
            let name = &field.name;
            let (current, is_default) = self.value_of(place, scope, field)?;
            let value = match checked.iter_mut().find(|given| given.name == *name) {
                Some(given) => {
                    let converted = field.kind.convert(std::mem::take(&mut given.value));
                    given.value = converted.map_err(|reason| refused(name, format!("is wrong: {reason}")))?;
                    if field.read_only && given.value.to_string() != current.to_string() {
                        return Err(refused(name, "is read-only".into()));
                    }
                    given.value.clone()
                }
                None => {
                    if is_default {
                        checked.push(Assignment::new(name.clone(), current.clone()));
                    }
                    current
                }
            };
            if field.required && (value == Value::Null || value == Value::from("")) {
                return Err(refused(name, "is required".into()));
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
