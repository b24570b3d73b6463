//! Parallel and inclusive joins (BPMN 2.0, 13.3.1 and 13.3.3).
//!
//! Tokens wait on their incoming flows. A join fires by taking one from each flow that has any.

use foldhash::HashSet;
use ontide_expr::Name;
use ontide_model::{FlowIndex, Join, NodeIndex};

use super::{Place, Step, VISIT_COST};
use crate::{Error, Event, Id, Outcome, Purpose, Token, View, Wait, WaitingJoin};

const SEARCH_COST: u64 = VISIT_COST / 100;

#[derive(Clone, Copy, PartialEq)]
enum Path {
    Forward,
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Empty,
    Filled,
}

impl Step<'_> {
    pub(super) fn join(&mut self, place: &Place, flow: Option<FlowIndex>) -> Result<(), Error> {
        let (node, incoming) = (place.node(), place.graph().incoming(place.index).len());
        let Some(flow) = flow.filter(|_| node.join != Join::Exclusive && incoming > 1) else {
            return self.enter(place);
        };
        let flow = &place.graph()[flow].id;
        let was_empty = !self.is_filled(place, flow)?;
        if node.join == Join::Inclusive {
            self.reached_joins.insert((place.scope, node.id.clone()));
        }
        let token = self.new_token(place, Wait::Join(flow.clone()))?;
        self.record(token.id, Event::JoinReached { element: token.element, flow: flow.clone() });
        self.stirred.insert((place.instance, place.scope));
        let join = self.waiting_join(place)?;
        join.filled += u32::from(was_empty);
        if join.filled as usize == incoming { self.fire(place) } else { Ok(()) }
    }

    fn waiting_join(&mut self, place: &Place) -> Result<&mut WaitingJoin, Error> {
        let element = &place.node().id;
        let joins = &mut self.scope_mut(place.instance, place.scope)?.joins;
        let position = joins.iter().rposition(|join| join.element == *element).unwrap_or_else(|| {
            joins.push(WaitingJoin { element: element.clone(), filled: 0, awaited: None });
            joins.len() - 1
        });
        Ok(&mut joins[position])
    }

    fn fire(&mut self, place: &Place) -> Result<(), Error> {
        let (graph, element) = (place.graph(), &place.node().id);
        let (mut taken, mut still_filled) = (0, 0);
        for &flow in graph.incoming(place.index) {
            self.spend(VISIT_COST / 2, element)?;
            let flow = &graph[flow].id;
            if let Some(oldest) = self.state.next_on_flow(place.scope, flow, Id::MIN)? {
                self.end_token(oldest, Outcome::Completed)?;
                taken += 1;
                still_filled += u32::from(self.is_filled(place, flow)?);
            }
        }
        *self.waiting_join(place)? = WaitingJoin { element: element.clone(), filled: still_filled, awaited: None };
        let scope = self.scope_mut(place.instance, place.scope)?;
        scope.joins.retain(|join| join.filled > 0);
        scope.tokens -= taken - 1;
        self.stirred.insert((place.instance, place.scope));
        self.enter(place)
    }

    /// Runs when all tokens rest. It fires at most one join, since that changes what the others wait for.
    pub(super) fn reconsider_inclusive_joins(&mut self, instance: Id, scope: Id) -> Result<(), Error> {
        let Some((definition, counters)) = self.open_scope(instance, scope)? else { return Ok(()) };
        for join in counters.joins {
            let is_undisturbed = join.awaited.is_some_and(|awaited| !self.state.changes.has_token(awaited));
            if is_undisturbed && !self.reached_joins.contains(&(scope, join.element.clone())) {
                continue;
            }
            let definition = self.context.catalog.definition(definition)?;
            let graph = &definition.process.graph;
            let Some(index) = graph.find(&join.element).filter(|&index| graph[index].join == Join::Inclusive) else {
                continue;
            };
            let place = Place { definition, instance, scope, index };
            match self.find_awaited(&place, join.awaited)? {
                None => return self.fire(&place),
                awaited if awaited != join.awaited => self.waiting_join(&place)?.awaited = awaited,
                _ => {}
            }
        }
        Ok(())
    }

    fn find_awaited(&mut self, join: &Place, last_awaited: Option<Id>) -> Result<Option<Id>, Error> {
        if let Some(token) = last_awaited.map(|id| self.state.existing_token(id)).transpose()?
            && token.is_live()
            && self.is_awaited(join, &token)?
        {
            return Ok(last_awaited);
        }
        // A random pick outlasts half the others on average, so n branches cause about log n of these scans.
        let mut tokens = self.state.tokens(join.scope)?;
        self.spend(SEARCH_COST * tokens.len() as u64, &join.node().id)?;
        self.random.shuffle(&mut tokens);
        for token in tokens {
            if self.is_awaited(join, &token)? {
                return Ok(Some(token.id));
            }
        }
        Ok(None)
    }

    /// A token is awaited if it can go on to an empty incoming flow, as in Camunda 7. If it must go back round a loop
    /// for that and could then reach a filled flow too, it belongs to a later firing, as the specification says.
    fn is_awaited(&mut self, join: &Place, token: &Token) -> Result<bool, Error> {
        let graph = join.graph();
        let Some(start) = graph.find(&token.element) else { return Ok(false) };
        if start == join.index {
            match (&token.wait, token.job().map(|job| &job.purpose)) {
                (Wait::Join(_), _) => return Ok(false),
                (_, Some(Purpose::Before(Some(flow)))) => return Ok(!self.is_filled(join, flow)?),
                _ => {}
            }
        }
        if self.reaches(join, start, Path::Forward, Goal::Empty)? {
            return Ok(true);
        }
        Ok(self.reaches(join, start, Path::Any, Goal::Empty)? && !self.reaches(join, start, Path::Any, Goal::Filled)?)
    }

    /// Whether a path that does not pass the join leads to such an incoming flow.
    fn reaches(&mut self, join: &Place, start: NodeIndex, path: Path, goal: Goal) -> Result<bool, Error> {
        let graph = join.graph();
        let (mut pending, mut seen) = (vec![start], HashSet::from_iter([start, join.index]));
        while let Some(node) = pending.pop() {
            self.spend(SEARCH_COST * (1 + graph.outgoing(node).len() as u64), &join.node().id)?;
            let flows = graph.outgoing(node).iter().filter(|&&flow| path == Path::Any || !graph.is_backward(flow));
            for &flow in flows.clone().filter(|&&flow| graph.target(flow) == join.index) {
                if self.is_filled(join, &graph[flow].id)? == (goal == Goal::Filled) {
                    return Ok(true);
                }
            }
            let successors = flows.map(|&flow| graph.target(flow)).chain(graph.boundaries(node).iter().copied());
            pending.extend(successors.filter(|&next| seen.insert(next)));
        }
        Ok(false)
    }

    fn is_filled(&self, join: &Place, flow: &Name) -> Result<bool, Error> {
        Ok(self.state.next_on_flow(join.scope, flow, Id::MIN)?.is_some())
    }
}
