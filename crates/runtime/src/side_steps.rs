//! Steps too long for the commit loop. Each runs on a side thread against a snapshot, while only its own root waits.

use std::{
    collections::VecDeque,
    sync::{Arc, mpsc},
};

use foldhash::HashMap;
use ontide_engine::{Error, Id};

use crate::{
    commit_loop::Request,
    readers::Readers,
    work::{Prepared, Work, revision},
};

pub(crate) struct SideSteps {
    /// For each root with a long step, the commands that came after it.
    held_back: HashMap<Id, VecDeque<Work>>,
    queued: VecDeque<Work>,
    /// The roots being read on a thread. Their tasks must not be locked meanwhile.
    running: Vec<Id>,
    max_threads: usize,
}

impl SideSteps {
    pub(crate) fn new() -> Self {
        let max_threads = std::thread::available_parallelism().map_or(2, |cores| (cores.get() / 2).max(2));
        Self { held_back: HashMap::default(), queued: VecDeque::new(), running: Vec::new(), max_threads }
    }

    pub(crate) fn running(&self) -> &[Id] {
        &self.running
    }

    /// Keeps the work if its root is waiting for a long step, and else gives it back.
    pub(crate) fn hold_back(&mut self, work: Work) -> Option<Work> {
        match self.held_back.get_mut(&work.root()) {
            Some(waiting) => waiting.push_back(work),
            None => return Some(work),
        }
        None
    }

    pub(crate) fn enqueue(&mut self, work: Work) {
        self.held_back.entry(work.root()).or_default();
        self.queued.push_back(work);
    }

    /// To be called between batches, so that each snapshot holds all that came before its step.
    pub(crate) fn launch(&mut self, readers: &Arc<Readers>, requests: &mpsc::Sender<Request>) {
        while self.running.len() < self.max_threads
            && let Some(mut work) = self.queued.pop_front()
        {
            self.running.push(work.root());
            let (readers, requests) = (Arc::clone(readers), requests.clone());
            let thread = crate::engine_thread("long-step").spawn(move || {
                let prepared = readers.read(|snapshot| {
                    Ok(Prepared {
                        revision: revision(snapshot.store, work.root())?,
                        outcome: work.step(snapshot.context()),
                    })
                });
                let unread = |error: Error| Prepared { revision: None, outcome: Err(error) };
                work.prepared = Some(Box::new(prepared.unwrap_or_else(unread)));
                let _ = requests.send(Request::Prepared(work));
            });
            thread.expect("the system has room for a few threads");
        }
    }

    /// Gives the finished work, followed by all that waited for it.
    pub(crate) fn finish(&mut self, work: Work) -> VecDeque<Work> {
        let root = work.root();
        self.running.retain(|&running| running != root);
        let mut released = self.held_back.remove(&root).unwrap_or_default();
        released.push_front(work);
        released
    }
}
