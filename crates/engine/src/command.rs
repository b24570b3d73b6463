//! What can be asked of an instance.

use ontide_expr::{Name, Reach, Value};

use crate::{Id, Selector};

#[derive(Clone, Debug)]
pub struct Command {
    /// The instance or token that the action concerns. For a start, the id of the new root.
    pub target: Id,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Start(Start),
    Cancel {
        reason: Option<String>,
    },
    SetSuspended(bool),
    /// On an instance or on any token.
    ChangeVariables {
        set: Vec<Assignment>,
        delete: Vec<Name>,
        reach: Reach,
    },

    Lock {
        worker: Name,
        millis: u64,
    },
    /// With a worker, only if that worker still holds the lock.
    Unlock {
        worker: Option<Name>,
    },
    /// From the worker that last locked the external task.
    Report {
        worker: Name,
        report: Report,
    },
    /// On an external task or a job.
    SetRetries(u32),

    /// Refused if someone else has the user task.
    Claim(Name),
    Assign(Option<Name>),
    Delegate(Name),
    /// Returns a delegated user task to its owner.
    HandBack(Vec<Assignment>),
    /// As a form, values are checked against the task's fields, and fields left out take their defaults.
    CompleteUserTask {
        variables: Vec<Assignment>,
        as_form: bool,
    },

    /// Runs a job now, due or not.
    RunJob,
    /// Does what the token's [`crate::Token::wakes_at`] stands for, if that time has come.
    /// A job that fails is retried, and in the end raises an incident.
    Wake,
}

#[derive(Clone, Debug)]
pub struct Start {
    pub definition: Selector,
    pub business_key: Option<Name>,
    pub variables: Vec<Assignment>,
    /// As in [`Action::CompleteUserTask`], for the start form.
    pub as_form: bool,
}

#[derive(Clone, Debug)]
pub enum Report {
    Completed(Results),
    Failed(WorkerFailure),
    Error(BusinessError),
    /// Extends the lock, counting from now.
    StillWorking {
        millis: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub variables: Vec<Assignment>,
    pub local_variables: Vec<Assignment>,
}

#[derive(Clone, Debug, Default)]
pub struct WorkerFailure {
    pub message: Option<String>,
    pub details: Option<String>,
    /// How many are left. Zero raises an incident.
    pub retries: u32,
    pub pause_millis: u64,
    pub results: Results,
}

/// An outcome that the model can catch with an error boundary event.
#[derive(Clone, Debug)]
pub struct BusinessError {
    pub code: Name,
    pub message: Option<String>,
    pub variables: Vec<Assignment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: Name,
    pub value: Value,
    /// Visible during this step, and never stored.
    pub transient: bool,
}

impl Assignment {
    pub fn new(name: impl Into<Name>, value: Value) -> Self {
        Self { name: name.into(), value, transient: false }
    }
}
