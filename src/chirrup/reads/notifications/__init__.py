"""Notifications: one by one, in groups, and as requests."""
