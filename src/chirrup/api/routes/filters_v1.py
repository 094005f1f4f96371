"""The older view of filters, in which each keyword is a filter of its own."""

from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routes.filters import Lifetime, edit, own_filters
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.filters import FilterAction, FilterContext, V1Filter
from chirrup.model.errors import Invalid
from chirrup.model.filter_book import FilterDraft
from chirrup.model.filters import Filter, Keyword


class PhraseOptions(Params, frozen=True, kw_only=True):
    irreversible: bool | None = None
    whole_word: bool | None = None
    expires_in: Lifetime | None = None


class NewPhrase(PhraseOptions, frozen=True):
    phrase: str
    context: tuple[FilterContext, ...]


class PhraseChanges(PhraseOptions, frozen=True):
    phrase: str | None = None
    context: tuple[FilterContext, ...] | None = None


@route("GET", "/api/v1/filters", "read:filters")
async def list_v1_filters(call: Call) -> list[V1Filter]:
    filters = own_filters(call).filters.values()
    return [_entity(filter, keyword) for filter in filters for keyword in filter.keywords]


@route("POST", "/api/v1/filters", "write:filters")
async def create_v1_filter(call: Call, params: NewPhrase) -> V1Filter:
    def create(draft: FilterDraft) -> V1Filter:
        id = draft.add()
        keyword = draft.add_keyword(id, params.phrase, bool(params.whole_word))
        action = _action(draft.filter(id), params)
        draft.configure(id, params.phrase, params.context, action, params.expires_in)
        return _entity(draft.filter(id), keyword)

    return await edit(call, create)


@route("GET", "/api/v1/filters/{id}", "read:filters")
async def get_v1_filter(call: Call, id: int) -> V1Filter:
    return _entity(*own_filters(call).keyword(id))


@route("PUT", "/api/v1/filters/{id}", "write:filters")
async def update_v1_filter(call: Call, params: PhraseChanges, id: int) -> V1Filter:
    def update(draft: FilterDraft) -> V1Filter:
        old, keyword = draft.keyword(id)
        is_shared = len(old.keywords) > 1
        title = params.phrase if old.title == keyword.text and not is_shared else None
        draft.change_keyword(id, params.phrase, params.whole_word)
        draft.configure(old.id, title, params.context, _action(old, params), params.expires_in)
        if is_shared and _settings(draft.filter(old.id)) != _settings(old):
            raise Invalid(
                "Other keywords share these settings: change them through /api/v2/filters"
            )
        return _entity(*draft.keyword(id))

    return await edit(call, update)


@route("DELETE", "/api/v1/filters/{id}", "write:filters")
async def delete_v1_filter(call: Call, id: int) -> Empty:
    def delete(draft: FilterDraft) -> None:
        filter = draft.remove_keyword(id)
        if not (filter.keywords or filter.posts):
            draft.remove(filter.id)

    await edit(call, delete)
    return {}


def _action(filter: Filter, params: PhraseOptions) -> FilterAction:
    """A filter that blurs is not irreversible, and goes on blurring when an app says so."""
    if params.irreversible in (None, filter.action == "hide"):
        return filter.action
    return "hide" if params.irreversible else "warn"


def _settings(filter: Filter) -> object:
    return set(filter.context), filter.action, filter.expires_at


def _entity(filter: Filter, keyword: Keyword) -> V1Filter:
    return V1Filter(
        str(keyword.id),
        keyword.text,
        filter.context,
        filter.summary().expires_at,
        filter.action == "hide",
        keyword.whole_word,
    )
