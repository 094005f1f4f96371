"""Carries live updates to apps, over WebSocket and as server-sent events."""
