"""Timelines as merges of windows, with SQL below them."""
