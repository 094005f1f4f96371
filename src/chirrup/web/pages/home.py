"""A member's home."""

from chirrup.reads import timelines
from chirrup.web.cards import Older, feed_of
from chirrup.web.routing import page
from chirrup.web.visit import Visit


@page("GET", "/home")
async def latest(visit: Visit, params: Older) -> None:
    scene = visit.scene()
    found = await timelines.home_timeline(scene, params.span())
    visit.render("home.html", feed=await feed_of(scene, found, "home"))


@page("GET", "/more")
async def more(visit: Visit) -> None:
    visit.render("more.html")
