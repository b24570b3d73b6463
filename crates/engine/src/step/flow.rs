//! The life of a token at any node:
//!
//! arrive → (job) → join → enter → perform → (wait) → complete → (job) → leave

use ontide_model::{Ending, Flow, FlowIndex, Kind, Split};

use super::{Place, Step, VISIT_COST};
use crate::{Error, Event, Id, Outcome, Purpose, Token, View, Wait};

pub(super) enum Move {
    /// A token reaches a node, along a flow unless it starts there.
    Arrive(Place, Option<FlowIndex>),
    /// The activity of this token has done its work.
    Complete(Place, Id),
}

impl Step<'_> {
    /// Moves tokens until each of them waits.
    pub(super) fn settle(&mut self) -> Result<(), Error> {
        loop {
            while let Some(next) = self.agenda.pop() {
                let (Move::Arrive(place, _) | Move::Complete(place, _)) = &next;
                if self.has_interrupted && !self.is_open(place.instance, place.scope)? {
                    continue;
                }
                match next {
                    Move::Arrive(place, flow) => self.arrive(&place, flow)?,
                    Move::Complete(place, token) => self.complete(&place, token)?,
                }
            }
            let Some((instance, scope)) = self.stirred.pop_last() else { return Ok(()) };
            self.reconsider_inclusive_joins(instance, scope)?;
        }
    }

    fn arrive(&mut self, place: &Place, flow: Option<FlowIndex>) -> Result<(), Error> {
        self.spend(VISIT_COST, &place.node().id)?;
        if place.node().async_before {
            let flow = flow.map(|flow| place.graph()[flow].id.clone());
            return self.schedule(place, Purpose::Before(flow), self.context.now);
        }
        self.join(place, flow)
    }

    pub(super) fn enter(&mut self, place: &Place) -> Result<(), Error> {
        if place.node().repeat.is_some() {
            return self.begin_loop(place);
        }
        let token = self.begin_activity(place)?;
        self.arm_boundary_timers(place, token)?;
        self.perform_activity(place, token)
    }

    pub(super) fn begin_activity(&mut self, place: &Place) -> Result<Id, Error> {
        let token = self.new_token(place, Wait::Nothing)?;
        self.record(token.id, Event::ActivityStarted { element: token.element });
        self.map_inputs(place, token.id)?;
        Ok(token.id)
    }

    pub(super) fn perform_activity(&mut self, place: &Place, token: Id) -> Result<(), Error> {
        let wait = match &place.node().kind {
            Kind::Pass | Kind::Start | Kind::Boundary(_) | Kind::End(Ending::Path) => None,
            Kind::End(Ending::Terminate) => return self.terminate(place, token),
            Kind::End(Ending::Error { code, message }) => {
                return self.end_in_error(place, token, code, message.as_ref());
            }
            Kind::Script(script) => self.run_script(place, token, script).map(|()| None)?,
            Kind::UserTask(task) => Some(self.open_user_task(place, token, task)?),
            Kind::ExternalTask(task) => Some(self.open_external_task(place, token, task)?),
            Kind::Timer(timer) => Some(self.start_timer(place, token, timer)?),
            Kind::SubProcess => Some(self.start_sub_process(place, token)),
            Kind::Call(call) => Some(self.start_call(place, token, call)?),
            Kind::Unsupported => return Err(place.failed("Ontide cannot run this element")),
        };
        match wait {
            Some(wait) => self.token_mut(token)?.wait = wait,
            None => self.agenda.push(Move::Complete(place.clone(), token)),
        }
        Ok(())
    }

    /// The wait of this token is over.
    pub(super) fn resume(&mut self, token: &Token) -> Result<(), Error> {
        self.agenda.push(Move::Complete(self.place_of(token)?, token.id));
        Ok(())
    }

    fn complete(&mut self, place: &Place, id: Id) -> Result<(), Error> {
        let node = place.node();
        let is_loop = node.repeat.is_some() && matches!(self.state.existing_token(id)?.wait, Wait::Loop(_));
        let is_round = node.repeat.is_some() && !is_loop;
        if !is_loop {
            self.map_outputs(place, id)?;
        }
        if !is_round && !place.graph().boundaries(place.index).is_empty() {
            self.end_all_in(id, Outcome::Interrupted)?;
        }
        self.end_token(self.state.existing_token(id)?, Outcome::Completed)?;
        if is_round {
            self.continue_loop(place)
        } else if node.async_after {
            self.schedule(place, Purpose::After, self.context.now)
        } else {
            self.leave(place)
        }
    }

    pub(super) fn leave(&mut self, place: &Place) -> Result<(), Error> {
        let flows = self.choose_flows(place)?;
        // Paid now, or a cycle through a wide fork would fill the agenda long before the budget ran out.
        self.spend(VISIT_COST / 4 * flows.len().saturating_sub(1) as u64, &place.node().id)?;
        for &flow in flows.iter().rev() {
            self.agenda.push(Move::Arrive(place.at(place.graph().target(flow)), Some(flow)));
        }
        self.replace_token(place, flows.len())
    }

    fn choose_flows(&mut self, place: &Place) -> Result<Vec<FlowIndex>, Error> {
        let (graph, split) = (place.graph(), place.node().split);
        let outgoing = graph.outgoing(place.index);
        if split == Split::Parallel || outgoing.is_empty() {
            return Ok(outgoing.to_vec());
        }
        let mut chosen = Vec::new();
        let mut needs_default = true;
        for &flow in outgoing.iter().filter(|&&flow| !graph[flow].is_default) {
            if self.is_open_flow(place, &graph[flow])? {
                chosen.push(flow);
                needs_default &= split == Split::Uncontrolled && graph[flow].condition.is_none();
                if split == Split::Exclusive {
                    break;
                }
            }
        }
        if needs_default {
            chosen.extend(outgoing.iter().find(|&&flow| graph[flow].is_default));
        }
        if chosen.is_empty() && !place.node().may_end {
            return Err(place.failed("no condition of its outgoing flows holds, and it has no default flow"));
        }
        Ok(chosen)
    }

    fn is_open_flow(&mut self, place: &Place, flow: &Flow) -> Result<bool, Error> {
        flow.condition.as_ref().map_or(Ok(true), |condition| self.test(place, place.scope, condition))
    }
}
