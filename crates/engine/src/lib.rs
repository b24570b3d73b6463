//! The state machine. A command, the state and the time go in, and changes come out; nothing here does I/O.

mod audit;
mod changes;
mod command;
mod definition;
mod error;
mod id;
mod state;
mod step;
mod view;

pub use audit::{AuditEntry, Event};
pub use changes::Changes;
pub use command::{Action, Assignment, BusinessError, Command, Report, Results, Start, WorkerFailure};
pub use definition::{Catalog, Definition, DefinitionInfo, DefinitionNumber, Selector};
pub use error::Error;
pub use id::Id;
pub use state::{
    Attempts, Caller, Delegation, End, ExternalTask, Held, Incident, IncidentKind, Instance, Job, Outcome, Purpose,
    Scope, Token, UserTask, Variable, Wait, WaitingJoin,
};
pub use step::{Budget, Context, check_name, form, step};
pub use view::{Overlay, View, visible_variables};
