"""Reads: candidate ids, then load, policy and presentation."""
