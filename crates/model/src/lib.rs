//! The process model. Every notation is read into it, so that each behaviour is written once.

mod data;
mod finding;
mod node;
mod process;
mod validate;

pub use data::{Direction, Field, FieldType, Mapping, Parameter, Return};
pub use finding::{Code, Finding, Position, Severity};
pub use node::{
    Binding, Boundary, Call, Ending, ExternalTask, Join, Kind, Loop, Node, Retries, Script, Split, Timer, Transfer,
    Trigger, UserTask,
};
pub use process::{Flow, FlowIndex, Graph, NodeIndex, Participant, Process};

/// What one file holds.
#[derive(Debug)]
pub struct Package {
    pub format: Format,
    pub counts: Counts,
    pub processes: Vec<Process>,
    /// In the order of the file.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bpmn,
    Xpdl,
}

/// Elements as they stand in the file, whatever became of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub processes: usize,
    pub activities: usize,
    pub gateways: usize,
    pub events: usize,
    pub flows: usize,
}

impl Package {
    pub fn new(format: Format, counts: Counts) -> Self {
        Self { format, counts, processes: Vec::new(), findings: Vec::new() }
    }

    /// Validates and adds a process, with what its reader found in it.
    pub fn add(&mut self, process: Process, mut findings: Vec<Finding>) {
        if let Some(first) = self.processes.iter().find(|other| other.id == process.id && other.executable) {
            let message = format!("the process at line {} has the same id", first.position.line);
            findings.push(process.fault(Code::DuplicateId, message, "give each process its own id"));
        }
        validate::process(&process, &mut findings);
        if !process.executable {
            // A drawing is never deployed, so its faults do not keep the rest of the file from running.
            findings.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
        }
        findings.sort_by_key(|finding| finding.position);
        self.findings.append(&mut findings);
        self.processes.push(process);
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// Whether a deployment would accept the file and find something in it to run.
    pub fn is_executable(&self) -> bool {
        self.errors().next().is_none() && self.processes.iter().any(|process| process.executable)
    }
}
