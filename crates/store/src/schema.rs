//! What queries can list, filter and sort by.
//!
//! A record that lies in an instance is joined to it, so the columns of [`instance`] serve all those subjects.
//! The join repeats that the record's key lies within its root, which lets the instance lead to it without an index.

use std::marker::PhantomData;

use ontide_engine::{DefinitionInfo, Incident, Instance, Token, Variable};

use crate::{Claim, Column, Deployment, Relation, Subject};

const fn subject<T>(
    from: &'static str,
    body: &'static str,
    always: &'static str,
    tie_break: &'static str,
) -> Subject<T> {
    Subject { from, body, always, tie_break, claim: Claim::Nothing, record: PhantomData }
}

const TOKENS: &str = "token t LEFT JOIN instance i ON i.id = t.instance AND t.id BETWEEN i.id AND i.root_end";
const LIVE: &str = "token t LEFT JOIN instance i ON i.id = t.instance AND t.scope BETWEEN i.id AND i.root_end";
const TASKS: &str = "user_task u JOIN token t ON t.id = u.id \
                     LEFT JOIN instance i ON i.id = t.instance AND u.id BETWEEN i.id AND i.root_end";
const VARIABLES: &str = "variable v LEFT JOIN instance i ON i.id = v.instance AND v.scope BETWEEN i.id AND i.root_end";
const INCIDENTS: &str = "incident n LEFT JOIN instance i ON i.id = n.instance AND n.id BETWEEN i.id AND i.root_end";
const LIVE_ORDER: &str = "t.kind, t.scope, t.flow, t.id";
/// The index of live tokens begins with their kind, so a search for any of them names every kind.
pub(crate) const IS_LIVE: &str = "t.ended IS NULL AND t.kind IN ('activity', 'worker', 'person', 'join', 'loop', 'timer', 'boundary', 'continuation')";

pub const DEPLOYMENTS: Subject<Deployment> = subject("deployment p", "p.body", "TRUE", "p.id");
pub const DEFINITIONS: Subject<DefinitionInfo> = subject("definition d", "d.body", "TRUE", "d.number");
pub const RUNNING_INSTANCES: Subject<Instance> = subject("instance i", "i.body", "i.ended IS NULL", "i.id");
pub const ALL_INSTANCES: Subject<Instance> = subject("instance i", "i.body", "TRUE", "i.id");
pub const LIVE_TOKENS: Subject<Token> = subject(LIVE, "t.body", IS_LIVE, LIVE_ORDER);
pub const OFFERED_TASKS: Subject<Token> =
    Subject { claim: Claim::FreeTokens, ..subject(TOKENS, "t.body", "t.offered = 1", "t.id") };
pub const EXTERNAL_TASKS: Subject<Token> = subject(LIVE, "t.body", "t.ended IS NULL AND t.kind = 'worker'", LIVE_ORDER);
pub const JOBS: Subject<Token> =
    subject(LIVE, "t.body", "t.ended IS NULL AND t.kind IN ('timer', 'boundary', 'continuation')", LIVE_ORDER);
pub const ALL_ACTIVITIES: Subject<Token> =
    subject(TOKENS, "t.body", "t.kind IN ('activity', 'worker', 'person', 'timer')", "t.id");
pub const OPEN_USER_TASKS: Subject<Token> = subject(TASKS, "t.body", "u.ended IS NULL", "u.id");
pub const ALL_USER_TASKS: Subject<Token> = subject(TASKS, "t.body", "TRUE", "u.id");
pub const LIVE_VARIABLES: Subject<Variable> = subject(
    VARIABLES,
    "v.body",
    "v.deleted = 0 AND i.ended IS NULL AND i.id IS NOT NULL \
     AND (v.scope = v.instance OR EXISTS (SELECT 1 FROM token s WHERE s.id = v.scope AND s.ended IS NULL))",
    "i.id, v.scope, v.name",
);
pub const ALL_VARIABLES: Subject<Variable> = subject(VARIABLES, "v.body", "TRUE", "v.scope, v.name");
pub const OPEN_INCIDENTS: Subject<Incident> = subject(INCIDENTS, "n.body", "n.closed IS NULL", "n.id");

pub mod deployment {
    use super::Column;

