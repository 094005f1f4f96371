"""Spans of ids, and the pages read from them."""

from typing import Generic, TypeVar

import msgspec

from chirrup.model.ids import MAX_ID

T = TypeVar("T")


class Span(msgspec.Struct, frozen=True, gc=False):
    """At most `limit` ids strictly between `above` and `below`.

    They are the newest of the span, falling; or, if `rising`, its oldest, rising.
    """

    limit: int
    above: int = 0
    below: int = MAX_ID
    rising: bool = False

    def after(self, id: int, limit: int) -> "Span":
        """What is left of the span once reading has reached `id`."""
        if self.rising:
            return Span(limit, id, self.below, rising=True)
        return Span(limit, self.above, id)

    def up_to(self, id: int) -> "Span":
        """What is read of the span until `id`, which is included."""
        if self.rising:
            return Span(self.limit, self.above, id + 1, rising=True)
        return Span(self.limit, id - 1, self.below)


class Page(msgspec.Struct, Generic[T]):
    """Items, newest first, with the cursor of each."""

    items: list[T]
    cursors: list[int]
    is_last: bool = False
