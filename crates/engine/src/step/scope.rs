//! Scopes: a process or sub-process completes when its last token is gone, and what ends it ends all within.

use super::{Place, Step, VISIT_COST, flow::Move};
use crate::{DefinitionNumber, Error, Id, Outcome, Scope, Token, View, Wait};

impl Step<'_> {
    pub(super) fn start_sub_process(&mut self, place: &Place, token: Id) -> Wait {
        let initial = place.graph().initial(Some(place.index));
        let inside = place.within(token);
        self.agenda.extend(initial.iter().rev().map(|&node| Move::Arrive(inside.at(node), None)));
        if initial.is_empty() {
            self.agenda.push(Move::Complete(place.clone(), token));
        }
        Wait::SubProcess(Scope { tokens: initial.len() as u32, joins: Vec::new() })
    }

    /// Counts `successors` tokens in place of one that has ended.
    pub(super) fn replace_token(&mut self, place: &Place, successors: usize) -> Result<(), Error> {
        self.stirred.insert((place.instance, place.scope));
        if successors == 1 {
            return Ok(());
        }
        let scope = self.scope_mut(place.instance, place.scope)?;
        scope.tokens = scope.tokens + successors as u32 - 1;
        if scope.tokens == 0 { self.complete_scope(place) } else { Ok(()) }
    }

    fn complete_scope(&mut self, place: &Place) -> Result<(), Error> {
        if place.scope == place.instance {
            return self.complete_instance(place.instance);
        }
        self.resume(&self.state.existing_token(place.scope)?)
    }

    pub(super) fn terminate(&mut self, place: &Place, token: Id) -> Result<(), Error> {
        self.end_token(self.state.existing_token(token)?, Outcome::Completed)?;
        self.end_all_in(place.scope, Outcome::Interrupted)?;
        *self.scope_mut(place.instance, place.scope)? = Scope::default();
        self.complete_scope(place)
    }

    /// Ends a token with all that lies in it. The caller sees to the count of its scope.
    pub(super) fn interrupt(&mut self, token: Token, outcome: Outcome) -> Result<(), Error> {
        self.end_trees(vec![token], outcome)
    }

    pub(super) fn end_all_in(&mut self, scope: Id, outcome: Outcome) -> Result<(), Error> {
        self.end_trees(self.state.tokens(scope)?, outcome)
    }

    fn end_trees(&mut self, tops: Vec<Token>, outcome: Outcome) -> Result<(), Error> {
        self.has_interrupted = true;
        for token in self.with_descendants(tops)?.into_iter().rev() {
            if let Wait::Call(called) = token.wait {
                self.end_instance(called, outcome)?;
            }
            self.end_token(token, outcome)?;
        }
        Ok(())
    }

    /// The tokens, then all the live ones within them, through calls too. A parent comes before its children.
    pub(super) fn with_descendants(&mut self, mut tokens: Vec<Token>) -> Result<Vec<Token>, Error> {
        let mut next = 0;
        while let Some(token) = tokens.get(next) {
            // Only the inline budget applies: however large an instance has grown, it must be possible to stop it.
            if self.context.budget == super::Budget::Inline {
                self.spend(VISIT_COST, &token.element)?;
            }
            let mut children = self.state.tokens(token.id)?;
            if let Wait::Call(called) = token.wait {
                children.extend(self.state.tokens(called)?);
            }
            tokens.append(&mut children);
            next += 1;
        }
        Ok(tokens)
    }

    pub(super) fn scope_mut(&mut self, instance: Id, scope: Id) -> Result<&mut Scope, Error> {
        if scope == instance {
            return Ok(&mut self.instance_mut(instance)?.scope);
        }
        match &mut self.token_mut(scope)?.wait {
            Wait::SubProcess(counters) => Ok(counters),
            _ => Err(Error::Storage(format!("the token {scope} holds tokens, but is not a sub-process"))),
        }
    }

    /// The definition and counters of a scope that has not ended.
    pub(super) fn open_scope(&self, instance: Id, scope: Id) -> Result<Option<(DefinitionNumber, Scope)>, Error> {
        if scope == instance {
            let instance = self.state.existing_instance(instance)?;
            return Ok(instance.end.is_none().then_some((instance.definition, instance.scope)));
        }
        let token = self.state.existing_token(scope)?;
        let counters = if let Wait::SubProcess(counters) = token.wait { counters } else { Scope::default() };
        Ok(token.end.is_none().then_some((token.definition, counters)))
    }

    pub(super) fn is_open(&self, instance: Id, scope: Id) -> Result<bool, Error> {
        Ok(self.open_scope(instance, scope)?.is_some())
    }
}
