CREATE TABLE second_factors (
    account_id BIGINT PRIMARY KEY,
    secret TEXT NOT NULL,
    is_on BOOLEAN NOT NULL,
    last_step BIGINT NOT NULL
);

CREATE TABLE recovery_codes (
    account_id BIGINT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (account_id, digest)
) WITHOUT ROWID;

CREATE TABLE passes (
    digest TEXT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    purpose SMALLINT NOT NULL,
    expires_at BIGINT NOT NULL,
    email TEXT
) WITHOUT ROWID;
CREATE INDEX passes_by_account ON passes (account_id, purpose, expires_at);
CREATE INDEX passes_by_expiry ON passes (expires_at);

-- Not unique: until it is confirmed, an address is only a claim, and keeps nobody else from it.
CREATE TABLE unconfirmed_emails (
    account_id BIGINT PRIMARY KEY,
    email TEXT NOT NULL,
    next_standing SMALLINT NOT NULL
);

CREATE TABLE outbox (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    recipient TEXT NOT NULL,
    purpose SMALLINT,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    due_at BIGINT NOT NULL
);
CREATE INDEX outbox_by_time ON outbox (due_at);
CREATE INDEX outbox_by_account ON outbox (account_id);

-- Where a web login came from, so that its owner can tell it from the others.
CREATE TABLE logins (
    account_id BIGINT NOT NULL,
    token_id BIGINT NOT NULL,
    browser TEXT NOT NULL,
    address TEXT NOT NULL,
    PRIMARY KEY (account_id, token_id)
) WITHOUT ROWID;
