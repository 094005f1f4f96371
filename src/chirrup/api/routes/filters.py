"""Keyword filters, with their keywords and single statuses."""

from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from chirrup.actions.filters import edit_filters
from chirrup.api.call import Call
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model import filters as model
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.filters import (
    Filter,
    FilterAction,
    FilterContext,
    FilterKeyword,
    FilterStatus,
)
from chirrup.model.errors import NotFound
from chirrup.model.filter_book import MAX_KEYWORDS, FilterBook, FilterDraft

T = TypeVar("T")
Lifetime = Annotated[
    int, Meta(ge=0, le=2**31, description="Seconds; blank or 0 for no end.", extra={"blank": 0})
]


class KeywordChanges(Params, frozen=True):
    keyword: str | None = None
    whole_word: bool | None = None


class NestedKeyword(KeywordChanges, frozen=True):
    id: Id | None = None
    destroy: bool = msgspec.field(default=False, name="_destroy")


class NewKeyword(Params, frozen=True):
    keyword: str
    whole_word: bool = True


class FilterOptions(Params, frozen=True, kw_only=True):
    filter_action: FilterAction | None = None
    expires_in: Lifetime | None = None
    keywords_attributes: Annotated[tuple[NestedKeyword, ...], Meta(max_length=MAX_KEYWORDS)] = ()


class NewFilter(FilterOptions, frozen=True):
    title: str
    context: tuple[FilterContext, ...]


class FilterChanges(FilterOptions, frozen=True):
    title: str | None = None
    context: tuple[FilterContext, ...] | None = None


class NewFilterStatus(Params, frozen=True):
    status_id: Id


def own_filters(call: Call) -> FilterBook:
    return FilterBook(call.viewer.filters.each if call.viewer.filters else ())


async def edit(call: Call, change: Callable[[FilterDraft], T]) -> T:
    return await edit_filters(call.core, call.viewer.id, change)


@route("GET", "/api/v2/filters", "read:filters")
async def list_filters(call: Call) -> list[Filter]:
    return [_filter(each) for each in own_filters(call).filters.values()]


@route("POST", "/api/v2/filters", "write:filters")
async def create_filter(call: Call, params: NewFilter) -> Filter:
    return _filter(await edit(call, lambda draft: _apply(draft, draft.add(), params)))


@route("GET", "/api/v2/filters/{id}", "read:filters")
async def get_filter(call: Call, id: int) -> Filter:
    return _filter(own_filters(call).filter(id))


@route("PUT", "/api/v2/filters/{id}", "write:filters")
async def update_filter(call: Call, params: FilterChanges, id: int) -> Filter:
    return _filter(await edit(call, lambda draft: _apply(draft, id, params)))


@route("DELETE", "/api/v2/filters/{id}", "write:filters")
async def delete_filter(call: Call, id: int) -> Empty:
    await edit(call, lambda draft: draft.remove(id))
    return {}


@route("GET", "/api/v2/filters/{id}/keywords", "read:filters")
async def list_filter_keywords(call: Call, id: int) -> list[FilterKeyword]:
    return [_keyword(each) for each in own_filters(call).filter(id).keywords]


@route("POST", "/api/v2/filters/{id}/keywords", "write:filters")
async def add_filter_keyword(call: Call, params: NewKeyword, id: int) -> FilterKeyword:
    text, whole_word = params.keyword, params.whole_word
    return _keyword(await edit(call, lambda draft: draft.add_keyword(id, text, whole_word)))


@route("GET", "/api/v2/filters/keywords/{id}", "read:filters")
async def get_filter_keyword(call: Call, id: int) -> FilterKeyword:
    return _keyword(own_filters(call).keyword(id)[1])


@route("PUT", "/api/v2/filters/keywords/{id}", "write:filters")
async def update_filter_keyword(call: Call, params: KeywordChanges, id: int) -> FilterKeyword:
    text, whole_word = params.keyword, params.whole_word
    return _keyword(await edit(call, lambda draft: draft.change_keyword(id, text, whole_word)))


@route("DELETE", "/api/v2/filters/keywords/{id}", "write:filters")
async def delete_filter_keyword(call: Call, id: int) -> Empty:
    await edit(call, lambda draft: draft.remove_keyword(id))
    return {}


@route("GET", "/api/v2/filters/{id}/statuses", "read:filters")
async def list_filter_statuses(call: Call, id: int) -> list[FilterStatus]:
    return [_status(each) for each in own_filters(call).filter(id).posts]


@route("POST", "/api/v2/filters/{id}/statuses", "write:filters")
async def add_filter_status(call: Call, params: NewFilterStatus, id: int) -> FilterStatus:
    post = await call.scene().original(params.status_id)
    return _status(await edit(call, lambda draft: draft.add_post(id, post.id)))


@route("GET", "/api/v2/filters/statuses/{id}", "read:filters")
async def get_filter_status(call: Call, id: int) -> FilterStatus:
    return _status(own_filters(call).post(id)[1])


@route("DELETE", "/api/v2/filters/statuses/{id}", "write:filters")
async def delete_filter_status(call: Call, id: int) -> FilterStatus:
    return _status(await edit(call, lambda draft: draft.remove_post(id)))


def _apply(draft: FilterDraft, id: int, params: NewFilter | FilterChanges) -> model.Filter:
    draft.configure(id, params.title, params.context, params.filter_action, params.expires_in)
    held = {keyword.id for keyword in draft.filter(id).keywords}
    for given in params.keywords_attributes:
        if given.id is None:
            # An app's form may end in a row that was left empty.
            if given.keyword and not given.destroy:
                draft.add_keyword(id, given.keyword, given.whole_word is not False)
        elif given.destroy:
            if given.id in held:
                draft.remove_keyword(given.id)
                held.remove(given.id)
        elif given.id in held:
            draft.change_keyword(given.id, given.keyword, given.whole_word)
        else:
            raise NotFound
    return draft.filter(id)


def _filter(filter: model.Filter) -> Filter:
    entity = filter.summary()
    entity.keywords = [_keyword(each) for each in filter.keywords]
    entity.statuses = [_status(each) for each in filter.posts]
    return entity


def _keyword(keyword: model.Keyword) -> FilterKeyword:
    return FilterKeyword(str(keyword.id), keyword.text, keyword.whole_word)


def _status(post: model.FilteredPost) -> FilterStatus:
    return FilterStatus(str(post.id), str(post.post_id))
