CREATE TABLE classifiers (
    id TEXT PRIMARY KEY,
    choice TEXT,
    network TEXT,
    screener TEXT,
    problem TEXT
);

-- Posts and profiles that are still to be scored. `post_id` is 0 for a profile.
CREATE TABLE unscored (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    lane SMALLINT NOT NULL,
    attempts SMALLINT NOT NULL,
    queued_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, post_id)
) WITHOUT ROWID;
CREATE INDEX unscored_in_order ON unscored (lane, attempts, queued_id DESC);
