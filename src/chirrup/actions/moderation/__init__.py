"""What moderators, and the checks that work for them, do to posts and accounts."""
