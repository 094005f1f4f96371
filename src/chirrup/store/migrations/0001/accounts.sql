CREATE TABLE accounts (
    id BIGINT PRIMARY KEY,
    username TEXT NOT NULL,
    standing SMALLINT NOT NULL,
    role SMALLINT NOT NULL,
    display_name TEXT NOT NULL,
    note TEXT NOT NULL,
    fields TEXT,
    mentions TEXT,
    avatar TEXT,
    header TEXT,
    locked BOOLEAN NOT NULL,
    bot BOOLEAN NOT NULL,
    discoverable BOOLEAN NOT NULL,
    indexable BOOLEAN NOT NULL,
    hide_collections BOOLEAN NOT NULL,
    default_visibility SMALLINT NOT NULL,
    default_sensitive BOOLEAN NOT NULL,
    default_language TEXT,
    default_quote_policy SMALLINT NOT NULL
);
CREATE UNIQUE INDEX accounts_by_name ON accounts (lower(username));
CREATE INDEX staff ON accounts (role) WHERE role > 0;
CREATE INDEX pending_accounts ON accounts (id) WHERE standing = 1;

-- Apart from `accounts`, so that no cache ever holds them.
CREATE TABLE credentials (
    account_id BIGINT PRIMARY KEY,
    email TEXT UNIQUE,
    password_hash TEXT,
    sign_up_reason TEXT
);
