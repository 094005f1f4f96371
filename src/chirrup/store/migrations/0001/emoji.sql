-- The images are small, and here both deployments and every backup have them.
CREATE TABLE emoji (
    id BIGINT PRIMARY KEY,
    shortcode TEXT NOT NULL UNIQUE,
    category TEXT,
    image BYTEA NOT NULL
);
