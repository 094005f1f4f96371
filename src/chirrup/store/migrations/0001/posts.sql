CREATE TABLE posts (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    visibility SMALLINT NOT NULL,
    text TEXT NOT NULL,
    warning TEXT NOT NULL,
    sensitive BOOLEAN NOT NULL,
    language TEXT,
    mentions TEXT,
    boost_of_id BIGINT,
    reply_to_id BIGINT,
    reply_to_account_id BIGINT,
    thread_id BIGINT,
    quote_of_id BIGINT,
    quote_of_account_id BIGINT,
    quote_revoked BOOLEAN NOT NULL,
    reply_policy SMALLINT NOT NULL,
    quote_policy SMALLINT NOT NULL,
    poll TEXT,
    media_ids TEXT,
    app_id BIGINT,
    edited_at BIGINT,
    attachments TEXT,
    card TEXT
);
CREATE INDEX posts_by_author ON posts (account_id, id);
CREATE INDEX posts_with_media ON posts (id) WHERE media_ids IS NOT NULL;
CREATE INDEX posts_with_media_by_author ON posts (account_id, id) WHERE media_ids IS NOT NULL;
CREATE INDEX posts_by_quoted ON posts (quote_of_id, id) WHERE quote_of_id IS NOT NULL;

CREATE TABLE post_tags (
    tag TEXT NOT NULL,
    post_id BIGINT NOT NULL,
    account_id BIGINT NOT NULL,
    is_public BOOLEAN NOT NULL,
    has_media BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (tag, post_id)
) WITHOUT ROWID;
CREATE INDEX post_tags_with_media ON post_tags (tag, post_id, is_public, has_media) WHERE has_media;

-- The shape of threads. A row outlives its post, so a thread holds together across a deletion.
CREATE TABLE replies (
    post_id BIGINT PRIMARY KEY,
    parent_id BIGINT NOT NULL
);
CREATE INDEX replies_by_parent ON replies (parent_id, post_id);

-- Likes, boosts, bookmarks, pins and thread mutes: `kind` is a `Mark`.
-- A boost's `id` is that of its row in `posts`.
CREATE TABLE marks (
    account_id BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    id BIGINT NOT NULL,
    PRIMARY KEY (account_id, post_id, kind)
) WITHOUT ROWID;
CREATE INDEX marks_by_post ON marks (post_id, kind, id);
CREATE INDEX marks_by_account ON marks (account_id, kind, id);

CREATE TABLE idempotency_keys (
    account_id BIGINT NOT NULL,
    digest TEXT NOT NULL,
    result_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, digest)
) WITHOUT ROWID;

-- What a post said before each edit.
CREATE TABLE revisions (
    post_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    account_id BIGINT NOT NULL,
    written_at BIGINT NOT NULL,
    text TEXT NOT NULL,
    warning TEXT NOT NULL,
    sensitive BOOLEAN NOT NULL,
    mentions TEXT,
    poll TEXT,
    attachments TEXT,
    PRIMARY KEY (post_id, number)
);

CREATE TABLE scheduled_posts (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    draft TEXT NOT NULL,
    problem TEXT
);
CREATE INDEX scheduled_posts_by_account ON scheduled_posts (account_id, id);
CREATE INDEX scheduled_posts_due ON scheduled_posts (due_at) WHERE problem IS NULL;
