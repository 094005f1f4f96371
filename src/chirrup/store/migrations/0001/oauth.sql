CREATE TABLE apps (
    id BIGINT PRIMARY KEY,
    client_id TEXT NOT NULL UNIQUE,
    secret_digest TEXT NOT NULL,
    name TEXT NOT NULL,
    website TEXT,
    redirect_uris TEXT NOT NULL,
    scopes TEXT NOT NULL
);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    id BIGINT NOT NULL,
    account_id BIGINT,
    app_id BIGINT,
    scopes TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX tokens_by_account ON tokens (account_id);

CREATE TABLE grants (
    digest TEXT PRIMARY KEY,
    id BIGINT NOT NULL,
    account_id BIGINT NOT NULL,
    app_id BIGINT NOT NULL,
    scopes TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    challenge TEXT
) WITHOUT ROWID;
