CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    part SMALLINT NOT NULL,
    body BYTEA NOT NULL,
    transaction_id BIGINT NOT NULL DEFAULT 0
);
-- Empty in SQLite, where the order of ids is the order of commits.
CREATE INDEX events_in_order ON events (part, transaction_id, id) WHERE transaction_id > 0;

-- What each PostgreSQL database that has held this data adds to its transaction ids, so that
-- the log goes on in order after a dump is restored elsewhere.
CREATE TABLE log_origins (
    identity TEXT PRIMARY KEY,
    base BIGINT NOT NULL
);

-- Who may make ids with each worker number, and up to which moment.
CREATE TABLE worker_leases (
    number SMALLINT PRIMARY KEY,
    holder BIGINT NOT NULL,
    reserved_until BIGINT NOT NULL
);

-- How far each consumer has read each partition.
CREATE TABLE offsets (
    consumer TEXT NOT NULL,
    part SMALLINT NOT NULL,
    transaction_id BIGINT NOT NULL,
    event_id BIGINT NOT NULL,
    PRIMARY KEY (consumer, part)
) WITHOUT ROWID;

CREATE TABLE failed_events (
    consumer TEXT NOT NULL,
    event_id BIGINT NOT NULL,
    body BYTEA NOT NULL,
    error TEXT NOT NULL,
    PRIMARY KEY (consumer, event_id)
);

-- A count is the sum of its slots. Where writers run side by side, each takes a slot of its own.
CREATE TABLE counts (
    subject_id BIGINT NOT NULL,
    counter SMALLINT NOT NULL,
    slot SMALLINT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (subject_id, counter, slot)
) WITHOUT ROWID;
