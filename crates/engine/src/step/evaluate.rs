//! Evaluates expressions and scripts, and is their only window on the instance.

use ontide_expr::{Expression, Fact, Host, Name, Reach, Time, Value};
use ontide_model::Script;

use super::{Place, Step, VISIT_COST, check_name, variables::blame};
use crate::{Error, Id, View};

type Evaluated<T> = Result<T, ontide_expr::Error>;

/// How much of an expression an error message quotes.
const QUOTED_BYTES: usize = 120;

impl Step<'_> {
    pub(super) fn run_script(&mut self, place: &Place, token: Id, script: &Script) -> Result<(), Error> {
        match &script.result_variable {
            Some(name) => self.copy(place, token, &script.body, (place.instance, token), name, Reach::Visible),
            None => self.evaluate(place, token, &script.body).map(drop),
        }
    }

    pub(super) fn evaluate(&mut self, place: &Place, scope: Id, expression: &Expression) -> Result<Value, Error> {
        let value = match expression.as_constant() {
            Some(value) => value.clone(),
            None => self.hosting(place, scope, expression, Expression::evaluate)?,
        };
        self.spend(value.content_size() as u64, &place.node().id)?;
        Ok(value)
    }

    pub(super) fn test(&mut self, place: &Place, scope: Id, condition: &Expression) -> Result<bool, Error> {
        self.hosting(place, scope, condition, Expression::test)
    }

    pub(super) fn text(&mut self, place: &Place, scope: Id, of: Option<&Expression>) -> Result<Option<String>, Error> {
        Ok(match of.map(|expression| self.evaluate(place, scope, expression)).transpose()? {
            None | Some(Value::Null) => None,
            Some(Value::String(text)) => Some(text),
            Some(other) => Some(other.to_string()),
        })
    }

    pub(super) fn name(&mut self, place: &Place, scope: Id, what: &str, of: &Expression) -> Result<Name, Error> {
        let text = self.text(place, scope, Some(of))?.unwrap_or_default();
        check_name(what, &text).map(|()| text.into()).map_err(|message| place.failed(message))
    }

    pub(super) fn priority(&mut self, place: &Place, scope: Id, of: Option<&Expression>) -> Result<Option<i64>, Error> {
        let Some(text) = self.text(place, scope, of)? else { return Ok(None) };
        let whole = text.trim().strip_suffix(".0").unwrap_or(text.trim()).parse();
        whole.map(Some).map_err(|_| place.failed(format!("the priority '{text}' is not a whole number")))
    }

    fn hosting<T>(
        &mut self,
        place: &Place,
        scope: Id,
        expression: &Expression,
        run: impl FnOnce(&Expression, &mut dyn Host) -> Evaluated<T>,
    ) -> Result<T, Error> {
        let mut host = StepHost { step: self, place, scope, stopped: None };
        match (run(expression, &mut host), host.stopped) {
            (_, Some(cause)) => Err(blame(place, cause)),
            (Ok(result), None) => Ok(result),
            (Err(error), None) => {
                let source = expression.source().trim();
                let quoted = &source[..source.floor_char_boundary(QUOTED_BYTES)];
                let more = if quoted.len() < source.len() { "…" } else { "" };
                Err(place.failed(format!("{error}, in `{quoted}{more}`")))
            }
        }
    }
}

struct StepHost<'a, 'b> {
    step: &'a mut Step<'b>,
    place: &'a Place,
    scope: Id,
    stopped: Option<Error>,
}

impl<'b> StepHost<'_, 'b> {
    fn attempt<T>(
        &mut self,
        cost: u64,
        work: impl FnOnce(&mut Step<'b>, &Place, Id) -> Result<T, Error>,
    ) -> Evaluated<T> {
        let paid = self.step.spend(cost, &self.place.node().id);
        paid.and_then(|()| work(self.step, self.place, self.scope)).map_err(|cause| {
            self.stopped.get_or_insert(cause);
            ontide_expr::Error::Stopped
        })
    }
}

impl Host for StepHost<'_, '_> {
    fn variable(&mut self, name: &str, reach: Reach) -> Evaluated<Option<Value>> {
        self.attempt(VISIT_COST / 5, |step, place, scope| {
            step.read(place.instance, scope, name, reach)?.map(|held| step.load(held, &place.node().id)).transpose()
        })
    }

    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) -> Evaluated<()> {
        let cost = VISIT_COST / 2 + value.content_size() as u64;
        self.attempt(cost, |step, place, scope| step.set_variable(place.instance, scope, name, value, reach))
    }

    fn remove_variable(&mut self, name: &str, reach: Reach) -> Evaluated<()> {
        self.attempt(VISIT_COST / 2, |step, place, scope| step.delete_variable(place.instance, scope, name, reach))
    }

    fn fact(&mut self, fact: Fact) -> Evaluated<Value> {
        self.attempt(VISIT_COST / 5, |step, place, scope| {
            let text = match fact {
                Fact::ExecutionId => Some(scope.to_string().into()),
                Fact::InstanceId => Some(place.instance.to_string().into()),
                Fact::BusinessKey => step.state.existing_instance(place.instance)?.business_key,
                Fact::DefinitionId => Some(place.definition.info.id.clone()),
                Fact::ActivityId => Some(place.node().id.clone()),
                Fact::ActivityName => place.node().name.clone(),
            };
            Ok(text.as_deref().map_or(Value::Null, Value::from))
        })
    }

    fn now(&self) -> Time {
        self.step.context.now
    }

    fn random(&mut self) -> u64 {
        self.step.random.u64(..)
    }

    fn spend(&mut self, operations: u64) -> Evaluated<()> {
        self.attempt(operations, |_, _, _| Ok(()))
    }
}
