"""Has a child process score posts and profiles, so that the server's own never loads a model."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from chirrup.backends.children import Children
from chirrup.backends.files.downloads import download
from chirrup.model.accounts import Account
from chirrup.model.errors import Invalid
from chirrup.model.media import still_of
from chirrup.model.moderation.cases import words_of
from chirrup.model.moderation.classifiers import Name, Setup
from chirrup.model.posts import Post
from chirrup.model.settings import Settings
from chirrup.moderation.classifiers.shelf import local_copy

_SECONDS = 900  # at the lowest priority, on a machine that may be busy

CHILD = Children("chirrup.moderation.classifiers.child", 1, niceness=19, idle_seconds=900)


class Order(msgspec.Struct):
    name: Name
    network: str | None
    screener: str | None
    inputs: list[str]  # texts, or the paths of pictures
    seconds: int = _SECONDS


class Answer(msgspec.Struct):
    scores: list[float] = []
    problem: str = ""


async def scores_of(
    settings: Settings, setup: Setup, contents: Sequence[Post | Account], scratch: Path
) -> dict[int, float]:
    """By place in `contents`, from 0 to 1. One with nothing for this classifier is left out."""
    if setup.id == "nudity":
        inputs = await _fetched_pictures(settings, contents, scratch)
    else:
        inputs = [(place, text) for place, text in enumerate(map(words_of, contents)) if text]
    if not inputs:
        return {}
    network, screener = [
        str(await local_copy(settings, each, scratch)) if each else None
        for each in (setup.network, setup.screener)
    ]
    order = Order(setup.id, network, screener, [given for _, given in inputs])
    answer = msgspec.json.decode(await CHILD.ask(order), type=Answer)
    if answer.problem:
        raise Invalid(answer.problem)
    highest: dict[int, float] = {}
    for (place, _), score in zip(inputs, answer.scores, strict=True):
        highest[place] = max(score, highest.get(place, 0))
    return highest


async def _fetched_pictures(
    settings: Settings, contents: Sequence[Post | Account], scratch: Path
) -> list[tuple[int, str]]:
    paths: list[tuple[int, str]] = []
    for place, content in enumerate(contents):
        for key in _picture_keys(content):
            with contextlib.suppress(FileNotFoundError):  # deleted or withheld meanwhile
                await download(settings, key, path := scratch / str(len(paths)))
                paths.append((place, str(path)))
    return paths


def _picture_keys(content: Post | Account) -> list[str]:
    if isinstance(content, Account):
        return [still_of(key) for key in (content.avatar, content.header) if key]
    previews = ((each.folder, each.rendition.feed) for each in content.attachments)
    return [f"{folder}/{picture.file}" for folder, picture in previews if picture]
