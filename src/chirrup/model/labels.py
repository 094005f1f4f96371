"""Short texts that must say something: titles and keywords."""

from chirrup.model.errors import Invalid
from chirrup.model.lengths import check_length
from chirrup.model.text import count_characters


def checked_label(label: str, text: str, limit: int) -> str:
    """The text, without the spaces around it."""
    if not (text := text.strip()):
        raise Invalid(f"{label} cannot be blank")
    check_length(label, text, count_characters(text), limit)
    return text
