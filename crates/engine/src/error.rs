//! Why a command changed nothing, sorted by who must act.

use std::fmt::Display;

use ontide_expr::Name;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The caller named something that does not exist, or has ended.
    #[error("{0}")]
    NotFound(String),
    /// The caller asked for something that is not allowed. Asking again will not help.
    #[error("{0}")]
    Refused(String),
    /// The caller wants a user task that someone else has.
    #[error("{0}")]
    Claimed(String),
    /// The process cannot go on with this data. The fault is the model's, or the data's.
    #[error("cannot continue at '{element}': {message}")]
    Failed { element: Name, message: String },
    /// The step needs more than [`crate::Budget::Inline`]. Its driver runs it again with the full budget.
    #[error("the step exceeded its budget")]
    OverBudget,
    /// The operator must act. The caller may try again.
    #[error("storage failed: {0}")]
    Storage(String),
}

impl Error {
    pub fn not_found(what: &str, id: impl Display) -> Self {
        Self::NotFound(format!("there is no {what} with id {id}"))
    }

    pub fn storage(cause: impl Display) -> Self {
        Self::Storage(cause.to_string())
    }

    pub(crate) fn failed(element: &Name, message: impl Display) -> Self {
        Self::Failed { element: element.clone(), message: message.to_string() }
    }
}
