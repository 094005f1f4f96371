-- Follows, follow requests, blocks, mutes, endorsements and dismissed suggestions: `kind` is a `Tie`.
CREATE TABLE relations (
    account_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    target_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    hide_boosts BOOLEAN NOT NULL DEFAULT FALSE,
    notify BOOLEAN NOT NULL DEFAULT FALSE,
    languages TEXT,
    expires_at BIGINT,
    PRIMARY KEY (account_id, kind, target_id)
) WITHOUT ROWID;
CREATE INDEX relations_by_target ON relations (target_id, kind, id, account_id);
-- It covers its query: without statistics, SQLite would otherwise walk every follower.
CREATE INDEX relations_notifying ON relations (target_id, kind, notify, id, account_id, languages)
    WHERE notify;
CREATE INDEX relations_expiring ON relations (expires_at) WHERE expires_at IS NOT NULL;

-- What an account has written down about another, for itself alone.
CREATE TABLE private_notes (
    account_id BIGINT NOT NULL,
    target_id BIGINT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (account_id, target_id)
);
CREATE INDEX private_notes_by_target ON private_notes (target_id);
