-- Every like adds a row, so the key is the only index that most rows enter.
-- `kind` is a `Kind`, `state` a `State`, and `post_id` 0 where there is no post.
CREATE TABLE notifications (
    account_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    actor_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    state SMALLINT NOT NULL,
    PRIMARY KEY (account_id, id)
) WITHOUT ROWID;
CREATE INDEX notifications_filtered ON notifications (account_id, actor_id, id) WHERE state = 1;

-- Likes, boosts and follows taken back within the last day: doing one again does not ring.
CREATE TABLE undone (
    account_id BIGINT NOT NULL,
    subject_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    event_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, subject_id, kind)
) WITHOUT ROWID;

-- Groups too large to ring for each member, with their size when they last rang.
CREATE TABLE crowds (
    account_id BIGINT NOT NULL,
    subject_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (account_id, subject_id, kind)
) WITHOUT ROWID;

-- Each column is a `Verdict`. An account without a row has the defaults.
CREATE TABLE notification_policies (
    account_id BIGINT PRIMARY KEY,
    for_not_following SMALLINT NOT NULL,
    for_not_followers SMALLINT NOT NULL,
    for_new_accounts SMALLINT NOT NULL,
    for_private_mentions SMALLINT NOT NULL,
    for_limited_accounts SMALLINT NOT NULL
);

-- Senders whose request was accepted: the policy no longer applies to them.
CREATE TABLE accepted_senders (
    account_id BIGINT NOT NULL,
    actor_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, actor_id)
) WITHOUT ROWID;

CREATE TABLE markers (
    account_id BIGINT NOT NULL,
    timeline TEXT NOT NULL,
    last_read_id BIGINT NOT NULL,
    version INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (account_id, timeline)
) WITHOUT ROWID;
