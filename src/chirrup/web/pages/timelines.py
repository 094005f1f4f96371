"""The front page, everyone's posts, and hashtags."""

from chirrup.model.errors import NotFound
from chirrup.model.text import is_tag
from chirrup.reads import timelines
from chirrup.reads.feeds import read_feed
from chirrup.web.cards import Feed, Older, feed_of
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


@page("GET", "/", Access.VISITOR)
async def front(visit: Visit, params: Older) -> None:
    if visit.account:
        return visit.redirect("/home")
    return visit.render("front.html", feed=await _feed(visit, timelines.public(), params))


@page("GET", "/public", Access.VISITOR)
async def everyone(visit: Visit, params: Older) -> None:
    visit.render("public.html", feed=await _feed(visit, timelines.public(), params))


@page("GET", "/tags/{name}", Access.VISITOR)
async def hashtag(visit: Visit, params: Older, name: str) -> None:
    if not is_tag(name):
        raise NotFound
    visit.render("tag.html", tag=name, feed=await _feed(visit, timelines.tagged((name,)), params))


async def _feed(visit: Visit, timeline: timelines.Timeline, params: Older) -> Feed:
    scene = visit.scene()
    return await feed_of(scene, await read_feed(scene, *timeline, params.span()), "public")
