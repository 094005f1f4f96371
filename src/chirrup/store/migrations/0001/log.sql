CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    part SMALLINT NOT NULL,
    body BYTEA NOT NULL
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
