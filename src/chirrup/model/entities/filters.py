"""Keyword filters, in both versions of the API."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

FilterContext = Literal["home", "notifications", "public", "thread", "account"]
FilterAction = Literal["warn", "hide", "blur"]


class FilterKeyword(Struct):
    id: str
    keyword: str
    whole_word: bool


class FilterStatus(Struct):
    id: str
    status_id: str


class Filter(Struct):
    """Inside a status it comes without `keywords` and `statuses`."""

    id: str
    title: str
    context: tuple[FilterContext, ...]
    expires_at: str | None
    filter_action: FilterAction
    keywords: list[FilterKeyword] | UnsetType = UNSET
    statuses: list[FilterStatus] | UnsetType = UNSET


class FilterResult(Struct):
    filter: Filter
    keyword_matches: list[str] | None
    status_matches: list[str] | None


class V1Filter(Struct):
    """One keyword, with the settings of the filter that holds it."""

    id: str
    phrase: str
    context: tuple[FilterContext, ...]
    expires_at: str | None
    irreversible: bool
    whole_word: bool
