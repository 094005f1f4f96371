-- A bulk import that has written rows of which the caches and the search index have not been told.
-- Its posts' ids lie between these two, which are 0 if it has none.
CREATE TABLE open_imports (
    first_id BIGINT NOT NULL,
    last_id BIGINT NOT NULL,
    PRIMARY KEY (first_id, last_id)
);
