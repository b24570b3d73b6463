//! The time, and ids made from it.

use std::{
    sync::{Mutex, PoisonError},
    time::{SystemTime, UNIX_EPOCH},
};

use ontide_engine::Id;
use ontide_expr::Time;

pub fn now() -> Time {
    Time(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64))
}

/// Root ids in the order of their making, even within a millisecond or when the clock is set back.
#[derive(Default)]
pub(crate) struct Ids(Mutex<(Time, u64)>);

impl Ids {
    pub(crate) fn next_root(&self) -> Id {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = now();
        // A random start keeps engines apart, and one in the lower half leaves room to count.
        *last =
            if now > last.0 { (now, fastrand::u64(..1 << (Id::DISTINCTION_BITS - 1))) } else { (last.0, last.1 + 1) };
        Id::new_root(last.0, last.1)
    }
}
