"""Limits on the length of what people type."""

from chirrup.model.errors import Invalid

# One character can be many code points, and a link counts as 23 however long it is. This is
# above what real text needs: the longest emoji has 10.
_CODE_POINTS_PER_CHARACTER = 20


def check_size(label: str, text: str, limit: int) -> None:
    """Costs nothing, so it comes before parsing: a request can hold a megabyte of text."""
    most_code_points = limit * _CODE_POINTS_PER_CHARACTER
    if len(text) > most_code_points:
        raise Invalid(
            f"{label} is over the limit of {limit} characters, or {most_code_points} code points"
        )


def check_length(label: str, text: str, length: int, limit: int) -> None:
    """`length` is the text's length as people count it."""
    if length > limit:
        raise Invalid(f"{label} is {length} characters long, over the limit of {limit}")
    check_size(label, text, limit)
