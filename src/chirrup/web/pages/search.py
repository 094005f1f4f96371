"""Search: a few of each kind, or all of one."""

from typing import Annotated, Literal

from msgspec import Meta

from chirrup.api.params import Id, Params
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.reads import search as reads
from chirrup.web.cards import Feed, cards_of
from chirrup.web.people import rows_of
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit

Words = Annotated[str, Meta(max_length=2000)]

_PAGE, _FEW = 20, 3
_INDEX_DELAY = 2 * clock.SECOND


class Query(Params, frozen=True):
    q: Words = ""
    type: Literal["posts", "people", "tags"] | None = None
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    max_id: Id | None = None


@page("GET", "/search", Access.VISITOR)
async def search(visit: Visit, params: Query) -> None:
    core, viewer, scene = visit.core, visit.viewer, visit.scene()
    query, kind = params.q.strip(), params.type
    whole = slice(params.offset, params.offset + _PAGE)
    part = whole if kind else slice(0, 0 if params.offset else _FEW)
    people, tags, posts = [], [], []
    trouble = None if core.search_index else "This server cannot search posts."
    if query and kind in (None, "people"):
        people = await reads.find_accounts(core, viewer, query, part)
    if query and kind in (None, "tags"):
        tags = await reads.find_tags(core, viewer, query, part)
    if query and kind in (None, "posts"):
        narrowing = reads.Narrowing(0, params.max_id or MAX_ID, None, by_relevance=False)
        try:
            posts = await reads.find_posts(scene, query, whole, narrowing)
        except Unavailable:
            trouble = "Posts cannot be searched right now. Try again shortly."
    is_full = _PAGE in (len(people), len(tags), len(posts))
    # Posts that are indexed from now on would shift the later pages.
    indexed = first_id_at(clock.now() - _INDEX_DELAY)
    held = params.max_id or max([indexed, *[post.id + 1 for post in posts]])
    visit.allow_going_back()
    visit.render(
        "discover/search.html",
        query=query,
        kind=kind,
        people=await rows_of(visit, people),
        tags=tags,
        feed=Feed(await cards_of(scene, posts, "public"), None),
        trouble=trouble if kind in (None, "posts") and not posts else None,
        further=whole.stop if is_full else None,
        held={"max_id": held} if posts else None,
    )
