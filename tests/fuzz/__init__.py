"""Fuzzing of the parsers. Importing this registers every target."""

from tests.fuzz import files, typed  # noqa: F401
