"""One account's filters as something to look up and change, and the rules for doing so."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from chirrup.model import clock
from chirrup.model.entities.filters import FilterAction, FilterContext
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.filters import Filter, FilteredPost, Keyword
from chirrup.model.keywords import fold
from chirrup.model.labels import checked_label

MAX_FILTERS = 200
MAX_TITLE = 256
MAX_KEYWORD = 256
# In all of an account's filters together.
MAX_KEYWORDS = 2000
MAX_KEYWORD_TEXT = 50_000
MAX_FILTERED_POSTS = 2000


class FilterBook:
    """A record that is not in the book is not found, whoever else has it."""

    def __init__(self, filters: Iterable[Filter]) -> None:
        self.filters = {filter.id: filter for filter in filters}

    def filter(self, id: int) -> Filter:
        if id not in self.filters:
            raise NotFound
        return self.filters[id]

    def keyword(self, id: int) -> tuple[Filter, Keyword]:
        for filter in self.filters.values():
            for keyword in filter.keywords:
                if keyword.id == id:
                    return filter, keyword
        raise NotFound

    def post(self, id: int) -> tuple[Filter, FilteredPost]:
        for filter in self.filters.values():
            for post in filter.posts:
                if post.id == id:
                    return filter, post
        raise NotFound


class FilterDraft(FilterBook):
    """A book being changed. Wherever a value is None, the one in place stays."""

    def __init__(self, account_id: int, filters: Iterable[Filter], new_id: Callable[[], int]):
        super().__init__(filters)
        self._account_id = account_id
        self._new_id = new_id

    def add(self) -> int:
        id = self._new_id()
        self.filters[id] = Filter(self._account_id, id)
        return id

    def configure(
        self,
        id: int,
        title: str | None,
        context: Iterable[FilterContext] | None,
        action: FilterAction | None,
        seconds: int | None,
    ) -> None:
        """With 0 seconds, the filter never expires."""
        filter = self.filter(id)
        if title is not None:
            filter = replace(filter, title=checked_label("Title", title, MAX_TITLE))
        if context is not None:
            filter = replace(filter, context=tuple(dict.fromkeys(context)))
        if seconds is not None:
            expires_at = clock.now() + seconds * clock.SECOND if seconds else None
            filter = replace(filter, expires_at=expires_at)
        if not filter.context:
            raise Invalid("A filter needs at least one context")
        self._put(filter, action=action or filter.action)

    def remove(self, id: int) -> None:
        del self.filters[self.filter(id).id]

    def add_keyword(self, filter_id: int, text: str, whole_word: bool) -> Keyword:
        filter, text = self.filter(filter_id), _checked_keyword(text)
        for keyword in filter.keywords:
            if keyword.text == text and keyword.whole_word == whole_word:
                return keyword
        keyword = Keyword(self._new_id(), text, whole_word)
        self._put(filter, keywords=(*filter.keywords, keyword))
        return keyword

    def change_keyword(self, id: int, text: str | None, whole_word: bool | None) -> Keyword:
        filter, old = self.keyword(id)
        new = Keyword(
            id,
            old.text if text is None else _checked_keyword(text),
            old.whole_word if whole_word is None else whole_word,
        )
        self._put(filter, keywords=tuple([new if k is old else k for k in filter.keywords]))
        return new

    def remove_keyword(self, id: int) -> Filter:
        """Returns the filter that held it."""
        filter, old = self.keyword(id)
        return self._put(filter, keywords=tuple([k for k in filter.keywords if k is not old]))

    def add_post(self, filter_id: int, post_id: int) -> FilteredPost:
        filter = self.filter(filter_id)
        for post in filter.posts:
            if post.post_id == post_id:
                return post
        post = FilteredPost(self._new_id(), post_id)
        self._put(filter, posts=(*filter.posts, post))
        return post

    def remove_post(self, id: int) -> FilteredPost:
        filter, old = self.post(id)
        self._put(filter, posts=tuple([post for post in filter.posts if post is not old]))
        return old

    def check_limits(self) -> None:
        filters = self.filters.values()
        lengths = [len(keyword.text) for filter in filters for keyword in filter.keywords]
        for things, count, limit in (
            ("filters", len(filters), MAX_FILTERS),
            ("keywords", len(lengths), MAX_KEYWORDS),
            ("characters of keywords", sum(lengths), MAX_KEYWORD_TEXT),
            ("filtered posts", sum(len(filter.posts) for filter in filters), MAX_FILTERED_POSTS),
        ):
            if count > limit:
                raise Invalid(f"You cannot have more than {limit} {things}")

    def _put(self, filter: Filter, **changes: Any) -> Filter:
        self.filters[filter.id] = replace(filter, **changes)
        return self.filters[filter.id]


def _checked_keyword(text: str) -> str:
    return checked_label("Keyword", text if fold(text) else "", MAX_KEYWORD)
