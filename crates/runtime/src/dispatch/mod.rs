//! Long polls: which of them to serve, and when. A poll waits in memory and costs nothing until its topic has news.

mod lock;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::mpsc,
    time::Instant,
};

use foldhash::{HashMap, HashSet};
use ontide_engine::{Action, Catalog, Changes, Error, Id, Token};
use ontide_expr::{Name, Time};
use ontide_store::Transaction;
use tokio::sync::oneshot;

pub use self::lock::{Fetch, LockedTask, Subscription};
use crate::{commit_loop::Request, work::Work};

pub(crate) struct Poll {
    pub(crate) fetch: Fetch,
    pub(crate) deadline: Instant,
    pub(crate) reply: oneshot::Sender<Result<Delivery, Error>>,
}

/// Locked tasks on their way to a worker. If they are dropped before it accepts them, they are unlocked.
pub(crate) struct Delivery {
    tasks: Vec<LockedTask>,
    worker: Name,
    requests: mpsc::Sender<Request>,
}

impl Delivery {
    pub(crate) fn accept(mut self) -> Vec<LockedTask> {
        std::mem::take(&mut self.tasks)
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        for task in &self.tasks {
            let unlock = Action::Unlock { worker: Some(self.worker.clone()) };
            // If the engine has stopped, the lock expires instead.
            let _ = self.requests.send(Request::Work(Work::unasked(task.token.id, unlock)));
        }
    }
}

const MAX_NAMED_TASKS: usize = 1000;

/// Counts up, so that the poll that has waited longest comes first.
type Ticket = u64;

pub(crate) struct Dispatcher {
    requests: mpsc::Sender<Request>,
    polls: BTreeMap<Ticket, Poll>,
    by_topic: HashMap<Name, BTreeSet<Ticket>>,
    by_deadline: BTreeSet<(Instant, Ticket)>,
    last_ticket: Ticket,
    /// Polls up to this one have looked at the store in an earlier batch.
    last_served: Ticket,
    /// At this many polls, those whose caller has left are swept out.
    sweep_at: usize,
    may_wait: bool,
    /// Polls that have not looked at the store yet.
    fresh: VecDeque<Ticket>,
    /// Topics with new tasks, each with the last poll that has looked at them.
    news: BTreeMap<Name, Ticket>,
    /// The tasks behind `news`, unless they are too many to name or not known.
    new_tasks: Option<Vec<Id>>,
    /// Topics found to have no task left, in this batch.
    drained: HashSet<Name>,
    /// Answers that wait for the commit.
    served: Vec<(Poll, Result<Vec<LockedTask>, Error>)>,
}

