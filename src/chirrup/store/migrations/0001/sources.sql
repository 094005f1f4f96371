CREATE TABLE lists (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    title TEXT NOT NULL,
    replies_policy TEXT NOT NULL,
    is_exclusive BOOLEAN NOT NULL
);
CREATE INDEX lists_by_account ON lists (account_id, id);

CREATE TABLE list_members (
    account_id BIGINT NOT NULL,
    list_id BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, list_id, member_id)
) WITHOUT ROWID;
CREATE INDEX list_members_by_member ON list_members (member_id, account_id);

-- Followed and featured hashtags: `kind` is a `TagUse`, `tag` the key and `name` the spelling.
CREATE TABLE chosen_tags (
    account_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    tag TEXT NOT NULL,
    name TEXT NOT NULL,
    id BIGINT NOT NULL,
    PRIMARY KEY (account_id, kind, tag)
) WITHOUT ROWID;
CREATE INDEX post_tags_by_account ON post_tags (account_id, tag, post_id, is_public);
