"""Learns from a history of engagement, and measures rankings against it."""
