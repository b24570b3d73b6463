//! Standard loops. One token stands for the whole loop and holds its boundary events; each round is a token in it.

use ontide_expr::{Reach, Value};

use super::{Place, Step, VISIT_COST, flow::Move};
use crate::{Error, Id, View, Wait};

impl Step<'_> {
    pub(super) fn begin_loop(&mut self, place: &Place) -> Result<(), Error> {
        let token = self.new_token(place, Wait::Loop(0))?.id;
        self.arm_boundary_timers(place, token)?;
        self.next_round(place, token, 0)
    }

    /// `round` is the place of the round that has just completed.
    pub(super) fn continue_loop(&mut self, round: &Place) -> Result<(), Error> {
        let token = self.state.existing_token(round.scope)?;
        let done = if let Wait::Loop(done) = token.wait { done.saturating_add(1) } else { 1 };
        self.token_mut(token.id)?.wait = Wait::Loop(done);
        self.next_round(&round.within(token.scope), token.id, done)
    }

    fn next_round(&mut self, place: &Place, token: Id, done: u32) -> Result<(), Error> {
        let node = place.node();
        self.spend(VISIT_COST, &node.id)?;
        self.set_variable(place.instance, token, "loopCounter", Value::whole(done.into()), Reach::Local)?;
        let repeat = node.repeat.as_ref().filter(|repeat| repeat.maximum.is_none_or(|maximum| done < maximum));
        let goes_on = match repeat.map(|repeat| (&repeat.condition, repeat.test_before || done > 0)) {
            None => false,
            Some((Some(condition), true)) => self.test(place, token, condition)?,
            Some(_) => true,
        };
        if !goes_on {
            self.agenda.push(Move::Complete(place.clone(), token));
            return Ok(());
        }
        let inside = place.within(token);
        let round = self.begin_activity(&inside)?;
        self.perform_activity(&inside, round)
    }
}
