"""Keyword filters. The server says which of them a post matches; the app hides or warns."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import msgspec

from chirrup.model import clock
from chirrup.model.entities import filters as entities
from chirrup.model.entities.filters import FilterAction, FilterContext
from chirrup.model.keywords import Matcher, Term, fold
from chirrup.model.posts import PostView

_MOST_POSTS_REMEMBERED = 100


class Keyword(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: int
    text: str
    whole_word: bool


class FilteredPost(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: int
    post_id: int


class Filter(msgspec.Struct, array_like=True):
    account_id: int
    id: int
    title: str = ""
    context: tuple[FilterContext, ...] = ()
    action: FilterAction = "warn"
    expires_at: int | None = None
    keywords: tuple[Keyword, ...] = ()
    posts: tuple[FilteredPost, ...] = ()

    def summary(self) -> entities.Filter:
        expires_at = clock.iso(self.expires_at) if self.expires_at else None
        return entities.Filter(str(self.id), self.title, self.context, expires_at, self.action)


class _Index:
    """From a post to the filters that it matches, each named by its position."""

    def __init__(self, keywords: tuple[tuple[Keyword, ...], ...]) -> None:
        self.holders: dict[Term, list[tuple[int, str]]] = {}
        for position, own in enumerate(keywords):
            for keyword in own:
                term = (fold(keyword.text), keyword.whole_word)
                self.holders.setdefault(term, []).append((position, keyword.text))
        self.matcher = Matcher(self.holders)
        # For each post: its `edited_at`, and the terms that it then held.
        self.seen: dict[int, tuple[int | None, list[Term]]] = {}

    def terms_in(self, post: PostView) -> list[Term]:
        seen = self.seen.get(post.id)
        if seen is None or seen[0] != post.edited_at:
            if len(self.seen) >= _MOST_POSTS_REMEMBERED:
                self.seen.clear()
            seen = self.seen[post.id] = (post.edited_at, self.matcher.found_in(post))
        return seen[1]


# A reader is loaded anew with each follow, and in a cluster more often. Its index outlives that.
_index_of = lru_cache(maxsize=128)(_Index)


class Filters(msgspec.Struct, array_like=True, dict=True):
    """One reader's filters, the expired ones too."""

    each: list[Filter]

    def matching(self, posts: Sequence[PostView]) -> list[int]:
        """The ids of the posts for which `results` may be other than empty."""
        terms_in, chosen = self._index.terms_in, self._chosen_posts
        return [post.id for post in posts if terms_in(post) or post.id in chosen]

    def results(self, post: PostView) -> bytes:
        """The JSON array for a status's `filtered`."""
        terms = self._index.terms_in(post)
        chosen_in = self._chosen_posts.get(post.id, ())
        if not (terms or chosen_in):
            return b"[]"
        matches: dict[int, list[str]] = {position: [] for position in chosen_in}
        for term in terms:
            for position, keyword in self._index.holders[term]:
                matches.setdefault(position, []).append(keyword)
        now = clock.now()
        return msgspec.json.encode(
            [
                entities.FilterResult(
                    self.each[position].summary(),
                    sorted(keywords) or None,
                    [str(post.id)] if position in chosen_in else None,
                )
                for position, keywords in sorted(matches.items())
                if (expires_at := self.each[position].expires_at) is None or now < expires_at
            ]
        )

    @cached_property
    def _index(self) -> _Index:
        return _index_of(tuple([filter.keywords for filter in self.each]))

    @cached_property
    def _chosen_posts(self) -> dict[int, list[int]]:
        positions: dict[int, list[int]] = {}
        for position, filter in enumerate(self.each):
            for chosen in filter.posts:
                positions.setdefault(chosen.post_id, []).append(position)
        return positions
