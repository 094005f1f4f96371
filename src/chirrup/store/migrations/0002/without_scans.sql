-- For the jobs that remove what has expired, a little at a time.
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (result_id);
CREATE INDEX undone_by_age ON undone (event_id);
CREATE INDEX flood_sightings_by_age ON flood_sightings (post_id);
CREATE INDEX signal_tallies_by_age ON signal_tallies (since);

CREATE INDEX flood_sightings_by_account ON flood_sightings (account_id);
CREATE INDEX content_rules_by_key ON content_rules (kind, key);

-- The directory, on a server where few choose to be in it.
CREATE INDEX listed_accounts ON accounts (id) WHERE discoverable AND NOT limited AND standing = 0;
