"""Keyword filters. A form holds one filter's keywords, a line for each."""

from functools import partial

from chirrup.actions.filters import edit_filters
from chirrup.api.params import Params, Seconds
from chirrup.model import clock
from chirrup.model.entities.filters import FilterAction, FilterContext
from chirrup.model.errors import Invalid
from chirrup.model.filter_book import MAX_KEYWORDS, FilterBook, FilterDraft
from chirrup.web.routing import page
from chirrup.web.visit import Visit

_HERE = "/settings/filters"


class FilterForm(Params, frozen=True):
    title: str = ""
    keywords: str = ""
    whole_word: bool = True
    context: tuple[FilterContext, ...] = ()
    action: FilterAction = "warn"
    expires_in: Seconds | None = None  # 0 is never; none leaves it as it is


@page("GET", _HERE)
async def filters(visit: Visit) -> None:
    visit.render("settings/filters.html", filters=_own(visit).filters.values(), now=clock.now())


@page("GET", f"{_HERE}/new")
async def new(visit: Visit) -> None:
    visit.render("settings/filter.html", filter=None)


@page("POST", f"{_HERE}/new")
async def create(visit: Visit, params: FilterForm) -> None:
    await edit_filters(
        visit.core, visit.viewer.id, lambda draft: _apply(params, draft.add(), draft)
    )
    visit.redirect(_HERE, "The filter is on.")


@page("GET", f"{_HERE}/{{id}}")
async def edit(visit: Visit, id: int) -> None:
    visit.render("settings/filter.html", filter=_own(visit).filter(id))


@page("POST", f"{_HERE}/{{id}}")
async def save(visit: Visit, params: FilterForm, id: int) -> None:
    await edit_filters(visit.core, visit.viewer.id, partial(_apply, params, id))
    visit.redirect(_HERE, "Saved.")


@page("POST", f"{_HERE}/{{id}}/delete")
async def delete(visit: Visit, id: int) -> None:
    await edit_filters(visit.core, visit.viewer.id, lambda draft: draft.remove(id))
    visit.redirect(_HERE, "The filter has been deleted.")


def _own(visit: Visit) -> FilterBook:
    return FilterBook(visit.viewer.filters.each if visit.viewer.filters else ())


def _apply(form: FilterForm, id: int, draft: FilterDraft) -> None:
    before = draft.filter(id)
    lines = dict.fromkeys(filter(None, map(str.strip, form.keywords.splitlines())))
    if not (lines or before.posts):
        raise Invalid("A filter needs at least one word or phrase")
    if len(lines) > MAX_KEYWORDS:
        raise Invalid(f"You cannot have more than {MAX_KEYWORDS} keywords")
    if not form.context:
        raise Invalid("Choose at least one place where the filter applies")
    draft.configure(id, form.title, form.context, form.action, form.expires_in)
    # Apps choose this for each keyword. That stands, unless the form's one box was changed.
    is_changed = form.whole_word != all(keyword.whole_word for keyword in before.keywords)
    for keyword in before.keywords:
        if keyword.text not in lines:
            draft.remove_keyword(keyword.id)
        elif is_changed:
            draft.change_keyword(keyword.id, None, form.whole_word)
    held = {keyword.text for keyword in before.keywords}
    for line in lines:
        if line not in held:
            draft.add_keyword(id, line, form.whole_word)
