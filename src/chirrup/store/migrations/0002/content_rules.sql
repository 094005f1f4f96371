CREATE TABLE content_rules (
    id BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    action TEXT NOT NULL,
    notice TEXT NOT NULL,
    enabled BOOLEAN NOT NULL,
    direct_messages BOOLEAN NOT NULL,
    key TEXT NOT NULL
);

-- One row, which every change to the rules renews, so that each process knows to read them again.
CREATE TABLE content_rules_edition (
    id SMALLINT PRIMARY KEY,
    edition BIGINT NOT NULL
);

-- The last hour's posts that could be part of a flood, each under a few hashes of its words.
CREATE TABLE flood_sightings (
    key BIGINT NOT NULL,
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    aim_id BIGINT NOT NULL,
    sketch BYTEA NOT NULL,
    is_flagged BOOLEAN NOT NULL,
    PRIMARY KEY (key, account_id)
) WITHOUT ROWID;

-- How often an account has shown a spam signal, in the day from `since`.
CREATE TABLE signal_tallies (
    account_id BIGINT NOT NULL,
    signal TEXT NOT NULL,
    since BIGINT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (account_id, signal)
) WITHOUT ROWID;
