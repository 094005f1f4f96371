"""A post as ranking sees it: one row of numbers. Serving and training both make rows here."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log1p
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from chirrup.model import clock
from chirrup.model.ids import time_of
from chirrup.model.text import find_entities, tags_in

Rows = NDArray[Any]
Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]

POSTS_PER_AUTHOR = 24
LATEST = 16  # the engagements of a post that are looked at one by one
HEAT_SPAN = clock.HOUR  # in this time an engagement's heat falls to 1/e
BUCKETS = 8191  # a prime; bucket 0 stands for nobody
CONTENT_BITS = 64

_KINDS = ("text", "media", "link", "poll", "quote")
_LANGUAGE_BITS = range(len(_KINDS), 22)
_TAG_BITS = range(_LANGUAGE_BITS.stop, CONTENT_BITS)

# Nothing here depends on the time of reading, so a row holds until its post or author changes.
_OF_ENTRY = [
    ("id", "<i8"),
    ("author", "<i8"),
    ("subject", "<i8"),  # the post itself, or the one that it boosts
    ("answers", "<i8"),  # the other account that it replies to, or 0
]
_OF_SUBJECT = [
    ("content", "<u8"),
    ("last", "<i8"),  # when it was last engaged with, or else written
    ("heat", "<f4"),  # at that moment
    ("likes", "<f4"),
    ("boosts", "<f4"),
    ("replies", "<f4"),
    ("engagers", "<u2", LATEST),
]
_OF_AUTHOR = [
    ("followers", "<f4"),
    ("quality", "<f4"),
    ("since", "<u4"),  # the second of the oldest of the author's rows
    ("posts", "<u2"),  # how many rows the author has
    ("place", "<u2"),  # among them; the newest has 0
]
ROW = np.dtype(_OF_ENTRY + _OF_SUBJECT + _OF_AUTHOR)
SUBJECT_FIELDS = [field[0] for field in _OF_SUBJECT]

_NOBODY = [0] * LATEST


class Facts(msgspec.Struct, gc=False):
    """What is known about a post at one moment."""

    id: int
    author: int
    subject: int
    answers: int = 0
    content: int = 0
    likes: int = 0
    boosts: int = 0
    replies: int = 0
    latest: list[tuple[int, int]] = []  # the id and account of engagements, oldest first


def content_of(
    text: str,
    language: str | None = None,
    has_media: bool = False,
    has_poll: bool = False,
    has_quote: bool = False,
) -> int:
    """A bit for each kind of content, for the language, and for each hashtag."""
    bits = (has_media << 1 | ("://" in text) << 2 | has_poll << 3 | has_quote << 4) or 1
    if language:
        bits |= _bit(language.partition("-")[0].lower(), _LANGUAGE_BITS)
    if "#" in text:
        for tag in tags_in(find_entities(text)):
            bits |= _bit(tag, _TAG_BITS)
    return bits


def bucket_of(account_id: int) -> int:
    return 1 + account_id % BUCKETS


def popularity(likes: Any, boosts: Any, replies: Any) -> Any:
    """Of numbers or of arrays. Passing a post on, or answering it, says more than a like."""
    return likes + 2 * (boosts + replies)


def quality_of(newest: Sequence[Facts]) -> float:
    """From 0 to 1: how well the author's own posts usually do. One hit counts for little."""
    own = [
        log1p(popularity(post.likes, post.boosts, post.replies))
        for post in newest
        if post.subject == post.id
    ]
    usual = sum(own) / (len(own) + 1)
    return usual / (usual + 1)


def post_values(post: Facts) -> tuple[Any, ...]:
    """A row's fields, up to those about the author."""
    last, heat, engagers = time_of(post.id), 0.0, _NOBODY
    if latest := post.latest[-LATEST:]:
        last = time_of(latest[-1][0])
        heat = sum([exp((time_of(id) - last) / HEAT_SPAN) for id, _ in latest])
        engagers = [bucket_of(account_id) for _, account_id in latest] + _NOBODY[len(latest) :]
    entry = (post.id, post.author, post.subject, post.answers)
    return (*entry, post.content, last, heat, post.likes, post.boosts, post.replies, engagers)


def author_values(newest: Sequence[Facts], followers: int = 0) -> tuple[Any, ...]:
    """The fields about the author, but for `place`."""
    since = time_of(newest[-1].id) // clock.SECOND
    return followers, quality_of(newest), min(since, 2**32 - 1), len(newest)


def rows_of(newest: Sequence[Facts], followers: int = 0) -> Rows:
    """Of one author's posts, newest first."""
    author = author_values(newest, followers) if newest else ()
    rows = [(*post_values(post), *author, place) for place, post in enumerate(newest)]
    return np.array(rows, ROW)


@lru_cache(maxsize=4096)
def _bit(name: str, bits: range) -> int:
    return 1 << bits[crc32(name.encode()) % len(bits)]
