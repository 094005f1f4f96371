"""Every SQL statement, by subject, in the dialect that SQLite and PostgreSQL share."""
