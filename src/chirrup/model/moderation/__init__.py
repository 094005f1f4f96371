"""The records of moderation, and who may act on whom."""
