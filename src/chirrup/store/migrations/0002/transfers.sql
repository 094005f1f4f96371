-- Imports and exports that members asked for. A row is written before its file and deleted after.
CREATE TABLE transfers (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    state SMALLINT NOT NULL,
    folder TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    size BIGINT NOT NULL,
    table_name TEXT,
    choices TEXT,
    attempts SMALLINT NOT NULL,
    progress TEXT,
    summary TEXT,
    problem TEXT
);
CREATE INDEX transfers_by_account ON transfers (account_id, id);
CREATE INDEX transfers_waiting ON transfers (kind, id) WHERE state IN (1, 2);
CREATE INDEX transfers_expiring ON transfers (expires_at);

-- Which post of an archive became which here: `key` is a hash of its old id.
-- A row outlives its post, so that importing again does not bring back a deleted one.
CREATE TABLE archived_posts (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    key BIGINT NOT NULL,
    PRIMARY KEY (account_id, post_id)
) WITHOUT ROWID;
