//! Runs a script on another thread, while the calling thread answers its questions to the host.
//!
//! QuickJS takes only callbacks that own their data, and the host is borrowed. The thread also has a stack of a
//! known size, prepares the next sandbox while it is idle, and can be left behind in a slow built-in function.

use std::{
    cell::Cell,
    rc::Rc,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    },
    time::{Duration, Instant},
};

use super::{
    Script, Wanted,
    names::Names,
    sandbox::{self, Sandbox},
};
use crate::{Error, Host, Time, Value};

const START_OPERATIONS: u64 = 30_000;
const OPERATIONS_PER_SOURCE_BYTE: u64 = 8;
const QUESTION_OPERATIONS: u64 = 1_000;
/// A script runs up a debt of this much before it stops to pay.
const CREDIT_OPERATIONS: u64 = 30_000;

/// QuickJS does not count the work inside its built-in functions, and not all of them can be priced. So for each
/// period that a script lasts it pays at least this much, a tenth of what counted work would come to.
const OVERTIME: Duration = Duration::from_millis(100);
const OVERTIME_OPERATIONS: u64 = 1_000_000;

type Question = Box<dyn FnOnce(&mut dyn Host) -> Answer + Send>;
type Answer = Result<Option<Value>, Error>;

pub struct Job {
    pub source: Arc<str>,
    pub names: Arc<Names>,
    pub wanted: Wanted,
    pub now: Time,
}

/// Each comes with the operations that the script owes.
enum Report {
    Ask(Question),
    Done(Result<Value, Error>),
}

/// The caller's end. Dropping it stops the script and ends the thread.
struct ScriptThread {
    jobs: Sender<Job>,
    answers: Sender<Answer>,
    reports: Receiver<(u64, Report)>,
}

/// The script's end.
pub struct Link {
    reports: Sender<(u64, Report)>,
    answers: Receiver<Answer>,
    owed: Cell<u64>,
}

thread_local! {
    static IDLE: Cell<Option<ScriptThread>> = const { Cell::new(None) };
}

pub fn run(script: &Script, wanted: Wanted, host: &mut dyn Host) -> Result<Value, Error> {
    let (source, names) = (script.source.clone(), script.names.clone());
    host.spend(START_OPERATIONS + OPERATIONS_PER_SOURCE_BYTE * source.len() as u64)?;
    // Taken out while it is in use, as a host may evaluate another script to answer this one.
    let thread = IDLE.take().map_or_else(ScriptThread::spawn, Ok)?;
    thread.jobs.send(Job { source, names, wanted, now: host.now() }).map_err(|_| ended())?;
    let outcome = thread.serve(host)?;
    IDLE.set(Some(thread));
    outcome
}

fn ended() -> Error {
    Error::Failed("the script's thread ended unexpectedly".into())
}

impl ScriptThread {
    fn spawn() -> Result<Self, Error> {
        let (jobs, their_jobs) = channel();
        let (answers, their_answers) = channel();
        let (their_reports, reports) = channel();
        std::thread::Builder::new()
            .name("script".into())
            .stack_size(4 * sandbox::STACK_BYTES)
            .spawn(move || {
                Link { reports: their_reports, answers: their_answers, owed: Cell::new(0) }.work(&their_jobs)
            })
            .map_err(|error| Error::Failed(format!("cannot start a thread for the script: {error}")))?;
        Ok(Self { jobs, answers, reports })
    }

    /// The outer error means that the script has not finished.
    fn serve(&self, host: &mut dyn Host) -> Result<Result<Value, Error>, Error> {
        let mut left = OVERTIME;
        let mut paid = 0;
        loop {
            let since = Instant::now();
            let received = self.reports.recv_timeout(left);
            left = left.saturating_sub(since.elapsed());
            match received {
                Ok((owed, report)) => {
                    host.spend(owed)?;
                    paid += owed;
                    match report {
                        Report::Done(outcome) => return Ok(outcome),
                        Report::Ask(question) => match question(host) {
                            Err(Error::Stopped) => return Err(Error::Stopped),
                            answer => self.answers.send(answer).map_err(|_| ended())?,
                        },
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(ended()),
            }
            if left.is_zero() {
                host.spend(OVERTIME_OPERATIONS.saturating_sub(paid))?;
                (left, paid) = (OVERTIME, 0);
            }
        }
    }
}

impl Link {
    fn work(self, jobs: &Receiver<Job>) {
        let link = Rc::new(self);
        loop {
            let sandbox = Sandbox::new(&link);
            let Ok(job) = jobs.recv() else { return };
            let outcome = match &sandbox {
                Ok(sandbox) => sandbox.run(job),
                Err(error) => Err(Error::Failed(format!("cannot start the script: {error}"))),
            };
            if link.reports.send((link.owed.take(), Report::Done(outcome))).is_err() {
                return;
            }
        }
    }

    /// Once this has given `Stopped` it always will, for the caller has gone.
    pub fn ask(&self, question: impl FnOnce(&mut dyn Host) -> Answer + Send + 'static) -> Answer {
        let report = (self.owed.get() + QUESTION_OPERATIONS, Report::Ask(Box::new(question)));
        // The debt stands until it is paid, so that every later charge finds the script stopped too.
        self.owed.set(CREDIT_OPERATIONS);
        self.reports.send(report).map_err(|_| Error::Stopped)?;
        let answer = self.answers.recv().map_err(|_| Error::Stopped)?;
        self.owed.set(0);
        answer
    }

    pub fn pay(&self, operations: u64) -> Result<(), Error> {
        self.owed.set(self.owed.get() + operations);
        if self.owed.get() >= CREDIT_OPERATIONS { self.ask(|_| Ok(None)).map(drop) } else { Ok(()) }
    }
}
