"""Caches, windows, the activity filter and live updates in Valkey. See docs/scaling.md."""
