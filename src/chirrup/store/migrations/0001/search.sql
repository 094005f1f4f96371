-- The slices of the search index. Each holds the posts from its first id up to the next slice's.
CREATE TABLE search_slices (
    first_id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    languages TEXT NOT NULL,
    gaps INTEGER NOT NULL,
    purge_at BIGINT
);
