//! Reading beside the commit loop, on connections of its own.

use std::sync::{Arc, Mutex, PoisonError};

use ontide_engine::{Budget, Catalog, Context, Error};
use ontide_store::{Access, Backend, Connection, Transaction};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::catalog::Definitions;

const MAX_READS_AT_ONCE: usize = 8;

pub struct Snapshot<'a> {
    pub store: &'a Transaction<'a>,
    pub catalog: &'a dyn Catalog,
}

impl Snapshot<'_> {
    /// For asking the engine about this snapshot.
    pub fn context(&self) -> Context<'_> {
        Context {
            view: self.store,
            catalog: self.catalog,
            now: crate::now(),
            seed: fastrand::u64(..),
            budget: Budget::Full,
        }
    }
}

pub(crate) struct Readers {
    // Declared first, so that connections close before the backend gives up its claim on the database.
    idle: Mutex<Vec<Box<dyn Connection>>>,
    backend: Box<dyn Backend>,
    turns: Arc<Semaphore>,
    pub(crate) definitions: Definitions,
}

impl Readers {
    pub(crate) fn new(backend: Box<dyn Backend>) -> Self {
        let turns = Arc::new(Semaphore::new(MAX_READS_AT_ONCE));
        Self { idle: Mutex::default(), backend, turns, definitions: Definitions::default() }
    }

    pub(crate) async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.turns).acquire_owned().await.ok()
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Snapshot<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut connection = reused.map_or_else(|| self.backend.connect(), Ok)?;
        let result = {
            let store = Transaction::begin(&mut *connection, Access::Read)?;
            read(&Snapshot { store: &store, catalog: &self.definitions.within(&store) })
        };
        idle().push(connection);
        result
    }
}