    pub const ID: Column = Column("p.id");
    pub const NAME: Column = Column("p.name");
    pub const SOURCE: Column = Column("p.source");
    pub const DEPLOYED: Column = Column("p.deployed");
}

pub mod definition {
    use super::Column;

    pub const ID: Column = Column("d.id");
    pub const KEY: Column = Column("d.key");
    pub const VERSION: Column = Column("d.version");
    pub const NAME: Column = Column("d.name");
    pub const CATEGORY: Column = Column("d.category");
    pub const VERSION_TAG: Column = Column("d.version_tag");
    pub const DEPLOYMENT: Column = Column("d.deployment");
    pub const DEPLOYED: Column = Column("d.deployed");
    pub const RESOURCE: Column = Column("d.resource");
    pub const IS_STARTABLE: Column = Column("d.startable = 1");
    pub const IS_LATEST: Column = Column("d.version = (SELECT MAX(o.version) FROM definition o WHERE o.key = d.key)");
}

pub mod instance {
    use super::{Column, Relation};

    pub const ID: Column = Column("i.id");
    pub const CALLER: Column = Column("i.caller");
    pub const BUSINESS_KEY: Column = Column("i.business_key");
    pub const STARTED: Column = Column("i.started");
    pub const ENDED: Column = Column("i.ended");
    pub const DURATION: Column = Column("i.ended - i.started");
    pub const IS_SUSPENDED: Column = Column("i.suspended = 1 AND i.ended IS NULL");
    pub const IS_ACTIVE: Column = Column("i.suspended = 0 AND i.ended IS NULL");
    pub const IS_COMPLETED: Column = Column("i.outcome = 'completed'");
    pub const IS_INTERRUPTED: Column = Column("i.outcome = 'interrupted'");
    pub const IS_CANCELED: Column = Column("i.outcome = 'canceled'");

    // For sorting. To filter, `DEFINITION` is faster.
    pub const DEFINITION_ID: Column = Column("(SELECT d.id FROM definition d WHERE d.number = i.definition)");
    pub const DEFINITION_KEY: Column = Column("(SELECT d.key FROM definition d WHERE d.number = i.definition)");
    pub const DEFINITION_NAME: Column = Column("(SELECT d.name FROM definition d WHERE d.number = i.definition)");
    pub const DEFINITION_VERSION: Column = Column("(SELECT d.version FROM definition d WHERE d.number = i.definition)");

    pub const DEFINITION: Relation = Relation("i.definition IN (SELECT d.number FROM definition d WHERE ");
    /// In any scope but that of a user task, as in Camunda.
    pub const VARIABLE: Relation = Relation(
        "EXISTS (SELECT 1 FROM variable v WHERE v.scope BETWEEN i.id AND i.root_end AND v.instance = i.id \
         AND v.deleted = 0 AND (v.scope = i.id OR EXISTS (SELECT 1 FROM token s WHERE s.id = v.scope \
         AND s.kind <> 'person' AND (s.ended IS NULL OR i.ended IS NOT NULL))) AND ",
    );
    pub const INCIDENT: Relation = Relation("i.id IN (SELECT n.instance FROM incident n WHERE ");
    pub const ACTIVITY: Relation = Relation(
        "EXISTS (SELECT 1 FROM token t WHERE t.id BETWEEN i.id AND i.root_end AND t.instance = i.id \
         AND t.kind <> 'boundary' AND ",
    );
    /// Use `CALLED_ID` within it.
    pub const CALLED: Relation = Relation("i.id IN (SELECT c.caller FROM instance c WHERE ");
    pub const CALLED_ID: Column = Column("c.id");
    pub const IS_LEAF: Column = Column(
        "NOT EXISTS (SELECT 1 FROM instance c WHERE c.id BETWEEN i.id AND i.root_end AND c.caller = i.id AND c.ended IS NULL)",
    );
}

pub mod token {
    use super::{Column, Relation};

