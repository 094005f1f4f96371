-- A poll is part of its post, and has the post's id. Bit n of `choices` is option n.
CREATE TABLE votes (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    choices INTEGER NOT NULL,
    PRIMARY KEY (account_id, post_id)
) WITHOUT ROWID;
CREATE INDEX votes_by_post ON votes (post_id);

-- Polls whose end has yet to be announced.
CREATE TABLE open_polls (
    post_id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX open_polls_by_expiry ON open_polls (expires_at);
