"""Full-text search of posts: terms, queries, and the slices of the index."""
