-- Every worker runs this when it starts, so it must leave an existing shop as it is.
-- Rows are keyed by process instance: that is how a task delivered twice takes effect once.
BEGIN IMMEDIATE;

CREATE TABLE IF NOT EXISTS stock (
    title       TEXT PRIMARY KEY COLLATE NOCASE,
    author      TEXT NOT NULL,
    price_cents INTEGER NOT NULL CHECK (price_cents >= 0),
    copies      INTEGER NOT NULL CHECK (copies >= 0)
);

-- An order is for one copy. Refusals are kept too, so that a repeated task gets the same answer.
CREATE TABLE IF NOT EXISTS orders (
    instance_id TEXT PRIMARY KEY,
    title       TEXT NOT NULL REFERENCES stock,
    price_cents INTEGER NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('refused', 'confirmed', 'shipped'))
);

CREATE TABLE IF NOT EXISTS delivery_notes (
    number      INTEGER PRIMARY KEY,
    instance_id TEXT NOT NULL UNIQUE REFERENCES orders,
    address     TEXT NOT NULL
);

-- The ledger of the pretend payment gateway.
CREATE TABLE IF NOT EXISTS card_attempts (
    id           INTEGER PRIMARY KEY,
    instance_id  TEXT NOT NULL REFERENCES orders,
    amount_cents INTEGER NOT NULL,
    outcome      TEXT NOT NULL CHECK (outcome IN ('busy', 'declined', 'charged'))
);
CREATE INDEX IF NOT EXISTS card_attempts_by_instance ON card_attempts (instance_id);

INSERT OR IGNORE INTO stock (title, author, price_cents, copies) VALUES
    ('Pride and Prejudice', 'Jane Austen',      899, 100),
    ('红楼梦',              '曹雪芹',          2450,  20),
    ('Frankenstein',        'Mary Shelley',     750,   1),
    ('Moby-Dick',           'Herman Melville', 1200,   0);

COMMIT;
