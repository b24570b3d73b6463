//! How records become rows. A row holds its whole record in `body`, which is all that is read back.
//! The other columns repeat what queries filter and sort by.

use ontide_engine::{
    Changes, Delegation, Error, Held, Incident, Instance, Outcome, Purpose, Token, UserTask, Variable, Wait,
};
use ontide_expr::Value;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Cell, Connection, Table};

/// The first byte of every body. MessagePack follows.
const BODY_FORMAT: u8 = 1;

pub(crate) fn encode(record: &impl Serialize) -> Cell<'static> {
    let mut body = Vec::with_capacity(256);
    body.push(BODY_FORMAT);
    rmp_serde::encode::write(&mut body, record).expect("records are plain data, and a vector takes any write");
    Cell::Bytes(body.into())
}

pub(crate) fn decode<T: DeserializeOwned>(body: &Cell<'_>) -> Result<T, Error> {
    match body.bytes()? {
        [BODY_FORMAT, record @ ..] => rmp_serde::from_slice(record).map_err(Error::storage),
        _ => Err(Error::storage("a record is in an unknown format")),
    }
}

/// Writes all but the audit trail.
pub(crate) fn write(connection: &dyn Connection, changes: &Changes) -> Result<(), Error> {
    let user_tasks = || changes.all_tokens().filter_map(|token| Some((token, token.user_task()?)));
    upsert(connection, &INSTANCE, changes.instances.values().map(instance))?;
    upsert(connection, &TOKEN, changes.all_tokens().map(token))?;
    upsert(connection, &USER_TASK, user_tasks().map(user_task))?;
    upsert(connection, &CANDIDATE, user_tasks().flat_map(candidates))?;
    upsert(connection, &VARIABLE, changes.variables.values().map(variable))?;
    upsert(connection, &INCIDENT, changes.incidents.values().map(incident))?;
    upsert(connection, &LARGE_VALUE, changes.large_values.iter().map(|(&id, value)| [id.into(), encode(value)]))
}

pub(crate) fn upsert<'a, const WIDTH: usize>(
    connection: &dyn Connection,
    table: &Table,
    rows: impl IntoIterator<Item = [Cell<'a>; WIDTH]>,
) -> Result<(), Error> {
    debug_assert_eq!(table.columns().count(), WIDTH, "{}", table.name);
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() { Ok(()) } else { connection.upsert(table, rows.as_flattened()) }
}

pub(crate) const AUDIT: Table = Table { name: "audit", key: &["root", "batch"], fixed: &["body"], changing: &[] };

const LARGE_VALUE: Table = Table { name: "large_value", key: &["id"], fixed: &["body"], changing: &[] };

const INSTANCE: Table = Table {
    name: "instance",
    key: &["id"],
    fixed: &["root_end", "caller", "business_key", "started"],
    changing: &["definition", "ended", "outcome", "suspended", "body"],
};

fn instance(instance: &Instance) -> [Cell<'_>; 10] {
    [
        instance.id.into(),
        instance.id.last_of_root().into(),
        instance.caller.map(|caller| caller.instance).into(),
        instance.business_key.as_ref().into(),
        instance.started.into(),
        instance.definition.0.into(),
        instance.end.map(|end| end.at).into(),
        instance.end.map(|end| outcome(end.outcome)).into(),
        instance.suspended.into(),
        encode(instance),
    ]
}

fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Completed => "completed",
        Outcome::Interrupted => "interrupted",
        Outcome::Canceled => "canceled",
    }
}

const TOKEN: Table = Table {
    name: "token",
    key: &["id"],
    fixed: &["instance", "scope", "definition", "element", "flow", "kind", "topic", "priority", "started"],
    changing: &["ended", "outcome", "suspended", "offered", "wakes", "due", "holder", "retries", "error", "body"],
};

