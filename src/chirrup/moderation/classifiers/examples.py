"""Labelled texts: from a file, or from what the moderators have decided."""

import contextlib
from pathlib import Path

from chirrup.backends.database import Reader
from chirrup.model import clock
from chirrup.model.csv_tables import clean_text, opened_table
from chirrup.model.errors import Invalid
from chirrup.model.ids import first_id_at
from chirrup.model.moderation.cases import words_of
from chirrup.model.moderation.classifiers import NAMES, Name
from chirrup.model.posts import Visibility
from chirrup.moderation.classifiers.training import MOST_EXAMPLES, Example
from chirrup.store.moderation.cases import judged_posts
from chirrup.store.moderation.classifiers import flags_on, unquestioned_posts

_HARMFUL = ("1", "true", "yes", "spam", "toxic", "offensive", "harmful", "removed")
_HARMLESS = ("0", "false", "no", "ham", "ok", "harmless", "kept")
_POSTS_TRIED = 300
_TIME_TO_REPORT = clock.DAY
_ORDINARY_FOR_EACH_HARMFUL = 5


def from_file(path: Path, text_column: str = "text", label_column: str = "label") -> list[Example]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}") from error
    with file, opened_table(file, path.name, (label_column, text_column)) as table:
        return [(clean_text(text), _is_harmful(label)) for label, text in table]


def _is_harmful(cell: str) -> bool:
    label = cell.strip().casefold()
    with contextlib.suppress(ValueError):
        label = f"{float(label.replace(',', '.')):g}"  # 1.0 is 1
    if label not in _HARMFUL + _HARMLESS:
        raise Invalid(
            f"The label {cell[:40]!r} is neither harmful ({', '.join(_HARMFUL)}) "
            f"nor harmless ({', '.join(_HARMLESS)})"
        )
    return label in _HARMFUL


async def from_decisions(db: Reader, name: Name) -> list[Example]:
    """A post that was removed for another kind of harm is an example of neither side."""
    judged = await judged_posts(db, MOST_EXAMPLES)
    flags = await flags_on(db, [post for post, was_removed in judged if was_removed])
    return [
        (words_of(post), was_removed)
        for post, was_removed in judged
        if post.chosen_visibility != Visibility.DIRECT
        and (not was_removed or name in _grounds(flags[post.id]))
    ]


def _grounds(flags: list[tuple[str, str]]) -> set[str]:
    """A report's reason is its category. What nothing else explains is taken for abuse."""
    grounds = {
        "spam" if source == "flood" or reason == "spam" else source for source, reason in flags
    }
    return grounds.intersection(NAMES) or {"toxicity"}


async def gathered(
    db: Reader, name: Name, given: list[Example] | None
) -> tuple[list[Example], list[str]]:
    """What to train on, and some other posts of this server to try the result on.

    Moderators see only suspects, and a file of spam is rarely from this server. So posts that
    nobody questioned join those as harmless. A file of abuse draws its own line, which they
    would blur.
    """
    examples = await from_decisions(db, name) if given is None else given
    is_mixed = given is None or name == "spam"
    wanted = _ORDINARY_FOR_EACH_HARMFUL * sum(truth for _, truth in examples) if is_mixed else 0
    before = first_id_at(clock.now() - _TIME_TO_REPORT)
    posts = await unquestioned_posts(db, before, _POSTS_TRIED + min(wanted, MOST_EXAMPLES))
    texts = [words_of(post) for post in posts]
    tried = min(_POSTS_TRIED, len(texts) // 4) if is_mixed else len(texts)
    return examples + [(text, False) for text in texts[tried:]], texts[:tried]
