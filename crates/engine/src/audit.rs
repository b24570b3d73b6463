//! The audit trail: every change of state, in order. Stored, so variants are never renamed.

use ontide_expr::{Name, Time};
use serde::{Deserialize, Serialize};

use crate::{Held, Id, Outcome};

/// What one step did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditEntry {
    pub at: Time,
    /// Each with the serial number of its subject. The rest of that id is the root's.
    pub(crate) events: Vec<(u32, Event)>,
}

impl AuditEntry {
    /// Each event with its subject: the instance or token that it happened to.
    pub fn events(&self, root: Id) -> impl Iterator<Item = (Id, &Event)> {
        self.events.iter().map(move |(serial, event)| (root.with_serial(*serial), event))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    InstanceStarted,
    InstanceEnded {
        outcome: Outcome,
    },
    Suspended,
    Resumed,
    ActivityStarted {
        element: Name,
    },
    ActivityEnded {
        element: Name,
        outcome: Outcome,
    },
    JoinReached {
        element: Name,
        flow: Name,
    },
    /// A token that is not an activity has been used up, or withdrawn.
    WaitEnded {
        element: Name,
        outcome: Outcome,
    },
    VariableSet {
        name: Name,
        value: Held,
    },
    VariableDeleted {
        name: Name,
    },
    Locked {
        worker: Name,
        until: Time,
    },
    LockExtended {
        until: Time,
    },
    Unlocked,
    /// A lock, or the pause after a failure, has run out.
    OfferedAgain,
    Failed {
        message: Option<String>,
        retries: u32,
    },
    RetriesSet {
        retries: u32,
    },
    IncidentOpened {
        incident: Id,
    },
    IncidentClosed {
        incident: Id,
    },
    ErrorThrown {
        code: Name,
        caught: bool,
    },
    Assigned {
        assignee: Option<Name>,
    },
    Delegated {
        assignee: Name,
    },
    HandedBack {
        assignee: Option<Name>,
    },
    JobScheduled {
        element: Name,
        due: Time,
    },
}
