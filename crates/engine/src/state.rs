//! The records that make up an instance. A record that has ended stays, as its history.
//!
//! They are stored by position and variant name: append fields with a default, and rename no variant.

use ontide_expr::{Name, Time, Value};
use serde::{Deserialize, Serialize};

use crate::{DefinitionNumber, Id};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub id: Id,
    pub definition: DefinitionNumber,
    pub business_key: Option<Name>,
    pub caller: Option<Caller>,
    pub started: Time,
    pub end: Option<End>,
    pub cancel_reason: Option<String>,
    pub suspended: bool,
    pub scope: Scope,
    /// In a root: the serial number of the newest id.
    pub last_serial: u32,
    /// In a root: counts the steps that changed it, other than locks.
    pub revision: u64,
}

/// The call activity that started an instance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub instance: Id,
    pub token: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: Time,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Completed,
    /// By the model: a boundary event, an error or a terminate event.
    Interrupted,
    /// By a request.
    Canceled,
}

/// The counters of a process or sub-process, which spare a step from loading the tokens that they count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub tokens: u32,
    pub joins: Vec<WaitingJoin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitingJoin {
    pub element: Name,
    /// Incoming flows that hold at least one token.
    pub filled: u32,
    /// For an inclusive join, a token that it was last seen to wait for.
    pub awaited: Option<Id>,
}

/// One visit to one element. A task or job is the token that waits for it, and has the same id,
/// so that none can outlive its token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub id: Id,
    pub instance: Id,
    /// The instance, or the token that this one lies in.
    pub scope: Id,
    pub definition: DefinitionNumber,
    pub element: Name,
    pub started: Time,
    pub end: Option<End>,
    pub suspended: bool,
    /// False spares the search for local variables.
    pub has_variables: bool,
    /// Once the token has ended: what it last waited for.
    pub wait: Wait,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wait {
    Nothing,
    /// For its siblings, having come along this flow.
    Join(Name),
    SubProcess(Scope),
    /// For a round of a loop, after this many.
    Loop(u32),
    /// For the instance that it started.
    Call(Id),
    Worker(Box<ExternalTask>),
    Person(Box<UserTask>),
    Job(Box<Job>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalTask {
    pub topic: Name,
    pub priority: i64,
    /// The last to lock it, who may report on it even after the lock has expired.
    pub worker: Option<Name>,
    /// The end of the last lock, or of the pause after a failure.
    pub lock_until: Option<Time>,
    /// Kept from workers until the engine sees `lock_until` pass.
    pub withheld: bool,
    pub attempts: Attempts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserTask {
    pub name: String,
    pub description: Option<String>,
    pub assignee: Option<Name>,
    pub candidate_users: Vec<Name>,
    pub candidate_groups: Vec<Name>,
    pub due: Option<Time>,
    pub follow_up: Option<Time>,
    pub priority: i64,
    pub form_key: Option<String>,
    /// Set while the task is delegated, and after it has been handed back.
    pub owner: Option<Name>,
    pub delegation: Option<Delegation>,
    pub updated: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delegation {
    Pending,
    Resolved,
}

/// Something that the engine does by itself, at a set time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub purpose: Purpose,
    pub due: Time,
    pub attempts: Attempts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Timer,
    /// The token lies in the activity that the event is attached to.
    BoundaryTimer,
    /// Enter the element, having come along this flow.
    Before(Option<Name>),
    /// Take the element's outgoing flows.
    After,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts {
    /// `None` until a worker has said how many are left. At zero, an incident is open.
    pub retries: Option<u32>,
    pub failures: u32,
    pub error_message: Option<String>,
    pub error_details: Option<Held>,
    pub incident: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub id: Id,
    pub instance: Id,
    /// The instance, or the token that it is local to.
    pub scope: Id,
    pub name: Name,
    pub value: Held,
    pub created: Time,
    pub deleted: bool,
    /// How often it has been written since it was made.
    pub revision: u32,
}

/// A value, or the reference to a large one that is stored once and loaded when used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Held {
    Inline(Value),
    Apart { id: Id, type_name: Name, bytes: usize },
}

/// A task or job that has run out of retries. Each call activity above it gets one too, so that its instance shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub id: Id,
    pub instance: Id,
    pub token: Id,
    pub element: Name,
    pub kind: IncidentKind,
    pub message: Option<String>,
    pub opened: Time,
    pub closed: Option<Time>,
    /// The incident in the called instance that caused this one, or else its own id.
    pub cause: Id,
    /// The incident of the task or job itself.
    pub root_cause: Id,
    /// The incident that this one caused in the calling instance.
    pub effect: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IncidentKind {
    Job,
    ExternalTask,
}

impl Delegation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Resolved => "RESOLVED",
        }
    }
}

impl IncidentKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Job => "failedJob",
            Self::ExternalTask => "failedExternalTask",
        }
    }
}

impl Held {
    /// Larger values are stored apart.
    pub const INLINE_BYTES: usize = 4000;

    pub fn bytes(&self) -> usize {
        match self {
            Self::Inline(value) => value.content_size(),
            Self::Apart { bytes, .. } => *bytes,
        }
    }

    pub fn type_name(&self) -> &str {
        match self {
            Self::Inline(value) => value.type_name(),
            Self::Apart { type_name, .. } => type_name,
        }
    }
}

impl Token {
    pub fn is_live(&self) -> bool {
        self.end.is_none()
    }

    /// Whether it performs its element. The others stand before, behind or around one, and are not in the history.
    pub fn is_activity(&self) -> bool {
        match &self.wait {
            Wait::Join(_) | Wait::Loop(_) => false,
            Wait::Job(job) => job.purpose == Purpose::Timer,
            _ => true,
        }
    }

    /// The flow on which it waits at a join.
    pub fn join_flow(&self) -> Option<&Name> {
        if let Wait::Join(flow) = &self.wait { Some(flow) } else { None }
    }

    pub fn external_task(&self) -> Option<&ExternalTask> {
        if let Wait::Worker(task) = &self.wait { Some(task) } else { None }
    }

    pub fn user_task(&self) -> Option<&UserTask> {
        if let Wait::Person(task) = &self.wait { Some(task) } else { None }
    }

    pub fn job(&self) -> Option<&Job> {
        if let Wait::Job(job) = &self.wait { Some(job) } else { None }
    }

    pub fn attempts(&self) -> Option<&Attempts> {
        self.external_task().map(|task| &task.attempts).or_else(|| self.job().map(|job| &job.attempts))
    }

    pub(crate) fn attempts_mut(&mut self) -> Option<&mut Attempts> {
        match &mut self.wait {
            Wait::Worker(task) => Some(&mut task.attempts),
            Wait::Job(job) => Some(&mut job.attempts),
            _ => None,
        }
    }

    /// The topic on which a worker can fetch it now.
    pub fn offered_topic(&self) -> Option<&Name> {
        let task = self.external_task().filter(|task| self.can_proceed() && !task.withheld)?;
        Some(&task.topic)
    }

    /// When the engine must next act on it by itself: to run its job, or to offer its task again.
    pub fn wakes_at(&self) -> Option<Time> {
        match &self.wait {
            Wait::Job(job) if self.can_proceed() => Some(job.due),
            Wait::Worker(task) if self.can_proceed() && task.withheld => task.lock_until,
            _ => None,
        }
    }

    fn can_proceed(&self) -> bool {
        self.is_live() && !self.suspended && self.attempts().is_none_or(|attempts| attempts.retries != Some(0))
    }
}
