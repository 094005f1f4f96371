"""Answers with a page of a ranked feed, under its own path or as a list."""

from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.model.paging import Page
from chirrup.model.ranking import FeedName
from chirrup.reads.presenter import statuses_json
from chirrup.reads.ranked import Place, RankedFeed


async def ranked_page(call: Call, name: FeedName, params: Paging) -> bytes:
    scene, span = call.scene(), params.span()
    feed = RankedFeed(scene, name, call.app_id)
    if params.max_id:
        stretch = await feed.page_after(Place.parse(params.max_id), span.limit, span.above)
    elif span.above:
        stretch = await feed.newer(span)
    else:
        stretch = await feed.first_page(span.limit)
    if stretch.posts:
        cursors = [stretch.newer_than, stretch.next.cursor if stretch.next else 0]
        link_pages(call, Page(stretch.posts, cursors, is_last=stretch.next is None))
    return await statuses_json(scene, stretch.posts)
