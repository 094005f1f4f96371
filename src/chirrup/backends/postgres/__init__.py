"""The store in PostgreSQL, for a cluster."""
