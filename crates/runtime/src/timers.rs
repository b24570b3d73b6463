//! Finds the tokens whose time has come. The store holds every timer; memory holds only when to look next.

use foldhash::HashMap;
use ontide_engine::{Error, Id};
use ontide_expr::Time;
use ontide_store::Transaction;

/// A burst of timers shares its batches with requests, instead of holding them up.
const MAX_PER_BATCH: usize = 512;
const PAUSE_AFTER_ERROR_MILLIS: u64 = 1000;

pub(crate) struct Timers {
    /// No token wakes before this.
    next: Time,
    /// Due tokens to pass over until the given time: they are on their way, or have just met an error.
    taken: HashMap<Id, Time>,
}

impl Timers {
    pub(crate) fn new() -> Self {
        Self { next: Time(0), taken: HashMap::default() }
    }

    pub(crate) fn next(&self) -> Time {
        self.next
    }

    pub(crate) fn expect(&mut self, time: Time) {
        self.next = self.next.min(time);
    }

    /// Each token that it gives must come back through [`Self::settle`].
    pub(crate) fn take_due(&mut self, store: &Transaction<'_>, now: Time) -> Result<Vec<Id>, Error> {
        if now < self.next {
            return Ok(Vec::new());
        }
        self.taken.retain(|_, until| *until > now);
        let wakes = store.next_wakes(MAX_PER_BATCH + self.taken.len() + 1)?;
        self.next = self.taken.values().copied().min().unwrap_or(Time::LATEST);
        let mut due = Vec::new();
        for (time, token) in wakes {
            if time > now || due.len() == MAX_PER_BATCH {
                self.expect(time);
                break;
            }
            if !self.taken.contains_key(&token) {
                due.push(token);
            }
        }
        self.taken.extend(due.iter().map(|&token| (token, Time::LATEST)));
        Ok(due)
    }

    pub(crate) fn settle(&mut self, token: Id, has_failed: bool, now: Time) {
        if has_failed {
            let retry = now.plus_millis(PAUSE_AFTER_ERROR_MILLIS);
            self.taken.insert(token, retry);
            self.expect(retry);
        } else {
            self.taken.remove(&token);
        }
    }

    /// The store could not be reached; asking it again at once would only spin.
    pub(crate) fn back_off(&mut self, now: Time) {
        self.next = now.plus_millis(PAUSE_AFTER_ERROR_MILLIS);
    }
}
