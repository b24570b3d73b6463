//! Boundary events: timers, and errors on their way out to the nearest event that catches them.

use ontide_expr::{Expression, Name, Reach, Value};
use ontide_model::{Boundary, Kind, NodeIndex, Trigger};

use super::{Place, Step, VISIT_COST};
use crate::{Assignment, BusinessError, Error, Event, Id, Outcome, Purpose, Token, View, Wait};

struct Catcher {
    host: Id,
    event: Place,
    /// The calls that the error leaves, innermost first, each with its instance. They still pass their results out.
    calls: Vec<(Token, Id)>,
}

impl Step<'_> {
    /// Each timer is a token inside its host, and so ends with it.
    pub(super) fn arm_boundary_timers(&mut self, place: &Place, host: Id) -> Result<(), Error> {
        for (index, boundary) in boundaries(place) {
            if let Trigger::Timer(timer) = &boundary.trigger {
                let event = place.at(index).within(host);
                let due = self.due_time(&event, host, timer)?;
                self.schedule(&event, Purpose::BoundaryTimer, due)?;
            }
        }
        Ok(())
    }

    /// `event` is the place of the timer's token, which has ended.
    pub(super) fn fire_boundary_timer(&mut self, event: &Place) -> Result<(), Error> {
        let host = self.state.existing_token(event.scope)?;
        let beside_host = event.within(host.scope);
        if matches!(&event.node().kind, Kind::Boundary(boundary) if boundary.interrupting) {
            self.interrupt(host, Outcome::Interrupted)?;
        } else {
            self.replace_token(&beside_host, 2)?;
        }
        self.agenda.push(super::Move::Arrive(beside_host, None));
        Ok(())
    }

    pub(super) fn end_in_error(
        &mut self,
        place: &Place,
        token: Id,
        code: &Name,
        message: Option<&Expression>,
    ) -> Result<(), Error> {
        let message = self.text(place, token, message)?;
        let token = self.state.existing_token(token)?;
        self.throw(token, &BusinessError { code: code.clone(), message, variables: Vec::new() })
    }

    /// An error that nothing catches ends the path that threw it, as in Camunda 7.
    pub(super) fn throw(&mut self, thrower: Token, error: &BusinessError) -> Result<(), Error> {
        let place = self.place_of(&thrower)?;
        let catcher = self.find_catcher(thrower.clone(), &error.code)?;
        self.record(thrower.id, Event::ErrorThrown { code: error.code.clone(), caught: catcher.is_some() });
        if matches!(place.node().kind, Kind::End(_)) {
            self.end_token(thrower.clone(), Outcome::Completed)?;
        }
        let Some(Catcher { host, event, calls }) = catcher else {
            return self.abandon(&place, thrower, &error.variables);
        };
        for (call, called) in calls {
            self.take_results(&call, called)?;
        }
        self.interrupt(self.state.existing_token(host)?, Outcome::Interrupted)?;
        self.assign_all(event.instance, event.scope, &error.variables, Reach::Visible)?;
        if let Kind::Boundary(boundary) = &event.node().kind
            && let Trigger::Error { code_variable, message_variable, .. } = &boundary.trigger
        {
            let message = error.message.as_deref().map_or(Value::Null, Value::from);
            for (name, value) in [(code_variable, error.code.as_str().into()), (message_variable, message)] {
                if let Some(name) = name {
                    self.set_variable(event.instance, event.scope, name, value, Reach::Visible)?;
                }
            }
        }
        self.agenda.push(super::Move::Arrive(event, None));
        Ok(())
    }

    fn abandon(&mut self, place: &Place, thrower: Token, variables: &[Assignment]) -> Result<(), Error> {
        let is_round = place.node().repeat.is_some();
        let token = self.state.existing_token(if is_round { thrower.scope } else { thrower.id })?;
        let place = place.within(token.scope);
        if token.is_live() {
            self.interrupt(token, Outcome::Interrupted)?;
        }
        self.assign_all(place.instance, place.scope, variables, Reach::Visible)?;
        self.replace_token(&place, 0)
    }

    /// The innermost boundary event that matches. Of those on one activity, one that names the code comes first.
    fn find_catcher(&mut self, mut token: Token, code: &Name) -> Result<Option<Catcher>, Error> {
        let mut calls = Vec::new();
        loop {
            self.spend(VISIT_COST / 4, &token.element)?;
            if let Wait::Call(called) = token.wait {
                calls.push((token.clone(), called));
            }
            let place = self.place_of(&token)?;
            let is_round = place.node().repeat.is_some() && !matches!(token.wait, Wait::Loop(_));
            let catching = |wanted: Option<&Name>| {
                boundaries(&place).find_map(|(index, boundary)| {
                    matches!(&boundary.trigger, Trigger::Error { code, .. } if code.as_ref() == wanted).then_some(index)
                })
            };
            if !is_round && let Some(event) = catching(Some(code)).or_else(|| catching(None)) {
                return Ok(Some(Catcher { host: token.id, event: place.at(event), calls }));
            }
            let outer = if token.scope == token.instance {
                let Some(caller) = self.state.existing_instance(token.instance)?.caller else { return Ok(None) };
                caller.token
            } else {
                token.scope
            };
            token = self.state.existing_token(outer)?;
        }
    }
}

fn boundaries(place: &Place) -> impl Iterator<Item = (NodeIndex, &Boundary)> {
    let graph = place.graph();
    graph.boundaries(place.index).iter().filter_map(|&index| match &graph[index].kind {
        Kind::Boundary(boundary) => Some((index, &**boundary)),
        _ => None,
    })
}
