-- Deleted posts that may still have likes, boosts or bookmarks to be removed.
CREATE TABLE sweeps (
    post_id BIGINT PRIMARY KEY,
    due_at BIGINT NOT NULL
);
CREATE INDEX sweeps_due ON sweeps (due_at);
