//! One step: a command, and all that follows from it until every token waits. It happens whole or not at all.
//!
//! This module holds what the behaviours share. Each of the others adds one behaviour to [`Step`].

mod boundary;
mod call;
mod evaluate;
mod external_task;
mod flow;
mod form;
mod incident;
mod instance;
mod job;
mod join;
mod repeat;
mod scope;
mod user_task;
mod variables;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ontide_expr::{Name, Time, Value};
use ontide_model::{Graph, Node, NodeIndex};

use self::flow::Move;
pub use self::form::form;
use crate::{
    Action, AuditEntry, Catalog, Changes, Command, Definition, End, Error, Event, Id, Outcome, Overlay, Token, View,
    Wait,
};

/// The longest variable name, business key, topic, worker id or user name.
const MAX_NAME_BYTES: usize = 1024;

/// What visiting one element costs, in the operations of [`ontide_expr::Host::spend`].
const VISIT_COST: u64 = 1000;

const OVER_BUDGET: &str = "this is more than one step may do without a wait (250,000 elements, or seconds of scripts); \
    end the endless loop, or divide long work with asyncBefore";

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub view: &'a dyn View,
    pub catalog: &'a dyn Catalog,
    pub now: Time,
    pub seed: u64,
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// A few milliseconds, so that other instances hardly wait. Past it comes [`Error::OverBudget`].
    Inline,
    /// A few seconds. Past it the step fails.
    Full,
}

impl Budget {
    fn operations(self) -> u64 {
        match self {
            Self::Inline => 500 * VISIT_COST,
            Self::Full => 250_000 * VISIT_COST,
        }
    }
}

pub fn step(context: Context<'_>, command: &Command) -> Result<Changes, Error> {
    let mut attempt = Step::new(context, command.target);
    match attempt.perform(command).and_then(|()| attempt.settle()) {
        Ok(()) => attempt.finish(),
        Err(error @ (Error::Failed { .. } | Error::Refused(_))) if matches!(command.action, Action::Wake) => {
            let mut failure = Step::new(context, command.target);
            // A step that ran out of budget would only do so again.
            failure.fail_job(command.target, &error, attempt.operations_left > 0)?;
            failure.finish()
        }
        Err(error) => Err(error),
    }
}

struct Step<'a> {
    context: Context<'a>,
    state: Overlay<'a>,
    root: Id,
    /// `None` in a step that only locks or unlocks, and so neither reads nor writes its root.
    last_serial: Option<u32>,
    /// A stack, so that one path runs to its wait before the next begins.
    agenda: Vec<Move>,
    /// Scopes in which a token has moved or gone, so that their inclusive joins must look again.
    stirred: BTreeSet<(Id, Id)>,
    /// The scopes and elements of the inclusive joins that a token has reached.
    reached_joins: BTreeSet<(Id, Name)>,
    /// Whether a scope may have ended under a move that is still on the agenda.
    has_interrupted: bool,
    transient: BTreeMap<(Id, Name), Value>,
    events: Vec<(u32, Event)>,
    operations_left: u64,
    /// What the values written so far will take in the store.
    bytes_written: usize,
    /// The element that was last paid for.
    visiting: Name,
    random: fastrand::Rng,
}

/// A scope of an instance, and a node in it.
#[derive(Clone)]
struct Place {
    definition: Arc<Definition>,
    instance: Id,
    scope: Id,
    index: NodeIndex,
}

impl Place {
    fn graph(&self) -> &Graph {
        &self.definition.process.graph
    }

    fn node(&self) -> &Node {
        &self.graph()[self.index]
    }

    fn at(&self, index: NodeIndex) -> Self {
        Self { index, ..self.clone() }
    }

    fn within(&self, scope: Id) -> Self {
        Self { scope, ..self.clone() }
    }

    fn failed(&self, message: impl std::fmt::Display) -> Error {
        Error::failed(&self.node().id, message)
    }
}

impl<'a> Step<'a> {
    fn new(context: Context<'a>, target: Id) -> Self {
        Self {
            context,
            state: Overlay::new(context.view),
            root: target.root(),
            last_serial: None,
            agenda: Vec::new(),
            stirred: BTreeSet::new(),
            reached_joins: BTreeSet::new(),
            has_interrupted: false,
            transient: BTreeMap::new(),
            events: Vec::new(),
            operations_left: context.budget.operations(),
            bytes_written: 0,
            visiting: Name::new_static("the request"),
            random: fastrand::Rng::with_seed(context.seed),
        }
    }

    fn perform(&mut self, command: &Command) -> Result<(), Error> {
        let target = command.target;
        match &command.action {
            Action::Start(start) => self.start_root(start),
            Action::Cancel { reason } => self.cancel(target, reason.as_deref()),
            Action::SetSuspended(suspended) => self.set_suspended(target, *suspended),
            Action::ChangeVariables { set, delete, reach } => self.change_variables(target, set, delete, *reach),
            Action::Lock { worker, millis } => self.lock(target, worker, *millis),
            Action::Unlock { worker } => self.unlock(target, worker.as_ref()),
            Action::Report { worker, report } => self.report(target, worker, report),
            Action::SetRetries(retries) => self.set_retries(target, *retries),
            Action::Claim(user) => self.claim(target, user),
            Action::Assign(user) => self.assign(target, user.as_ref()),
            Action::Delegate(user) => self.delegate(target, user),
            Action::HandBack(variables) => self.hand_back(target, variables),
            Action::CompleteUserTask { variables, as_form } => self.complete_user_task(target, variables, *as_form),
            Action::RunJob => self.run_job(target),
            Action::Wake => self.wake(target),
        }
    }

