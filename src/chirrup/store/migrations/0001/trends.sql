-- Pieces of the sketches, which merge in any order.
CREATE TABLE trend_pieces (
    id BIGINT PRIMARY KEY,
    body BYTEA NOT NULL
);

-- The latest ranking of each `TrendKind`, as JSON.
CREATE TABLE trend_boards (
    kind SMALLINT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE hidden_trends (
    kind SMALLINT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
) WITHOUT ROWID;

-- The links in recent public posts. A link's id is a digest of its address.
CREATE TABLE shared_links (
    post_id BIGINT NOT NULL,
    link_id BIGINT NOT NULL,
    account_id BIGINT NOT NULL,
    PRIMARY KEY (post_id, link_id)
) WITHOUT ROWID;
CREATE INDEX posts_by_link ON shared_links (link_id, post_id, account_id);
