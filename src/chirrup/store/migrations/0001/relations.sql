-- Follows, follow requests, blocks, mutes and endorsements: `kind` is a `Tie`.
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
CREATE INDEX relations_notifying ON relations (target_id, account_id) WHERE kind = 1 AND notify;
CREATE INDEX relations_expiring ON relations (expires_at) WHERE expires_at IS NOT NULL;
