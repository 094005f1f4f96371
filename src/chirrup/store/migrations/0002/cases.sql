ALTER TABLE posts ADD COLUMN ruling TEXT;

-- One row for each post or profile that was ever in question. `post_id` is 0 for a profile.
CREATE TABLE cases (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    outcome SMALLINT NOT NULL,
    severity DOUBLE PRECISION NOT NULL,
    reach BIGINT NOT NULL,
    priority DOUBLE PRECISION NOT NULL,
    opened_at BIGINT NOT NULL,
    decided_at BIGINT NOT NULL,
    decided_by BIGINT NOT NULL,
    judged TEXT NOT NULL,
    strike_id BIGINT NOT NULL,
    was_held BOOLEAN NOT NULL
);
CREATE UNIQUE INDEX cases_by_subject ON cases (account_id, post_id);
CREATE INDEX open_cases ON cases (priority DESC, id) WHERE outcome = 0;
CREATE INDEX removed_posts ON cases (decided_at) WHERE outcome = 3;
CREATE INDEX decided_cases ON cases (decided_at) WHERE outcome > 0;

CREATE TABLE flags (
    account_id BIGINT NOT NULL,
    case_id BIGINT NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    severity DOUBLE PRECISION NOT NULL,
    excerpt TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    report_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, case_id, source)
);

CREATE TABLE strikes (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    action SMALLINT NOT NULL,
    text TEXT NOT NULL,
    post_id BIGINT NOT NULL,
    staff_id BIGINT NOT NULL,
    undone_at BIGINT,
    appeal SMALLINT NOT NULL,
    appeal_text TEXT NOT NULL,
    appealed_at BIGINT
);
CREATE INDEX strikes_by_account ON strikes (account_id, id);
CREATE INDEX appeals ON strikes (appeal, id) WHERE appeal > 0;

-- It outlives the accounts that it names, and holds nothing that they wrote.
CREATE TABLE audit_log (
    id BIGINT PRIMARY KEY,
    staff_id BIGINT NOT NULL,
    action TEXT NOT NULL,
    target_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_log_by_staff ON audit_log (staff_id, id);
CREATE INDEX audit_log_by_target ON audit_log (target_id, id);

-- Files on their way to a new address, because their post was withheld.
CREATE TABLE media_moves (
    id BIGINT PRIMARY KEY,
    media_id BIGINT NOT NULL,
    old_folder TEXT NOT NULL,
    new_folder TEXT NOT NULL
);

-- Suspended accounts whose posts below this id may still have files at their old addresses.
CREATE TABLE exposed_accounts (
    account_id BIGINT PRIMARY KEY,
    below_id BIGINT NOT NULL
);
