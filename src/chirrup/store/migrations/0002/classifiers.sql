CREATE TABLE classifiers (
    id TEXT PRIMARY KEY,
    choice TEXT,
    network TEXT,
    screener TEXT,
    problem TEXT
);

-- Posts and profiles that each classifier is still to score. `post_id` is 0 for a profile.
CREATE TABLE unscored (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    classifier TEXT NOT NULL,
    lane SMALLINT NOT NULL,
    attempts SMALLINT NOT NULL,
    queued_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, post_id, classifier)
) WITHOUT ROWID;
CREATE INDEX unscored_in_order ON unscored (classifier, lane, attempts, queued_id DESC);
