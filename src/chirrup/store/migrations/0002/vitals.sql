-- What all processes did in the ten seconds from `moment`, for the dashboard. Kept for a day.
CREATE TABLE vitals (
    moment BIGINT PRIMARY KEY,
    answered BIGINT NOT NULL,
    microseconds BIGINT NOT NULL,
    over_1_ms BIGINT NOT NULL,
    over_5_ms BIGINT NOT NULL,
    over_20_ms BIGINT NOT NULL,
    over_100_ms BIGINT NOT NULL,
    over_500_ms BIGINT NOT NULL,
    over_2500_ms BIGINT NOT NULL,
    refused BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    cache_reads BIGINT NOT NULL,
    cache_misses BIGINT NOT NULL,
    deliveries BIGINT NOT NULL,
    unranked BIGINT NOT NULL,
    degraded BIGINT NOT NULL,
    lag_ms BIGINT NOT NULL,
    lost_shards BIGINT NOT NULL
);
