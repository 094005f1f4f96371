"""The search index in the data folder."""
