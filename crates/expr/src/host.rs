//! Everything that an expression or script can reach. The step that evaluates it is its host.

use crate::{Time, Value};

pub trait Host {
    /// `None` if no such variable exists, which is not the same as one that holds null.
    fn variable(&mut self, name: &str, reach: Reach) -> Result<Option<Value>, Error>;
    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) -> Result<(), Error>;
    fn remove_variable(&mut self, name: &str, reach: Reach) -> Result<(), Error>;
    fn fact(&mut self, fact: Fact) -> Result<Value, Error>;
    fn now(&self) -> Time;
    /// The next number of the step's seeded sequence.
    fn random(&mut self) -> u64;
    /// Pays for work done. One operation is about one bytecode instruction, some 10 ns.
    fn spend(&mut self, operations: u64) -> Result<(), Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The current scope and those around it.
    Visible,
    /// The current scope alone.
    Local,
}

/// What `execution` knows besides its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    ExecutionId,
    InstanceId,
    BusinessKey,
    DefinitionId,
    ActivityId,
    ActivityName,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The expression is at fault, or the data that it met.
    #[error("{0}")]
    Failed(String),
    /// The host stopped the evaluation and knows why. A script cannot catch this.
    #[error("the evaluation was stopped")]
    Stopped,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(pub String);
