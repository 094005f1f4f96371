-- A direct post has a row for its author and for each recipient.
CREATE TABLE direct_posts (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    conversation_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, post_id)
) WITHOUT ROWID;
CREATE INDEX direct_posts_by_conversation ON direct_posts (account_id, conversation_id, post_id);

-- It is unread while `last_post_id` is above `read_id`.
CREATE TABLE conversations (
    account_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    last_post_id BIGINT NOT NULL,
    read_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, id)
) WITHOUT ROWID;
CREATE INDEX conversations_by_last_post ON conversations (account_id, last_post_id);
