CREATE TABLE feed_weights (
    account_id BIGINT PRIMARY KEY,
    weights TEXT NOT NULL
);

-- The followed accounts of which a reader has asked for 'more' or 'less'.
CREATE TABLE feed_nudges (
    account_id BIGINT NOT NULL,
    target_id BIGINT NOT NULL,
    nudge TEXT NOT NULL,
    PRIMARY KEY (account_id, target_id)
) WITHOUT ROWID;

-- Each reader's last few rankings, so that any process can go on with one.
CREATE TABLE scrolls (
    account_id BIGINT NOT NULL,
    began BIGINT NOT NULL,
    feed TEXT NOT NULL,
    app_id BIGINT NOT NULL,
    ceiling BIGINT NOT NULL,
    ranked BYTEA NOT NULL,
    PRIMARY KEY (account_id, began)
);

-- `stage` is a `Stage`.
CREATE TABLE models (
    number BIGINT PRIMARY KEY,
    stage SMALLINT NOT NULL,
    trained_at BIGINT NOT NULL,
    promoted BIGINT NOT NULL,
    figures TEXT NOT NULL,
    note TEXT NOT NULL,
    onnx BYTEA NOT NULL
);
