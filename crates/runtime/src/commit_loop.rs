//! Group commit: take whatever is queued, apply it, commit once, and only then reply. There is no batching timer;
//! requests gather while the previous batch is being synced.

use std::{
    collections::VecDeque,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use ontide_engine::{Action, Budget, Catalog, Changes, Context, Error, Overlay, Token};
use ontide_expr::Time;
use ontide_store::{Access, Connection, Transaction};
use tokio::sync::oneshot;

use crate::{
    Receipt,
    dispatch::{Dispatcher, Poll},
    now,
    readers::Readers,
    side_steps::SideSteps,
    timers::Timers,
    work::{Work, revision},
};

const MAX_BATCH: usize = 1024;
/// Past this, a batch commits what it has and leaves the rest queued, so that replies keep coming.
const MAX_APPLY_TIME: Duration = Duration::from_millis(25);
/// A change of variables makes no news, but may make a task match the filter of a waiting poll.
const LOOK_AGAIN_INTERVAL: Duration = Duration::from_secs(30);
/// How soon to try again for a root that another writer holds.
const BUSY_PAUSE: Duration = Duration::from_millis(2);
/// Timers follow the wall clock, which may jump while this thread sleeps.
const MAX_SLEEP: Duration = Duration::from_secs(1);

pub(crate) enum Request {
    Work(Work),
    /// Back from a side thread.
    Prepared(Work),
    Poll(Poll),
    /// Runs between batches, with the writing connection.
    Exclusive(ExclusiveJob),
    Health(oneshot::Sender<Result<(), Error>>),
    ReleasePolls,
    Stop,
}

type ExclusiveJob = Box<dyn FnOnce(&mut dyn Connection) + Send>;

pub(crate) struct CommitLoop {
    readers: Arc<Readers>,
    requests: mpsc::Sender<Request>,
    queue: VecDeque<Work>,
    /// Applied, and waiting for the commit.
    applied: Vec<(Work, Result<Receipt, Error>)>,
    /// Whether the queue holds work for roots that another writer holds.
    is_blocked: bool,
    dispatcher: Dispatcher,
    timers: Timers,
    side_steps: SideSteps,
    last_commit: Result<(), Error>,
}

impl CommitLoop {
    pub(crate) fn new(readers: Arc<Readers>, requests: mpsc::Sender<Request>) -> Self {
        Self {
            readers,
            dispatcher: Dispatcher::new(requests.clone()),
            requests,
            queue: VecDeque::new(),
            applied: Vec::new(),
            is_blocked: false,
            timers: Timers::new(),
            side_steps: SideSteps::new(),
            last_commit: Ok(()),
        }
    }

    pub(crate) fn run(mut self, mut connection: Box<dyn Connection>, inbox: &mpsc::Receiver<Request>) {
        let (mut is_stopping, mut looked_again) = (false, Instant::now());
        while !is_stopping || !self.queue.is_empty() {
            // On few cores, this lets the thread that has just been given replies turn them into the next requests.
            std::thread::yield_now();
            let first = inbox.recv_timeout(self.idle_time()).ok();
            for request in first.into_iter().chain(inbox.try_iter()).take(MAX_BATCH) {
                match request {
                    Request::Work(work) => self.queue.push_back(work),
                    // What was held back is older than anything queued for the same root.
                    Request::Prepared(work) => {
                        self.side_steps.finish(work).into_iter().rev().for_each(|work| self.queue.push_front(work));
                        self.dispatcher.look_again();
                    }
                    Request::Poll(poll) => self.dispatcher.add(poll),
                    Request::Exclusive(job) => job(&mut *connection),
                    Request::Health(reply) => drop(reply.send(self.last_commit.clone())),
                    Request::ReleasePolls => self.dispatcher.stop_waiting(),
                    Request::Stop => is_stopping = true,
                }
            }
            if looked_again.elapsed() >= LOOK_AGAIN_INTERVAL {
                looked_again = Instant::now();
                self.dispatcher.look_again();
            }
            let now = now();
            if !self.queue.is_empty() || self.dispatcher.has_news() || self.timers.next() <= now {
                self.run_batch(&mut *connection, now);
                self.side_steps.launch(&self.readers, &self.requests);
            }
            self.dispatcher.expire(Instant::now());
        }
    }

    fn idle_time(&self) -> Duration {
        if !self.queue.is_empty() {
            return if self.is_blocked { BUSY_PAUSE } else { Duration::ZERO };
        }
        let until_timer = Duration::from_millis(self.timers.next().0.saturating_sub(now().0).try_into().unwrap_or(0));
        let until_poll =
            self.dispatcher.next_deadline().map(|deadline| deadline.saturating_duration_since(Instant::now()));
        until_timer.min(until_poll.unwrap_or(MAX_SLEEP)).min(MAX_SLEEP)
    }

    fn run_batch(&mut self, connection: &mut dyn Connection, now: Time) {
        let committed = self.transact(connection, now);
        if let Err(error) = &committed {
            tracing::error!("a batch was not committed: {error}");
            self.applied.extend(self.queue.drain(..).map(|work| (work, Err(error.clone()))));
            self.timers.back_off(now);
        }
        // A batch that wrote nothing says nothing about whether the store can be written.
        if committed != Ok(false) {
            self.last_commit = committed.clone().map(drop);
        }
        self.dispatcher.deliver(committed.as_ref().err());
        for (work, result) in self.applied.drain(..) {
            let result = committed.clone().and(result);
            if matches!(work.command.action, Action::Wake) {
                self.timers.settle(work.command.target, result.is_err(), now);
                if let (Ok(_), Err(error)) = (&committed, &result) {
                    tracing::error!(token = %work.command.target, "a job could not be run: {error}");
                }
            }
            work.answer(result);
        }
    }

    /// Says whether it wrote anything.
    fn transact(&mut self, connection: &mut dyn Connection, now: Time) -> Result<bool, Error> {
        let readers = Arc::clone(&self.readers);
        let mut store = Transaction::begin(connection, Access::Write)?;
        if self.queue.len() < 2 * MAX_BATCH {
            let due = self.timers.take_due(&store, now)?;
            self.queue.extend(due.into_iter().map(|token| Work::unasked(token, Action::Wake)));
        }

        let changes = self.apply_queue(&store, &readers.definitions.within(&store), now)?;
        changes.all_tokens().for_each(|token| self.dispatcher.note_offer(token));
        let mut has_written = self.write(&mut store, changes)?;

        // Locks ride in the same commit, so a waiting worker gets a new task without a second sync.
        while let Some(locks) =
            self.dispatcher.serve_next(&store, &readers.definitions.within(&store), self.side_steps.running(), now)
        {
            has_written |= self.write(&mut store, locks)?;
        }
        store.commit().map(|()| has_written)
    }

    fn write(&mut self, store: &mut Transaction<'_>, changes: Changes) -> Result<bool, Error> {
        changes.all_tokens().filter_map(Token::wakes_at).for_each(|time| self.timers.expect(time));
        let is_empty = changes.is_empty();
        store.write(changes).map(|()| !is_empty)
    }

    fn apply_queue(&mut self, store: &Transaction<'_>, catalog: &dyn Catalog, now: Time) -> Result<Changes, Error> {
        let mut roots: Vec<_> = self.queue.iter().map(Work::root).collect();
        roots.sort_unstable();
        roots.dedup();
        let busy = store.claim_roots(&roots)?;
        self.is_blocked = !busy.is_empty();
        let (mut batch, began) = (Overlay::new(store), Instant::now());
        for work in std::mem::take(&mut self.queue) {
            // A prepared step may not wait: its root's tasks can be locked again, and it would overwrite such a lock.
            let may_wait = work.prepared.is_none() && began.elapsed() > MAX_APPLY_TIME;
            if may_wait || busy.contains(&work.root()) {
                self.queue.push_back(work);
            } else if let Some(mut work) = self.side_steps.hold_back(work) {
                let context = Context { view: &batch, catalog, now, seed: fastrand::u64(..), budget: Budget::Inline };
                match outcome(&mut work, context) {
                    Err(Error::OverBudget) => self.side_steps.enqueue(work),
                    outcome => {
                        let receipt = outcome.and_then(|changes| {
                            batch.changes.absorb(changes);
                            work.receipt(&batch, catalog)
                        });
                        self.applied.push((work, receipt));
                    }
                }
            }
        }
        Ok(batch.changes)
    }
}

/// A prepared step counts only if its root is still as it read it. Otherwise it goes back to a side thread.
fn outcome(work: &mut Work, context: Context<'_>) -> Result<Changes, Error> {
    match work.prepared.take() {
        None => work.step(context),
        Some(prepared) if prepared.outcome.is_err() || prepared.revision == revision(context.view, work.root())? => {
            prepared.outcome
        }
        Some(_) => Err(Error::OverBudget),
    }
}
