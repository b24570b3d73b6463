//! Nodes: the activities, gateways and events of a process.

use ontide_expr::{Expression, Name, Period};

use crate::{Code, Field, Finding, Mapping, Position, Return};

/// Any node joins its incoming flows, does what its kind says, and splits into its outgoing flows.
/// A gateway is therefore a node that does nothing in between.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Unique in its process.
    pub id: Name,
    pub name: Option<Name>,
    pub documentation: Option<String>,
    pub position: Position,
    /// The sub-process that holds it.
    pub parent: Option<Name>,
    /// Gets a token when its process or sub-process starts.
    pub initial: bool,
    /// The `activityType` of `engine-rest`, such as `serviceTask` or `noneEndEvent`.
    pub type_name: &'static str,
    pub kind: Kind,
    pub join: Join,
    pub split: Split,
    /// If it can take none of its outgoing flows, its path ends, as in XPDL. Otherwise the step fails.
    pub may_end: bool,
    /// Local variables to make on entry, in order.
    pub inputs: Vec<Mapping>,
    /// Variables to write on completion, in order, as seen from the enclosing scope.
    pub outputs: Vec<Mapping>,
    pub returns: Vec<Return>,
    /// What the performer of a task sees and supplies. On a start event, the form that starts the process.
    pub fields: Vec<Field>,
    pub repeat: Option<Loop>,
    /// Commit before entering, and go on in a job.
    pub async_before: bool,
    /// Commit after completing, and take the outgoing flows in a job.
    pub async_after: bool,
    /// How the node's jobs are retried, if not in the default way.
    pub retries: Option<Retries>,
    /// Extension properties, which a worker may ask for.
    pub properties: Vec<(Name, String)>,
}

impl Node {
    pub fn fault(&self, code: Code, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding::error(code, self.position, message, fix).in_element(&self.id)
    }

    /// What people call it: its name, or else its id.
    pub fn label(&self) -> &Name {
        self.name.as_ref().unwrap_or(&self.id)
    }
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// Completes at once: a gateway, a route, a plain event, a task with nothing to do.
    #[default]
    Pass,
    Start,
    End(Ending),
    UserTask(Box<UserTask>),
    ExternalTask(Box<ExternalTask>),
    Script(Box<Script>),
    Timer(Timer),
    SubProcess,
    Call(Box<Call>),
    Boundary(Box<Boundary>),
    /// Stands for an element that cannot run. A finding names it.
    Unsupported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// Each arriving token passes by itself.
    #[default]
    Exclusive,
    /// Waits for a token on every incoming flow.
    Parallel,
    /// Waits for every token that can still arrive.
    Inclusive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// The first flow whose condition holds, else the default.
    Exclusive,
    /// Every flow, whatever its condition.
    Parallel,
    /// Every flow whose condition holds, else the default.
    #[default]
    Inclusive,
    /// As `Inclusive`, but flows without a condition do not keep the default from being taken: a BPMN activity.
    Uncontrolled,
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// Ends this path.
    Path,
    /// Ends every path of the enclosing process or sub-process.
    Terminate,
    Error {
        code: Name,
        message: Option<Expression>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct UserTask {
    /// The node's name, where that holds an expression.
    pub name: Option<Expression>,
    /// The node's documentation, which may hold expressions.
    pub description: Option<Expression>,
    pub assignee: Option<Expression>,
    /// Each gives a list, or names separated by commas.
    pub candidate_users: Vec<Expression>,
    pub candidate_groups: Vec<Expression>,
    /// A date, or a duration from the task's creation.
    pub due: Option<Expression>,
    pub follow_up: Option<Expression>,
    pub priority: Option<Expression>,
    pub form_key: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct ExternalTask {
    pub topic: Expression,
    pub priority: Option<Expression>,
}

/// A script or expression that the engine evaluates itself.
#[derive(Clone, Debug)]
pub struct Script {
    pub body: Expression,
    pub result_variable: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum Timer {
    /// Gives an ISO 8601 duration.
    After(Expression),
    /// Gives a date, or its ISO 8601 text.
    At(Expression),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Gives the key of the process to call.
    pub process: Expression,
    pub binding: Binding,
    pub business_key: Option<Expression>,
    /// From the caller to the called process, when it starts.
    pub inputs: Vec<Transfer>,
    /// From the called process to the caller, when it ends.
    pub outputs: Vec<Transfer>,
    /// Matched by position to the formal parameters of the called process, as XPDL does.
    /// The argument for an `Out` or `InOut` parameter is a plain variable.
    pub arguments: Vec<Expression>,
}

/// Which version of the called process runs.
#[derive(Clone, Debug)]
pub enum Binding {
    Latest,
    /// The one that was deployed together with the caller.
    Deployment,
    Version(Expression),
    VersionTag(Expression),
}

#[derive(Clone, Debug)]
pub struct Transfer {
    /// `None` copies every variable.
    pub mapping: Option<Mapping>,
    /// On the caller's side, use only the call's own local variables.
    pub local: bool,
}

#[derive(Clone, Debug)]
pub struct Boundary {
    /// The activity that it is attached to.
    pub host: Name,
    pub interrupting: bool,
    pub trigger: Trigger,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Timer(Timer),
    /// Without a code it catches any error.
    Error {
        code: Option<Name>,
        code_variable: Option<Name>,
        message_variable: Option<Name>,
    },
    /// A finding names it.
    Unsupported,
}

/// Repeats an activity while a condition holds.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Without one, only `maximum` ends the loop.
    pub condition: Option<Expression>,
    /// Test before the first round too, so that the activity may not run at all.
    pub test_before: bool,
    pub maximum: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Retries {
    /// Attempts in all, the first included.
    pub attempts: u32,
    /// The waits after the first failure, the second and so on. The last one repeats.
    pub delays: Vec<Period>,
}
