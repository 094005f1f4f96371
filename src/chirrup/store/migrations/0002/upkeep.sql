-- Apps that have never been given a token. Any other stays, as devices keep its id for years.
CREATE TABLE unused_apps (
    app_id BIGINT PRIMARY KEY
);