impl Dispatcher {
    pub(crate) fn new(requests: mpsc::Sender<Request>) -> Self {
        Self {
            requests,
            polls: BTreeMap::new(),
            by_topic: HashMap::default(),
            by_deadline: BTreeSet::new(),
            last_ticket: 0,
            last_served: 0,
            sweep_at: 0,
            may_wait: true,
            fresh: VecDeque::new(),
            news: BTreeMap::new(),
            new_tasks: Some(Vec::new()),
            drained: HashSet::default(),
            served: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, poll: Poll) {
        if self.polls.len() >= self.sweep_at {
            let left = self.polls.iter().filter(|(_, poll)| poll.reply.is_closed()).map(|(&ticket, _)| ticket);
            left.collect::<Vec<_>>().into_iter().for_each(|ticket| drop(self.remove(ticket)));
            self.sweep_at = 2 * self.polls.len() + 64;
        }
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        for subscription in &poll.fetch.subscriptions {
            self.by_topic.entry(subscription.topic.clone()).or_default().insert(ticket);
        }
        self.by_deadline.insert((poll.deadline, ticket));
        self.polls.insert(ticket, poll);
        self.fresh.push_back(ticket);
    }

    fn remove(&mut self, ticket: Ticket) -> Option<Poll> {
        let poll = self.polls.remove(&ticket)?;
        self.by_deadline.remove(&(poll.deadline, ticket));
        for Subscription { topic, .. } in &poll.fetch.subscriptions {
            if self.by_topic.get_mut(topic).is_some_and(|tickets| tickets.remove(&ticket) && tickets.is_empty()) {
                self.by_topic.remove(topic);
            }
        }
        Some(poll)
    }

    pub(crate) fn note_offer(&mut self, token: &Token) {
        if let Some(topic) = token.offered_topic().filter(|&topic| self.by_topic.contains_key(topic)) {
            self.news.insert(topic.clone(), 0);
            self.new_tasks.take_if(|tasks| tasks.len() == MAX_NAMED_TASKS);
            self.new_tasks.iter_mut().for_each(|tasks| tasks.push(token.id));
        }
    }

    /// Tasks that were passed over may be free now.
    pub(crate) fn look_again(&mut self) {
        self.news.extend(self.by_topic.keys().map(|topic| (topic.clone(), 0)));
        self.new_tasks = None;
    }

    pub(crate) fn has_news(&self) -> bool {
        !self.fresh.is_empty() || !self.news.is_empty()
    }

    /// Locks tasks for the next poll that can have some. The locks must be written before it is called again.
    pub(crate) fn serve_next(
        &mut self,
        store: &Transaction<'_>,
        catalog: &dyn Catalog,
        except_roots: &[Id],
        now: Time,
    ) -> Option<Changes> {
        while let Some(ticket) = self.next_to_try() {
            let Some(poll) = self.polls.get(&ticket).filter(|poll| !poll.reply.is_closed()) else {
                self.remove(ticket);
                continue;
            };

            let unseen = self.new_tasks.as_deref().filter(|_| ticket <= self.last_served);
            let source = lock::Source { store, catalog, except_roots, unseen, now };
            match source.lock(&poll.fetch, &mut self.drained) {
                Ok((tasks, _)) if tasks.is_empty() => {}
                Ok((tasks, locks)) => {
                    self.answer(ticket, Ok(tasks));
                    return Some(locks);
                }
                Err(error) => self.answer(ticket, Err(error)),
            }
        }
        None
    }

    fn next_to_try(&mut self) -> Option<Ticket> {
        while let Some(mut news) = self.news.first_entry() {
            let waiting = self.by_topic.get(news.key()).filter(|_| !self.drained.contains(news.key()));
            if let Some(&ticket) = waiting.and_then(|tickets| tickets.range(news.get() + 1..).next()) {
                news.insert(ticket);
                return Some(ticket);
            }
            news.remove();
        }
        self.fresh.pop_front()
    }

    fn answer(&mut self, ticket: Ticket, tasks: Result<Vec<LockedTask>, Error>) {
        if let Some(poll) = self.remove(ticket) {
            self.served.push((poll, tasks));
        }
    }

    /// Ends a batch. If it failed, its locks do not exist, and no poll that it concerned is left waiting.
    pub(crate) fn deliver(&mut self, failure: Option<&Error>) {
        self.drained.clear();
        self.news.clear();
        self.new_tasks = Some(Vec::new());
        self.last_served = self.last_ticket;
        while let Some(ticket) = self.fresh.pop_front() {
            self.answer(ticket, Ok(Vec::new()));
        }
        for (poll, tasks) in std::mem::take(&mut self.served) {
            // An error would send the Python client to sleep for five minutes.
            self.reply(poll, if failure.is_some() { Ok(Vec::new()) } else { tasks });
        }
    }

    fn reply(&self, poll: Poll, tasks: Result<Vec<LockedTask>, Error>) {
        let (worker, requests) = (poll.fetch.worker, self.requests.clone());
        let _ = poll.reply.send(tasks.map(|tasks| Delivery { tasks, worker, requests }));
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        self.by_deadline.first().map(|&(deadline, _)| deadline)
    }

    pub(crate) fn stop_waiting(&mut self) {
        self.may_wait = false;
    }

    pub(crate) fn expire(&mut self, now: Instant) {
        while let Some(&(_, ticket)) =
            self.by_deadline.first().filter(|(deadline, _)| *deadline <= now || !self.may_wait)
            && let Some(poll) = self.remove(ticket)
        {
            self.reply(poll, Ok(Vec::new()));
        }
    }
}
