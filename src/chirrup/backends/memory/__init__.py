"""Caches, windows and live updates in one process's memory."""
