"""Ways to read a bounded stretch of an index."""

from collections.abc import Sized


def prefix_range(prefix: str) -> tuple[str, str]:
    """The bounds of all text that starts with the prefix. Unlike in LIKE, no sign is special."""
    return prefix, prefix + "\U0010ffff"


def each_of(values: Sized, sql_type: str, *, first: int) -> str:
    """A table of one column, so that a subquery can run for each value.

    Bind the values last, from parameter number `first` on. There must be at least one.
    """
    numbers = range(first, first + len(values))
    return "VALUES " + ", ".join(f"(CAST(${number} AS {sql_type}))" for number in numbers)