    /// Every step that does more than lock or unlock begins with this.
    fn open_root(&mut self) -> Result<(), Error> {
        let root = self.state.existing_instance(self.root)?;
        self.last_serial = Some(root.last_serial);
        self.state.newest_in_base = self.root.with_serial(root.last_serial);
        self.state.changes.instances.insert(self.root, root);
        Ok(())
    }

    fn finish(self) -> Result<Changes, Error> {
        if self.events.is_empty() {
            return Ok(Changes::default());
        }
        let mut changes = self.state.changes;
        if let (Some(serial), Some(root)) = (self.last_serial, changes.instances.get_mut(&self.root)) {
            root.last_serial = serial;
            root.revision += 1;
        }
        changes.audit.insert(self.root, vec![AuditEntry { at: self.context.now, events: self.events }]);
        Ok(changes)
    }

    fn new_id(&mut self) -> Result<Id, Error> {
        let serial = self.last_serial.expect("the root is opened before anything is made in it").checked_add(1);
        self.last_serial = serial;
        let exhausted = || Error::failed(&self.root.to_string().into(), "the instance has used all its ids");
        Ok(self.root.with_serial(serial.ok_or_else(exhausted)?))
    }

    fn record(&mut self, subject: Id, event: Event) {
        self.events.push((subject.serial(), event));
    }

    fn spend(&mut self, operations: u64, element: &Name) -> Result<(), Error> {
        self.visiting.clone_from(element);
        self.spend_here(operations)
    }

    fn spend_here(&mut self, operations: u64) -> Result<(), Error> {
        self.operations_left = self.operations_left.saturating_sub(operations);
        match self.context.budget {
            _ if self.operations_left > 0 => Ok(()),
            Budget::Inline => Err(Error::OverBudget),
            Budget::Full => Err(Error::failed(&self.visiting, OVER_BUDGET)),
        }
    }

    fn place_of(&self, token: &Token) -> Result<Place, Error> {
        let definition = self.context.catalog.definition(token.definition)?;
        let index = definition.process.graph.find(&token.element);
        let index = index.ok_or_else(|| Error::failed(&token.element, "the definition has no such element"))?;
        Ok(Place { definition, instance: token.instance, scope: token.scope, index })
    }

    /// The live token that a command names, if it is the kind of thing that the command is for.
    fn target(&self, id: Id, what: &str, is_kind: impl Fn(&Token) -> bool) -> Result<Token, Error> {
        let token = self.state.token(id)?.filter(|token| token.is_live() && is_kind(token));
        token.ok_or_else(|| Error::not_found(what, id))
    }

    /// Makes and stores a token. Its scope has counted it since it set out for this place.
    fn new_token(&mut self, place: &Place, wait: Wait) -> Result<Token, Error> {
        let token = Token {
            id: self.new_id()?,
            instance: place.instance,
            scope: place.scope,
            definition: place.definition.info.number,
            element: place.node().id.clone(),
            started: self.context.now,
            end: None,
            suspended: false,
            has_variables: false,
            wait,
        };
        self.put(token.clone());
        Ok(token)
    }

    fn put(&mut self, token: Token) {
        self.state.changes.put_token(token);
    }

    fn token_mut(&mut self, id: Id) -> Result<&mut Token, Error> {
        if !self.state.changes.has_token(id) {
            self.put(self.state.existing_token(id)?);
        }
        crate::view::required(self.state.changes.token_mut(id), id)
    }

    /// Ends one token, and its incident if it has one. What lies in it must have ended before.
    fn end_token(&mut self, mut token: Token, outcome: Outcome) -> Result<(), Error> {
        self.close_incident(&mut token)?;
        token.end = Some(End { at: self.context.now, outcome });
        let element = token.element.clone();
        let event = if token.is_activity() {
            Event::ActivityEnded { element, outcome }
        } else {
            Event::WaitEnded { element, outcome }
        };
        self.record(token.id, event);
        self.put(token);
        Ok(())
    }
}

fn require_active(token: &Token) -> Result<(), Error> {
    if token.suspended {
        return Err(Error::Refused(format!("the process instance {} is suspended", token.instance)));
    }
    Ok(())
}

pub fn check_name(what: &str, name: &str) -> Result<(), String> {
    match name.len() {
        0 => Err(format!("the {what} is empty")),
        1..=MAX_NAME_BYTES if name.contains('\0') => Err(format!("the {what} holds a NUL character")),
        1..=MAX_NAME_BYTES => Ok(()),
        _ => Err(format!("the {what} is longer than {MAX_NAME_BYTES} bytes")),
    }
}
