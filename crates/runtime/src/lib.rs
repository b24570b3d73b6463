//! Drives the engine against a store: one thread commits, and any number of callers wait for it or read beside it.

mod catalog;
mod clock;
mod commit_loop;
mod deploy;
mod dispatch;
mod readers;
mod side_steps;
mod timers;
mod work;

use std::{
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use ontide_engine::{Action, Command, Error, Held, Start, View};
use ontide_expr::{Name, Value};
use ontide_store::Backend;
use tokio::sync::oneshot;

use self::{
    clock::Ids,
    commit_loop::{CommitLoop, Request},
    dispatch::Poll,
    readers::Readers,
    work::Work,
};
pub use self::{
    clock::now,
    deploy::{DeployError, Deployed, Duplicates, FileFindings, NewDeployment},
    dispatch::{Fetch, LockedTask, Subscription},
    readers::Snapshot,
    work::{Receipt, Wanted},
};

/// A running engine. It stops, after committing what it has accepted, when its last clone is dropped.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    requests: mpsc::Sender<Request>,
    readers: Arc<Readers>,
    ids: Ids,
    commit_thread: Option<JoinHandle<()>>,
}

impl Runtime {
    /// Running instances go on from where the store has them, and overdue timers fire.
    pub fn start(backend: impl Backend + 'static) -> Result<Self, Error> {
        let connection = backend.connect()?;
        let readers = Arc::new(Readers::new(Box::new(backend)));
        let (requests, inbox) = mpsc::channel();
        let commit_loop = CommitLoop::new(Arc::clone(&readers), requests.clone());
        let thread =
            engine_thread("commit").spawn(move || commit_loop.run(connection, &inbox)).map_err(Error::storage)?;
        Ok(Self(Arc::new(Shared { requests, readers, ids: Ids::default(), commit_thread: Some(thread) })))
    }

    /// Returns once the step is durable.
    pub async fn execute(&self, command: Command, wanted: Wanted) -> Result<Receipt, Error> {
        self.ask(|reply| Request::Work(Work::new(command, wanted, reply))).await?
    }

    pub async fn start_instance(&self, start: Start, wanted: Wanted) -> Result<Receipt, Error> {
        self.execute(Command { target: self.0.ids.next_root(), action: Action::Start(start) }, wanted).await
    }

    /// Locks tasks for a worker, waiting up to `patience` for the first. If the future is dropped, they are unlocked.
    pub async fn fetch_and_lock(&self, fetch: Fetch, patience: Duration) -> Result<Vec<LockedTask>, Error> {
        let deadline = Instant::now() + patience;
        Ok(self.ask(|reply| Request::Poll(Poll { fetch, deadline, reply })).await??.accept())
    }

    /// Stores all the files or none. Reading them takes place off the commit thread.
    pub async fn deploy(&self, deployment: NewDeployment) -> Result<Deployed, DeployError> {
        let checked = blocking(move || deploy::check(deployment)).await??;
        let (id, readers) = (self.0.ids.next_root(), Arc::clone(&self.0.readers));
        Ok(self.exclusively(move |connection| checked.store(connection, id, &readers.definitions)).await??)
    }

    /// Reads one snapshot, which holds every acknowledged write. It never holds up a commit.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Snapshot<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let readers = Arc::clone(&self.0.readers);
        let turn = readers.turn().await;
        blocking(move || {
            let _turn = turn;
            readers.read(read)
        })
        .await?
    }

    /// The values themselves, of which large ones are loaded now.
    pub async fn load(&self, variables: Vec<(Name, Held)>) -> Result<Vec<(Name, Value)>, Error> {
        fn load_from(view: &dyn View, variables: Vec<(Name, Held)>) -> Result<Vec<(Name, Value)>, Error> {
            variables.into_iter().map(|(name, held)| Ok((name, view.value(held)?))).collect()
        }
        if variables.iter().all(|(_, held)| matches!(held, Held::Inline(_))) {
            return load_from(&ontide_engine::Changes::default(), variables);
        }
        self.read(|snapshot| load_from(snapshot.store, variables)).await
    }

    /// Whether the commit thread answers, and its last commit succeeded.
    pub async fn health(&self) -> Result<(), Error> {
        self.ask(Request::Health).await?
    }

    /// Answers waiting polls, and makes no later one wait, so that a server can shut down.
    pub fn release_polls(&self) {
        let _ = self.0.requests.send(Request::ReleasePolls);
    }

    async fn exclusively<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn ontide_store::Connection) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(|reply| Request::Exclusive(Box::new(|connection| drop(reply.send(job(connection)))))).await
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        // If the thread has gone, the request is dropped with its reply, which the next line reports.
        let _ = self.0.requests.send(request(reply));
        answer.await.map_err(|_| Error::storage("the engine has stopped"))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let _ = self.requests.send(Request::Stop);
        // A panic has been printed by the thread itself.
        let _ = self.commit_thread.take().map(JoinHandle::join);
    }
}

/// A thread on which steps run. Scripts set their own stack limit, well below this.
fn engine_thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.into()).stack_size(8 << 20)
}

async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(job).await.map_err(Error::storage)
}
