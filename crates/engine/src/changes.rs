//! The records that one or more steps wrote. On their own they are also a whole store, in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound::{Excluded, Included},
    sync::Arc,
};

use ontide_expr::{Name, Value};

use crate::{AuditEntry, Error, Id, Incident, Instance, Token, Variable, View};

/// Each record in its final state, in the order of its key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub instances: BTreeMap<Id, Instance>,
    tokens: BTreeMap<Id, Token>,
    /// The live ones among `tokens`: their scope, the flow on which they wait at a join, and their id.
    live: BTreeSet<(Id, Option<Name>, Id)>,
    /// By scope and flow, the newest token that has ended at a join. They end in order, so all older ones have too.
    taken: BTreeMap<(Id, Name), Id>,
    /// By scope and name.
    pub variables: BTreeMap<(Id, Name), Variable>,
    pub incidents: BTreeMap<Id, Incident>,
    pub large_values: BTreeMap<Id, Arc<Value>>,
    /// By root, in order.
    pub audit: BTreeMap<Id, Vec<AuditEntry>>,
}

impl Changes {
    /// Whatever changes leaves an entry in the audit trail.
    pub fn is_empty(&self) -> bool {
        self.audit.is_empty()
    }

    pub fn all_tokens(&self) -> impl Iterator<Item = &Token> {
        self.tokens.values()
    }

    /// Applies later changes on top of these.
    pub fn absorb(&mut self, later: Self) {
        self.instances.extend(later.instances);
        later.tokens.into_values().for_each(|token| self.put_token(token));
        self.variables.extend(later.variables);
        self.incidents.extend(later.incidents);
        self.large_values.extend(later.large_values);
        for (root, entries) in later.audit {
            self.audit.entry(root).or_default().extend(entries);
        }
    }

    pub fn put_token(&mut self, token: Token) {
        let place = (token.scope, token.join_flow().cloned(), token.id);
        if token.is_live() {
            self.live.insert(place);
        } else {
            self.live.remove(&place);
            if let (scope, Some(flow), id) = place {
                self.taken.entry((scope, flow)).and_modify(|last| *last = id.max(*last)).or_insert(id);
            }
        }
        self.tokens.insert(token.id, token);
    }

    pub(crate) fn last_taken(&self, scope: Id, flow: &str) -> Id {
        self.taken.get(&(scope, flow.into())).copied().unwrap_or(Id::MIN)
    }

    pub(crate) fn has_token(&self, id: Id) -> bool {
        self.tokens.contains_key(&id)
    }

    /// Not for ending a token, which [`Self::put_token`] must see.
    pub(crate) fn token_mut(&mut self, id: Id) -> Option<&mut Token> {
        self.tokens.get_mut(&id)
    }

    /// Deleted ones included.
    pub(crate) fn variables_in(&self, scope: Id) -> impl Iterator<Item = &Variable> {
        let from_scope = self.variables.range((scope, Name::default())..).map(|(_, variable)| variable);
        from_scope.take_while(move |variable| variable.scope == scope)
    }
}

impl View for Changes {
    fn instance(&self, id: Id) -> Result<Option<Instance>, Error> {
        Ok(self.instances.get(&id).cloned())
    }

    fn token(&self, id: Id) -> Result<Option<Token>, Error> {
        Ok(self.tokens.get(&id).cloned())
    }

    fn tokens(&self, scope: Id) -> Result<Vec<Token>, Error> {
        let places = self.live.range((scope, None, Id::MIN)..).take_while(|place| place.0 == scope);
        let mut tokens: Vec<_> = places.map(|(_, _, id)| self.tokens[id].clone()).collect();
        tokens.sort_by_key(|token| token.id);
        Ok(tokens)
    }

    fn next_on_flow(&self, scope: Id, flow: &str, after: Id) -> Result<Option<Token>, Error> {
        let place = |id| (scope, Some(flow.into()), id);
        let next = self.live.range((Excluded(place(after)), Included(place(Id::MAX)))).next();
        Ok(next.map(|(_, _, id)| self.tokens[id].clone()))
    }

    fn variable(&self, scope: Id, name: &str) -> Result<Option<Variable>, Error> {
        Ok(self.variables.get(&(scope, name.into())).cloned())
    }

    fn variables(&self, scope: Id) -> Result<Vec<Variable>, Error> {
        Ok(self.variables_in(scope).filter(|variable| !variable.deleted).cloned().collect())
    }

    fn incident(&self, id: Id) -> Result<Option<Incident>, Error> {
        Ok(self.incidents.get(&id).cloned())
    }

    fn large_value(&self, id: Id) -> Result<Option<Arc<Value>>, Error> {
        Ok(self.large_values.get(&id).cloned())
    }
}
