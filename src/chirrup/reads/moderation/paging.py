"""Pages of records that SQL has already chosen, and that are their own cursors."""

from typing import Protocol, TypeVar

from chirrup.model.paging import Page, Span


class _HasId(Protocol):
    @property
    def id(self) -> int: ...


R = TypeVar("R", bound=_HasId)


def page_by_id(records: list[R], span: Span) -> Page[R]:
    is_last = len(records) < span.limit and not span.rising
    return Page(records, [record.id for record in records], is_last)
