-- Which row of a file became which post: `key` is a hash of its id, `digest` of the rest.
-- A row outlives its post, so that importing again does not bring back a deleted one.
CREATE TABLE imported_posts (
    key BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    post_id BIGINT NOT NULL,
    PRIMARY KEY (key, digest)
) WITHOUT ROWID;

-- The backdated ids that have been given out, packed in runs. `space` is an `IdSpace`.
CREATE TABLE backdated_ids (
    space SMALLINT NOT NULL,
    last_slot BIGINT NOT NULL,
    slots BYTEA NOT NULL,
    PRIMARY KEY (space, last_slot)
);
