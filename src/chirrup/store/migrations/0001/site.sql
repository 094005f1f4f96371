CREATE TABLE rules (
    id BIGINT PRIMARY KEY,
    text TEXT NOT NULL,
    hint TEXT NOT NULL
);

-- Every version of the server's description, privacy policy and terms.
CREATE TABLE documents (
    id BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);

-- One row: the latest count of accounts and posts, as JSON.
CREATE TABLE census (
    id BIGINT PRIMARY KEY,
    body TEXT NOT NULL
);
