"""Real PostgreSQL and Valkey servers on loopback, for tests, benchmarks and trying a cluster."""
