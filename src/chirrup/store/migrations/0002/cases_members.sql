ALTER TABLE accounts ADD COLUMN limited BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE accounts ADD COLUMN sensitized BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE accounts ADD COLUMN disabled BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX limited_accounts ON accounts (id) WHERE limited;
CREATE INDEX sensitized_accounts ON accounts (id) WHERE sensitized;
CREATE INDEX disabled_accounts ON accounts (id) WHERE disabled;
CREATE INDEX suspended_accounts ON accounts (id) WHERE standing = 2;

ALTER TABLE credentials ADD COLUMN invited_by BIGINT;
CREATE INDEX invited_accounts ON credentials (invited_by, account_id) WHERE invited_by IS NOT NULL;

-- `account_id` is the account reported.
CREATE TABLE reports (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    reporter_id BIGINT NOT NULL,
    category TEXT NOT NULL,
    comment TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    post_ids TEXT,
    rule_ids TEXT,
    assigned_to BIGINT,
    resolved_at BIGINT,
    resolved_by BIGINT
);
CREATE INDEX reports_by_account ON reports (account_id, id);
CREATE INDEX reports_by_reporter ON reports (reporter_id, id);
CREATE INDEX open_reports ON reports (id) WHERE resolved_at IS NULL;

CREATE TABLE invitations (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    code TEXT NOT NULL UNIQUE,
    note TEXT NOT NULL,
    most_uses INTEGER,
    expires_at BIGINT,
    uses INTEGER NOT NULL
);
CREATE INDEX invitations_by_account ON invitations (account_id, id);

-- E-mail domains, e-mail addresses and networks that may not sign up freely.
CREATE TABLE sign_up_blocks (
    id BIGINT PRIMARY KEY,
    kind SMALLINT NOT NULL,
    value TEXT NOT NULL,
    only_asks_approval BOOLEAN NOT NULL,
    comment TEXT NOT NULL,
    expires_at BIGINT
);
CREATE UNIQUE INDEX sign_up_blocks_by_value ON sign_up_blocks (kind, value);
