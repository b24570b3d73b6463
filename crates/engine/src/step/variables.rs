//! Variables and their scopes. A write goes to the nearest scope that has the name, and else to the instance.

use std::sync::Arc;

use ontide_expr::{Expression, Name, Reach, Value};
use ontide_model::{FieldType, Return};

use super::{Place, Step, VISIT_COST, check_name};
use crate::{Assignment, Error, Event, Held, Id, Variable, View};

const MAX_VALUE_BYTES: usize = 32 << 20;
/// Wherever a step runs, all instances wait while it is stored.
const MAX_STEP_BYTES: usize = 128 << 20;

impl Step<'_> {
    pub(super) fn change_variables(
        &mut self,
        scope: Id,
        set: &[Assignment],
        delete: &[Name],
        reach: Reach,
    ) -> Result<(), Error> {
        let instance = match self.state.token(scope)?.filter(|token| token.is_live()) {
            Some(token) => token.instance,
            None => self.state.running_instance(scope)?.id,
        };
        self.open_root()?;
        self.assign_all(instance, scope, set, reach)?;
        delete.iter().try_for_each(|name| self.delete_variable(instance, scope, name, reach))
    }

    pub(super) fn map_inputs(&mut self, place: &Place, token: Id) -> Result<(), Error> {
        let mut inputs = place.node().inputs.iter();
        inputs.try_for_each(|input| {
            self.copy(place, token, &input.source, (place.instance, token), &input.target, Reach::Local)
        })
    }

    pub(super) fn map_outputs(&mut self, place: &Place, token: Id) -> Result<(), Error> {
        let (node, outside) = (place.node(), (place.instance, place.scope));
        for output in &node.outputs {
            self.copy(place, token, &output.source, outside, &output.target, Reach::Visible)?;
        }
        for Return { local, target, kind } in &node.returns {
            let Some(written) = self.state.variable(token, local)?.filter(|local| local.revision > 0 && !local.deleted)
            else {
                continue;
            };
            let wrong = |reason| Error::Refused(format!("the result '{local}' is wrong: {reason}"));
            let value = match written.value {
                Held::Inline(value) => Held::Inline(kind.convert(value).map_err(wrong)?),
                large if matches!(kind, FieldType::Any | FieldType::String) => large,
                _ => return Err(wrong(format!("it is not {kind}"))),
            };
            self.write(place.instance, place.scope, target, value, Reach::Visible)?;
        }
        Ok(())
    }

    /// Evaluates `source` in `scope` and writes it to `target`, as seen from an instance and a scope in that.
    /// A plain variable is copied by reference, so a large value is neither loaded nor stored again.
    pub(super) fn copy(
        &mut self,
        place: &Place,
        scope: Id,
        source: &Expression,
        (target_instance, target_scope): (Id, Id),
        target: &str,
        reach: Reach,
    ) -> Result<(), Error> {
        let copied = source.copied_variable().map(|name| self.read(place.instance, scope, name, Reach::Visible));
        let held = match copied.transpose()?.flatten() {
            Some(held) => held,
            None => Held::Inline(self.evaluate(place, scope, source)?),
        };

        self.write(target_instance, target_scope, target, held, reach).map_err(|error| blame(place, error))
    }

    pub(super) fn assign_all(
        &mut self,
        instance: Id,
        scope: Id,
        all: &[Assignment],
        reach: Reach,
    ) -> Result<(), Error> {
        for Assignment { name, value, transient } in all {
            if *transient {
                let scope = if reach == Reach::Local { scope } else { instance };
                self.transient.insert((scope, name.clone()), value.clone());
            } else {
                self.set_variable(instance, scope, name, value.clone(), reach)?;
            }
        }
        Ok(())
    }

    pub(super) fn set_variable(
        &mut self,
        instance: Id,
        scope: Id,
        name: &str,
        value: Value,
        reach: Reach,
    ) -> Result<(), Error> {
        self.write(instance, scope, name, Held::Inline(value), reach)
    }

    /// An inline value that is too large for that is stored apart.
    pub(super) fn write(
        &mut self,
        instance: Id,
        scope: Id,
        name: &str,
        value: Held,
        reach: Reach,
    ) -> Result<(), Error> {
        check_name("name of a variable", name).map_err(Error::Refused)?;

        let value = if let Held::Inline(value) = value { self.hold(name, value)? } else { value };
        self.spend_here(VISIT_COST / 4)?;
        // An inline value stands in its record, in the column that is searched, and in the audit trail.
        self.count_bytes(3 * (name.len() + if let Held::Inline(value) = &value { value.content_size() } else { 0 }))?;
        let (scope, existing) = self.owner(instance, scope, name, reach)?;
        let name = Name::from(name);
        let (id, created, revision) = match existing {
            Some(variable) => (variable.id, variable.created, variable.revision.saturating_add(1)),
            None => (self.new_id()?, self.context.now, 0),
        };
        if scope != instance {
            self.token_mut(scope)?.has_variables = true;
        }
        self.transient.remove(&(scope, name.clone()));
        self.record(scope, Event::VariableSet { name: name.clone(), value: value.clone() });
        let variable = Variable { id, instance, scope, name: name.clone(), value, created, deleted: false, revision };
        self.state.changes.variables.insert((scope, name), variable);
        Ok(())
    }

    pub(super) fn delete_variable(&mut self, instance: Id, scope: Id, name: &str, reach: Reach) -> Result<(), Error> {
        let (scope, existing) = self.owner(instance, scope, name, reach)?;
        self.transient.remove(&(scope, name.into()));
        if let Some(variable) = existing.filter(|variable| !variable.deleted) {
            self.record(scope, Event::VariableDeleted { name: variable.name.clone() });
            self.state.changes.variables.insert((scope, name.into()), Variable { deleted: true, ..variable });
        }
        Ok(())
    }

    pub(super) fn read(&self, instance: Id, scope: Id, name: &str, reach: Reach) -> Result<Option<Held>, Error> {
        let (scope, variable) = self.owner(instance, scope, name, reach)?;
        Ok(match self.transient_value(scope, name) {
            Some(value) => Some(Held::Inline(value.clone())),
            None => variable.filter(|variable| !variable.deleted).map(|variable| variable.value),
        })
    }

    pub(super) fn read_or_null(&self, instance: Id, scope: Id, name: &str, reach: Reach) -> Result<Held, Error> {
        Ok(self.read(instance, scope, name, reach)?.unwrap_or(Held::Inline(Value::Null)))
    }

    /// The scope that has the name or would get it, and its record there, which may be a deleted one.
    fn owner(&self, instance: Id, mut scope: Id, name: &str, reach: Reach) -> Result<(Id, Option<Variable>), Error> {
        while scope != instance {
            let token = self.state.existing_token(scope)?;
            let variable = if token.has_variables { self.state.variable(scope, name)? } else { None };
            let is_here = variable.as_ref().is_some_and(|variable| !variable.deleted);
            if is_here || reach == Reach::Local || self.transient_value(scope, name).is_some() {
                return Ok((scope, variable));
            }
            scope = token.scope;
        }
        Ok((instance, self.state.variable(instance, name)?))
    }

    fn transient_value(&self, scope: Id, name: &str) -> Option<&Value> {
        if self.transient.is_empty() { None } else { self.transient.get(&(scope, name.into())) }
    }

    pub(super) fn hold(&mut self, name: &str, value: Value) -> Result<Held, Error> {
        let bytes = value.content_size();
        if bytes <= Held::INLINE_BYTES {
            return Ok(Held::Inline(value));
        }
        if bytes > MAX_VALUE_BYTES {
            return Err(Error::Refused(format!("'{name}' has {bytes} bytes, but a value may have {MAX_VALUE_BYTES}")));
        }
        self.count_bytes(bytes)?;
        let (id, type_name) = (self.new_id()?, value.type_name().into());
        self.state.changes.large_values.insert(id, Arc::new(value));
        Ok(Held::Apart { id, type_name, bytes })
    }

    fn count_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes_written += bytes;
        if self.bytes_written > MAX_STEP_BYTES {
            return Err(Error::failed(
                &self.visiting,
                format!("one step may store {} MiB at most", MAX_STEP_BYTES >> 20),
            ));
        }
        Ok(())
    }

    pub(super) fn load(&mut self, held: Held, element: &Name) -> Result<Value, Error> {
        if let Held::Apart { bytes, .. } = held {
            self.spend(bytes as u64 / 4, element)?;
        }
        self.state.value(held)
    }
}

/// A value that is refused is the model's fault, not the caller's, when the model computed it.
pub(super) fn blame(place: &Place, error: Error) -> Error {
    if let Error::Refused(message) = error { place.failed(message) } else { error }
}