fn token(token: &Token) -> [Cell<'_>; 20] {
    let (task, attempts) = (token.external_task(), token.attempts());
    let kind = match &token.wait {
        Wait::Nothing | Wait::SubProcess(_) | Wait::Call(_) => "activity",
        Wait::Worker(_) => "worker",
        Wait::Person(_) => "person",
        Wait::Join(_) => "join",
        Wait::Loop(_) => "loop",
        Wait::Job(job) => match job.purpose {
            Purpose::Timer => "timer",
            Purpose::BoundaryTimer => "boundary",
            Purpose::Before(_) | Purpose::After => "continuation",
        },
    };
    let holder = task.and_then(|task| task.worker.as_ref()).or_else(|| token.user_task()?.assignee.as_ref());
    [
        token.id.into(),
        token.instance.into(),
        token.scope.into(),
        token.definition.0.into(),
        (&token.element).into(),
        token.join_flow().into(),
        kind.into(),
        task.map(|task| &task.topic).into(),
        task.map(|task| task.priority).into(),
        token.started.into(),
        token.end.map(|end| end.at).into(),
        token.end.map(|end| outcome(end.outcome)).into(),
        token.suspended.into(),
        token.offered_topic().is_some().into(),
        token.wakes_at().into(),
        task.and_then(|task| task.lock_until).or(token.job().map(|job| job.due)).into(),
        holder.into(),
        attempts.and_then(|attempts| attempts.retries).into(),
        attempts.and_then(|attempts| attempts.error_message.as_deref()).into(),
        encode(token),
    ]
}

const USER_TASK: Table = Table {
    name: "user_task",
    key: &["id"],
    fixed: &[],
    changing: &[
        "ended",
        "name",
        "lower_case_name",
        "lower_case_description",
        "assignee",
        "owner",
        "delegation",
        "priority",
        "due",
        "follow_up",
        "updated",
    ],
};

fn user_task<'a>((token, task): (&'a Token, &'a UserTask)) -> [Cell<'a>; 12] {
    [
        token.id.into(),
        token.end.map(|end| end.at).into(),
        task.name.as_str().into(),
        task.name.to_lowercase().into(),
        task.description.as_deref().map(str::to_lowercase).into(),
        task.assignee.as_ref().into(),
        task.owner.as_ref().into(),
        task.delegation.map(Delegation::name).into(),
        task.priority.into(),
        task.due.into(),
        task.follow_up.into(),
        task.updated.into(),
    ]
}

const CANDIDATE: Table = Table { name: "candidate", key: &["task", "is_group", "name"], fixed: &[], changing: &[] };

fn candidates<'a>((token, task): (&'a Token, &'a UserTask)) -> impl Iterator<Item = [Cell<'a>; 3]> {
    let users = task.candidate_users.iter().map(|name| (false, name));
    let groups = task.candidate_groups.iter().map(|name| (true, name));
    users.chain(groups).map(|(is_group, name)| [token.id.into(), is_group.into(), name.into()])
}

const VARIABLE: Table = Table {
    name: "variable",
    key: &["scope", "name"],
    fixed: &["id", "instance"],
    changing: &["deleted", "type", "text", "number", "body"],
};

fn variable(variable: &Variable) -> [Cell<'_>; 9] {
    let (text, number) = match &variable.value {
        Held::Inline(Value::String(text)) => (text.as_str().into(), Cell::Null),
        Held::Inline(value) => (Cell::Null, number(value)),
        Held::Apart { .. } => (Cell::Null, Cell::Null),
    };
    [
        variable.scope.into(),
        (&variable.name).into(),
        variable.id.into(),
        variable.instance.into(),
        variable.deleted.into(),
        variable.value.type_name().into(),
        text,
        number,
        encode(variable),
    ]
}

/// The number by which a value is compared, if it has one.
pub(crate) fn number(value: &Value) -> Cell<'static> {
    match *value {
        Value::Boolean(flag) => flag.into(),
        Value::Double(number) => Cell::Real(number),
        Value::Date(time) => time.into(),
        _ => value.as_whole().into(),
    }
}

const INCIDENT: Table = Table {
    name: "incident",
    key: &["id"],
    fixed: &["instance", "token", "element", "kind", "message", "opened", "cause", "root_cause"],
    changing: &["closed", "body"],
};

fn incident(incident: &Incident) -> [Cell<'_>; 11] {
    [
        incident.id.into(),
        incident.instance.into(),
        incident.token.into(),
        (&incident.element).into(),
        incident.kind.name().into(),
        incident.message.as_deref().into(),
        incident.opened.into(),
        incident.cause.into(),
        incident.root_cause.into(),
        incident.closed.into(),
        encode(incident),
    ]
}