    pub const ID: Column = Column("t.id");
    pub const SCOPE: Column = Column("t.scope");
    pub const ELEMENT: Column = Column("t.element");
    pub const ELEMENT_NAME: Column =
        Column("(SELECT e.name FROM element e WHERE e.definition = t.definition AND e.id = t.element)");
    pub const ELEMENT_TYPE: Column =
        Column("(SELECT e.type FROM element e WHERE e.definition = t.definition AND e.id = t.element)");
    pub const STARTED: Column = Column("t.started");
    pub const ENDED: Column = Column("t.ended");
    pub const DURATION: Column = Column("t.ended - t.started");
    pub const TOPIC: Column = Column("t.topic");
    pub const PRIORITY: Column = Column("t.priority");
    /// When a job is due, or a lock ends.
    pub const DUE: Column = Column("t.due");
    /// The worker, or the assignee.
    pub const HOLDER: Column = Column("t.holder");
    pub const RETRIES: Column = Column("t.retries");
    pub const ERROR: Column = Column("t.error");
    pub const IS_SUSPENDED: Column = Column("t.suspended = 1");
    pub const IS_CANCELED: Column = Column("t.outcome <> 'completed'");
    pub const IS_USER_TASK: Column = Column("t.kind = 'person'");
    pub const IS_TIMER: Column = Column("t.kind IN ('timer', 'boundary')");
    pub const HAS_RETRIES: Column = Column("COALESCE(t.retries, 1) > 0");

    /// Starts from the instances, which pays when an index finds only a few of them.
    pub const INSTANCE: Relation = Relation(
        "t.id IN (SELECT x.id FROM instance i CROSS JOIN token x \
         WHERE x.id BETWEEN i.id AND i.root_end AND x.instance = i.id AND i.ended IS NULL AND ",
    );
    pub const DEFINITION: Relation = Relation("t.definition IN (SELECT d.number FROM definition d WHERE ");
    pub const VARIABLE: Relation =
        Relation("EXISTS (SELECT 1 FROM variable v WHERE v.scope = t.id AND v.deleted = 0 AND ");
}

pub mod user_task {
    use super::{Column, Relation};

    pub const NAME: Column = Column("u.name");
    pub const LOWER_CASE_NAME: Column = Column("u.lower_case_name");

    pub const LOWER_CASE_DESCRIPTION: Column = Column("u.lower_case_description");
    pub const ASSIGNEE: Column = Column("u.assignee");
    pub const OWNER: Column = Column("u.owner");
    pub const PRIORITY: Column = Column("u.priority");
    pub const DUE: Column = Column("u.due");
    pub const FOLLOW_UP: Column = Column("u.follow_up");
    pub const UPDATED: Column = Column("COALESCE(u.updated, t.started)");
    pub const DELEGATION: Column = Column("u.delegation");

    /// Use `CANDIDATE` within these.
    pub const CANDIDATE_USER: Relation =
        Relation("EXISTS (SELECT 1 FROM candidate c WHERE c.task = u.id AND c.is_group = 0 AND ");
    pub const CANDIDATE_GROUP: Relation =
        Relation("EXISTS (SELECT 1 FROM candidate c WHERE c.task = u.id AND c.is_group = 1 AND ");
    pub const CANDIDATE: Column = Column("c.name");
}

pub mod variable {
    use super::Column;

    pub const SCOPE: Column = Column("v.scope");
    pub const NAME: Column = Column("v.name");
    pub const TYPE: Column = Column("v.type");
    pub const LOWER_CASE_TYPE: Column = Column("LOWER(v.type)");
    pub const IS_OF_TASK: Column = Column("EXISTS (SELECT 1 FROM user_task u WHERE u.id = v.scope)");
    pub const IS_DELETED: Column = Column("v.deleted = 1");
    pub(crate) const TEXT: Column = Column("v.text");
    pub(crate) const NUMBER: Column = Column("v.number");
}

pub mod incident {
    use super::Column;

    pub const ID: Column = Column("n.id");
    pub const TOKEN: Column = Column("n.token");
    pub const ELEMENT: Column = Column("n.element");
    pub const KIND: Column = Column("n.kind");
    pub const MESSAGE: Column = Column("n.message");
    pub const OPENED: Column = Column("n.opened");
    pub const CAUSE: Column = Column("n.cause");
    pub const ROOT_CAUSE: Column = Column("n.root_cause");
    pub const IS_ROOT_CAUSE: Column = Column("n.root_cause = n.id");
    pub const CLOSED: Column = Column("n.closed");
}
