-- Ids are 16 bytes, times are milliseconds since 1970, and `body` is the whole record.
-- A record that has ended stays as its history, so each index on running work is partial.

CREATE TABLE batch (last INTEGER NOT NULL);
INSERT INTO batch VALUES (0);

CREATE TABLE deployment (
    id BLOB PRIMARY KEY, name TEXT, source TEXT, deployed INTEGER NOT NULL, body BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE resource (
    id BLOB PRIMARY KEY, deployment BLOB NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL,
    UNIQUE (deployment, name)
);

CREATE TABLE definition (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT NOT NULL, version INTEGER NOT NULL,
    name TEXT, category TEXT, version_tag TEXT, startable INTEGER NOT NULL,
    deployment BLOB NOT NULL, deployed INTEGER NOT NULL, resource TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (key, version)
);

CREATE TABLE element (
    definition INTEGER, id TEXT, name TEXT, type TEXT NOT NULL, PRIMARY KEY (definition, id)
) WITHOUT ROWID;

CREATE TABLE instance (
    id BLOB PRIMARY KEY, root_end BLOB NOT NULL, caller BLOB, business_key TEXT, started INTEGER NOT NULL,
    definition INTEGER NOT NULL, ended INTEGER, outcome TEXT, suspended INTEGER NOT NULL, body BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX instance_running ON instance (id, definition, ended) WHERE ended IS NULL;
CREATE INDEX instance_by_business_key ON instance (business_key) WHERE business_key IS NOT NULL;

CREATE TABLE token (
    id BLOB PRIMARY KEY, instance BLOB NOT NULL, scope BLOB NOT NULL, definition INTEGER NOT NULL,
    element TEXT NOT NULL, flow TEXT, kind TEXT NOT NULL, topic TEXT, priority INTEGER, started INTEGER NOT NULL,
    ended INTEGER, outcome TEXT, suspended INTEGER NOT NULL, offered INTEGER NOT NULL, wakes INTEGER,
    due INTEGER, holder TEXT, retries INTEGER, error TEXT, body BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX token_live ON token (kind, scope, flow) WHERE ended IS NULL;
CREATE INDEX token_offered ON token (topic, priority DESC, started, id, definition, offered) WHERE offered = 1;
CREATE INDEX token_wakes ON token (wakes) WHERE wakes IS NOT NULL;

CREATE TABLE user_task (
    id BLOB PRIMARY KEY, ended INTEGER, name TEXT NOT NULL, lower_case_name TEXT NOT NULL, lower_case_description TEXT,
    assignee TEXT, owner TEXT, delegation TEXT, priority INTEGER NOT NULL, due INTEGER, follow_up INTEGER, updated INTEGER
) WITHOUT ROWID;
CREATE INDEX user_task_open ON user_task (id, ended) WHERE ended IS NULL;
CREATE INDEX user_task_by_assignee ON user_task (assignee) WHERE ended IS NULL;

CREATE TABLE candidate (task BLOB, is_group INTEGER, name TEXT, PRIMARY KEY (task, is_group, name)) WITHOUT ROWID;

CREATE TABLE variable (
    scope BLOB, name TEXT, id BLOB NOT NULL, instance BLOB NOT NULL,
    deleted INTEGER NOT NULL, type TEXT NOT NULL, text TEXT, number NUMERIC, body BLOB NOT NULL,
    PRIMARY KEY (scope, name)
) WITHOUT ROWID;

CREATE TABLE large_value (id BLOB PRIMARY KEY, body BLOB NOT NULL);

CREATE TABLE incident (
    id BLOB PRIMARY KEY, instance BLOB NOT NULL, token BLOB NOT NULL, element TEXT NOT NULL, kind TEXT NOT NULL,
    message TEXT, opened INTEGER NOT NULL, cause BLOB NOT NULL, root_cause BLOB NOT NULL,
    closed INTEGER, body BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX incident_open ON incident (id, closed) WHERE closed IS NULL;

CREATE TABLE audit (root BLOB, batch INTEGER, body BLOB NOT NULL, PRIMARY KEY (root, batch)) WITHOUT ROWID;

-- Left to itself, the planner takes a topic to have ten tasks, and scans its backlog instead of using a better key.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES ('token', 'token_offered', '100000 10000 10000 10 1 1 1');
