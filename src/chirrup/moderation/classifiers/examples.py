"""Labelled texts: from a file, or from what the moderators have decided."""

from pathlib import Path

from chirrup.backends.database import Reader
from chirrup.model import clock
from chirrup.model.cases import words_of
from chirrup.model.errors import Invalid
from chirrup.model.ids import first_id_at
from chirrup.model.posts import Visibility
from chirrup.model.tables import clean_text, opened_table
from chirrup.moderation.classifiers.training import MOST_EXAMPLES, Example
from chirrup.store.classifiers import unquestioned_posts
from chirrup.store.moderation.cases import judged_posts

_HARMFUL = ("1", "true", "yes", "spam", "toxic", "offensive", "harmful", "removed")
_HARMLESS = ("0", "false", "no", "ham", "ok", "harmless", "kept")
_TIME_TO_REPORT = clock.DAY
_ORDINARY_FOR_EACH_REMOVED = 10


def from_file(path: Path, text_column: str = "text", label_column: str = "label") -> list[Example]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}") from error
    with file, opened_table(file, path.name, (label_column, text_column)) as table:
        return [(clean_text(text), _is_harmful(label)) for label, text in table]


def _is_harmful(cell: str) -> bool:
    label = cell.strip().casefold().replace(",", ".")
    label = label.rstrip("0").removesuffix(".") if "." in label else label  # 1.0 is 1
    label = label.removeprefix("+")
    if label not in _HARMFUL + _HARMLESS:
        raise Invalid(
            f"The label {cell[:40]!r} is neither harmful ({', '.join(_HARMFUL)}) "
            f"nor harmless ({', '.join(_HARMLESS)})"
        )
    return label in _HARMFUL


async def from_decisions(db: Reader) -> list[Example]:
    """Moderators see only suspects, so posts that nobody questioned join the harmless side."""
    examples = [
        (words_of(post), was_removed)
        for post, was_removed in await judged_posts(db, MOST_EXAMPLES)
        if post.chosen_visibility != Visibility.DIRECT
    ]
    wanted = _ORDINARY_FOR_EACH_REMOVED * sum(was_removed for _, was_removed in examples)
    return examples + [(text, False) for text in await ordinary_texts(db, wanted)]


async def ordinary_texts(db: Reader, most: int) -> list[str]:
    before = first_id_at(clock.now() - _TIME_TO_REPORT)
    return [words_of(post) for post in await unquestioned_posts(db, before, most)]
