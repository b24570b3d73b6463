//! Follows the audit trail of a run, and shows each step as it completes.

use anyhow::Result;
use ontide_engine::{Error, Event, Id, Outcome, View};
use ontide_expr::Name;
use ontide_runtime::{Runtime, Snapshot};

use crate::output::diagnose;

pub(super) struct Trail {
    root: Id,
    last_batch: i64,
    pub(super) completed: Vec<Name>,
    pub(super) uncaught_error: Option<String>,
}

impl Trail {
    pub(super) fn new(root: Id) -> Self {
        Self { root, last_batch: 0, completed: Vec::new(), uncaught_error: None }
    }

    pub(super) async fn catch_up(&mut self, runtime: &Runtime) -> Result<()> {
        let mut reader = std::mem::replace(self, Self::new(self.root));
        *self = runtime.read(move |snapshot| reader.read(snapshot).map(|()| reader)).await?;
        Ok(())
    }

    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), Error> {
        for (batch, entries) in snapshot.store.audit(self.root, self.last_batch, usize::MAX)? {
            self.last_batch = batch;
            for (subject, event) in entries.iter().flat_map(|entry| entry.events(self.root)) {
                match event {
                    Event::ActivityEnded { element, outcome: Outcome::Completed } => {
                        let definition =
                            snapshot.catalog.definition(snapshot.store.existing_token(subject)?.definition)?;
                        let name = definition.process.graph.node(element).and_then(|node| node.name.as_ref());
                        diagnose(format!("✓ {}", name.unwrap_or(element).replace(['\r', '\n'], " ")));
                        self.completed.push(element.clone());
                    }
                    Event::ErrorThrown { code, caught: false } => {
                        self.uncaught_error = Some(format!("nothing caught the error '{code}'"));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
