CREATE TABLE filters (
    account_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    title TEXT NOT NULL,
    context TEXT,
    action TEXT NOT NULL,
    expires_at BIGINT,
    keywords TEXT,
    posts TEXT,
    PRIMARY KEY (account_id, id)
);
