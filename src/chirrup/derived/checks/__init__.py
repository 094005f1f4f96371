"""What `verify` compares with SQL and `rebuild` mends. Every module here may add a `@check`."""
