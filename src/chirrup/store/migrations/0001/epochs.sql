-- A cluster's cache epochs. A copy of the database has another identity, and so starts its own.
CREATE TABLE cache_epochs (
    identity TEXT PRIMARY KEY,
    epochs TEXT NOT NULL
);
