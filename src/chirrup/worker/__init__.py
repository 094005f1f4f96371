"""Runs the consumers of the log and the periodic jobs."""
