//! How a step reads: by key, so that it loads only what it needs.

use std::{collections::BTreeMap, sync::Arc};

use ontide_expr::Value;

use crate::{Changes, Error, Held, Id, Incident, Instance, Token, Variable};

/// Look-ups by id find ended records too.
pub trait View {
    fn instance(&self, id: Id) -> Result<Option<Instance>, Error>;
    fn token(&self, id: Id) -> Result<Option<Token>, Error>;
    /// The live tokens directly in a scope, oldest first.
    fn tokens(&self, scope: Id) -> Result<Vec<Token>, Error>;
    /// The oldest token newer than `after` that waits on this flow at a join.
    fn next_on_flow(&self, scope: Id, flow: &str, after: Id) -> Result<Option<Token>, Error>;
    /// Finds a deleted variable too.
    fn variable(&self, scope: Id, name: &str) -> Result<Option<Variable>, Error>;
    /// The variables of one scope that are not deleted, by name.
    fn variables(&self, scope: Id) -> Result<Vec<Variable>, Error>;
    fn incident(&self, id: Id) -> Result<Option<Incident>, Error>;
    fn large_value(&self, id: Id) -> Result<Option<Arc<Value>>, Error>;

    fn value(&self, held: Held) -> Result<Value, Error> {
        match held {
            Held::Inline(value) => Ok(value),
            Held::Apart { id, .. } => required(self.large_value(id)?, id).map(Arc::unwrap_or_clone),
        }
    }

    /// The instance that a caller names.
    fn running_instance(&self, id: Id) -> Result<Instance, Error> {
        let instance = self.instance(id)?.filter(|instance| instance.end.is_none());
        instance.ok_or_else(|| Error::not_found("running process instance", id))
    }

    /// The instance that another record refers to.
    fn existing_instance(&self, id: Id) -> Result<Instance, Error> {
        required(self.instance(id)?, id)
    }

    /// The token that another record refers to.
    fn existing_token(&self, id: Id) -> Result<Token, Error> {
        required(self.token(id)?, id)
    }
}

pub(crate) fn required<T>(record: Option<T>, id: Id) -> Result<T, Error> {
    record.ok_or_else(|| Error::Storage(format!("the record {id} is referred to, but missing")))
}

/// The variables that a token sees, by name: an inner one hides an outer one.
pub fn visible_variables(view: &dyn View, token: &Token) -> Result<Vec<Variable>, Error> {
    let mut inner = if token.has_variables { view.variables(token.id)? } else { Vec::new() };
    let mut scope = token.scope;
    while scope != token.instance {
        let outer = view.existing_token(scope)?;
        if outer.has_variables {
            inner.extend(view.variables(scope)?);
        }
        scope = outer.scope;
    }
    let outermost = view.variables(scope)?;
    if inner.is_empty() {
        return Ok(outermost);
    }
    Ok(by_name(outermost.into_iter().chain(inner.into_iter().rev())))
}

/// Of two with the same name, the later one stays.
fn by_name(variables: impl Iterator<Item = Variable>) -> Vec<Variable> {
    let mut named = BTreeMap::new();
    named.extend(variables.map(|variable| (variable.name.clone(), variable)));
    named.into_values().filter(|variable| !variable.deleted).collect()
}

/// A view as it will be once `changes` are applied.
pub struct Overlay<'a> {
    pub base: &'a dyn View,
    pub changes: Changes,
    /// Records above this id were made in the overlay, so the base need not be asked what lies in them.
    pub(crate) newest_in_base: Id,
}

impl<'a> Overlay<'a> {
    pub fn new(base: &'a dyn View) -> Self {
        Self { base, changes: Changes::default(), newest_in_base: Id::MAX }
    }

    fn changed_or<T>(changed: Option<T>, base: impl FnOnce() -> Result<Option<T>, Error>) -> Result<Option<T>, Error> {
        if changed.is_some() { Ok(changed) } else { base() }
    }
}

impl View for Overlay<'_> {
    fn instance(&self, id: Id) -> Result<Option<Instance>, Error> {
        Self::changed_or(self.changes.instance(id)?, || self.base.instance(id))
    }

    fn token(&self, id: Id) -> Result<Option<Token>, Error> {
        Self::changed_or(self.changes.token(id)?, || self.base.token(id))
    }

    fn next_on_flow(&self, scope: Id, flow: &str, after: Id) -> Result<Option<Token>, Error> {
        let changed = self.changes.next_on_flow(scope, flow, after)?;
        if scope > self.newest_in_base {
            return Ok(changed);
        }
        let unchanged = self.base.next_on_flow(scope, flow, after.max(self.changes.last_taken(scope, flow)))?;
        Ok(changed.into_iter().chain(unchanged).min_by_key(|token| token.id))
    }

    fn tokens(&self, scope: Id) -> Result<Vec<Token>, Error> {
        let mut tokens = self.changes.tokens(scope)?;
        if scope <= self.newest_in_base {
            tokens.extend(self.base.tokens(scope)?.into_iter().filter(|token| !self.changes.has_token(token.id)));
            tokens.sort_by_key(|token| token.id);
        }
        Ok(tokens)
    }

    fn variable(&self, scope: Id, name: &str) -> Result<Option<Variable>, Error> {
        let base = || if scope <= self.newest_in_base { self.base.variable(scope, name) } else { Ok(None) };
        Self::changed_or(self.changes.variable(scope, name)?, base)
    }

    fn variables(&self, scope: Id) -> Result<Vec<Variable>, Error> {
        let base = if scope <= self.newest_in_base { self.base.variables(scope)? } else { Vec::new() };
        let mut changed = self.changes.variables_in(scope).cloned().peekable();
        Ok(if changed.peek().is_some() { by_name(base.into_iter().chain(changed)) } else { base })
    }

    fn incident(&self, id: Id) -> Result<Option<Incident>, Error> {
        Self::changed_or(self.changes.incident(id)?, || self.base.incident(id))
    }

    fn large_value(&self, id: Id) -> Result<Option<Arc<Value>>, Error> {
        Self::changed_or(self.changes.large_value(id)?, || self.base.large_value(id))
    }
}
