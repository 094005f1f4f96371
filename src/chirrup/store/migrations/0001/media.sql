-- A row is written before its files and deleted after them, so no crash leaves a file unknown.
CREATE TABLE media (
    id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    folder TEXT NOT NULL,
    stage SMALLINT NOT NULL,
    rendition TEXT NOT NULL,
    expires_at BIGINT,
    holder_id BIGINT,
    description TEXT NOT NULL,
    focus TEXT,
    source TEXT,
    attempts SMALLINT NOT NULL,
    problem TEXT
);
CREATE INDEX media_by_account ON media (account_id, expires_at);
CREATE INDEX media_by_holder ON media (holder_id) WHERE holder_id IS NOT NULL;
CREATE INDEX media_expiring ON media (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX media_with_source ON media (id) WHERE source IS NOT NULL;

-- One fetch of a link. `card` is NULL if it gave nothing to show.
CREATE TABLE cards (
    id BIGINT PRIMARY KEY,
    digest TEXT NOT NULL,
    card TEXT
);
CREATE INDEX cards_by_link ON cards (digest, id);

-- The link that a post previews. `card_id` is NULL until it has been fetched.
CREATE TABLE post_links (
    post_id BIGINT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    url TEXT NOT NULL,
    card_id BIGINT
);
CREATE INDEX post_links_by_card ON post_links (card_id, post_id);
