-- Deleted accounts whose rows are still being removed.
CREATE TABLE erasures (
    account_id BIGINT PRIMARY KEY,
    deleted_at BIGINT NOT NULL
);
