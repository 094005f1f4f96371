CREATE TABLE announcements (
    id BIGINT PRIMARY KEY,
    text TEXT NOT NULL,
    mentions TEXT,
    ends_at BIGINT
);

CREATE TABLE announcement_dismissals (
    account_id BIGINT NOT NULL,
    announcement_id BIGINT NOT NULL,
    PRIMARY KEY (account_id, announcement_id)
) WITHOUT ROWID;
CREATE INDEX dismissals_by_announcement ON announcement_dismissals (announcement_id);

-- `name` is a Unicode emoji or a custom one's shortcode.
CREATE TABLE announcement_reactions (
    account_id BIGINT NOT NULL,
    announcement_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    id BIGINT NOT NULL,
    PRIMARY KEY (account_id, announcement_id, name)
) WITHOUT ROWID;
CREATE INDEX reactions_by_announcement ON announcement_reactions (announcement_id, name, id);
