//! One fetch: choose the tasks, lock them, and gather what the worker needs.

use std::{cmp::Reverse, sync::Arc};

use foldhash::HashSet;
use ontide_engine::{
    Action, Budget, Catalog, Changes, Command, Context, Definition, Error, Held, Id, Instance, Token, View, step,
    visible_variables,
};
use ontide_expr::{Name, Time};
use ontide_store::{
    Condition, Operator, Order, Query, Transaction,
    schema::{OFFERED_TASKS, token},
};

/// A fetch that asks for more gets this many.
const MAX_TASKS_PER_FETCH: usize = 1000;
/// A fetch takes no further task once their variables add up to this.
const MAX_BYTES_PER_FETCH: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Fetch {
    pub worker: Name,
    pub max_tasks: usize,
    /// Higher priority first. The store's index has this order, with the oldest first among equals.
    pub by_priority: bool,
    pub newest_first: bool,
    pub subscriptions: Vec<Subscription>,
}

#[derive(Clone, Debug)]
pub struct Subscription {
    pub topic: Name,
    pub lock_millis: u64,
    pub conditions: Vec<Condition>,
    /// `None` for all.
    pub variable_names: Option<Vec<Name>>,
    pub only_local_variables: bool,
}

#[derive(Debug)]
pub struct LockedTask {
    pub token: Token,
    pub instance: Instance,
    pub definition: Arc<Definition>,
    pub variables: Vec<(Name, Held)>,
    /// Which of the fetch's subscriptions it matched.
    pub subscription: usize,
}

pub(super) struct Source<'a> {
    pub(super) store: &'a Transaction<'a>,
    pub(super) catalog: &'a dyn Catalog,
    pub(super) except_roots: &'a [Id],
    /// The only tasks that a waiting poll has not seen. A filter then need not scan the topic's backlog again.
    pub(super) unseen: Option<&'a [Id]>,
    pub(super) now: Time,
}

impl Source<'_> {
    /// Skips the topics in `drained`, and adds those that it leaves empty.
    pub(super) fn lock(&self, fetch: &Fetch, drained: &mut HashSet<Name>) -> Result<(Vec<LockedTask>, Changes), Error> {
        let limit = fetch.max_tasks.min(MAX_TASKS_PER_FETCH);
        let (mut offers, mut seen_whole) = (Vec::new(), Vec::new());
        for (index, subscription) in fetch.subscriptions.iter().enumerate() {
            if !drained.contains(&subscription.topic) {
                let found = self.store.list_with_instances(&OFFERED_TASKS, &self.query(fetch, subscription, limit))?;
                if found.len() < limit && subscription.conditions.is_empty() {
                    seen_whole.push(&subscription.topic);
                }
                offers.extend(found.into_iter().map(|(token, instance)| (token, instance, index)));
            }
        }
        offers.sort_by_key(|(token, ..)| rank(fetch, token));
        offers.dedup_by_key(|(token, ..)| token.id);

        let (mut tasks, mut locks, mut bytes) = (Vec::new(), Changes::default(), 0);
        for (token, instance, subscription) in offers {
            if tasks.len() == limit || bytes >= MAX_BYTES_PER_FETCH {
                seen_whole.retain(|&topic| Some(topic) != token.offered_topic());
                continue;
            }
            let variables = self.variables(&token, &fetch.subscriptions[subscription])?;
            bytes += variables.iter().map(|(_, held)| held.bytes()).sum::<usize>();
            let definition = self.catalog.definition(token.definition)?;
            let token = self.lock_one(token, fetch, subscription, &mut locks)?;
            tasks.push(LockedTask { token, instance, definition, variables, subscription });
        }
        drained.extend(seen_whole.into_iter().cloned());
        Ok((tasks, locks))
    }

    fn query(&self, fetch: &Fetch, subscription: &Subscription, limit: usize) -> Query {
        let outside = |root: &Id| {
            let before = token::ID.compared(Operator::Less, *root);
            Condition::Any(vec![before, token::ID.compared(Operator::Greater, root.last_of_root())])
        };
        let mut conditions = vec![token::TOPIC.is(subscription.topic.to_string())];
        conditions.extend(subscription.conditions.iter().cloned().chain(self.except_roots.iter().map(outside)));
        if let Some(unseen) = self.unseen.filter(|_| !subscription.conditions.is_empty()) {
            conditions.push(Condition::In(token::ID, unseen.iter().map(|&id| id.into()).collect()));
        }
        let priority = fetch.by_priority.then_some(Order { column: token::PRIORITY, descending: true });
        let order = priority.into_iter().chain([Order { column: token::STARTED, descending: fetch.newest_first }]);
        Query { conditions, order: order.collect(), skip: 0, limit: Some(limit) }
    }

    fn variables(&self, token: &Token, subscription: &Subscription) -> Result<Vec<(Name, Held)>, Error> {
        let variables = match &subscription.variable_names {
            Some(names) if names.is_empty() => Vec::new(),
            _ if subscription.only_local_variables => self.store.variables(token.id)?,
            _ => visible_variables(self.store, token)?,
        };
        let is_wanted = |name: &Name| subscription.variable_names.as_ref().is_none_or(|names| names.contains(name));
        Ok(variables
            .into_iter()
            .map(|variable| (variable.name, variable.value))
            .filter(|(name, _)| is_wanted(name))
            .collect())
    }

    /// Locking reads nothing but the token, which is already here.
    fn lock_one(&self, token: Token, fetch: &Fetch, subscription: usize, locks: &mut Changes) -> Result<Token, Error> {
        let action =
            Action::Lock { worker: fetch.worker.clone(), millis: fetch.subscriptions[subscription].lock_millis };
        let command = Command { target: token.id, action };
        locks.put_token(token);
        let context = Context { view: locks, catalog: self.catalog, now: self.now, seed: 0, budget: Budget::Inline };
        let locked = step(context, &command)?;
        locks.absorb(locked);
        locks.existing_token(command.target)
    }
}

fn rank(fetch: &Fetch, token: &Token) -> (Reverse<i64>, i64, Id) {
    let priority = token.external_task().filter(|_| fetch.by_priority).map_or(0, |task| task.priority);
    (Reverse(priority), if fetch.newest_first { -token.started.0 } else { token.started.0 }, token.id)
}
