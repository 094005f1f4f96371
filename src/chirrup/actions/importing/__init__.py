"""Brings data in: a whole network (`loading`), or one account's `archive` and `csv_files`."""
