"""A post's own pages: its thread, its earlier versions, and the posts that quote it."""

from functools import partial

from chirrup.model.feed_rules import is_welcome
from chirrup.reads.paging import page_of_posts
from chirrup.reads.presenter import status_json
from chirrup.reads.revisions import history_of
from chirrup.reads.threads import thread_around
from chirrup.store import posts as store
from chirrup.web.addresses import author_at
from chirrup.web.cards import card_of, cards_of, feed_of
from chirrup.web.paging import Older
from chirrup.web.routing import Access, page
from chirrup.web.templating import entity
from chirrup.web.visit import Visit

_DEEPEST_INDENT = 3


@page("GET", "/@{name}/{id}", Access.VISITOR)
async def thread(visit: Visit, name: str, id: int) -> None:
    scene = visit.scene()
    await author_at(scene, name, id)
    post = await scene.original(id)
    above, below = await thread_around(scene, post)
    status = entity(await status_json(scene, post))
    depths = {post.id: -1}
    for reply in below:
        goes_on = reply.account_id == reply.reply_to_account_id  # an author's own thread
        depths[reply.id] = max(depths.get(reply.reply_to_id or 0, -1) + (not goes_on), 0)
    cards = await cards_of(scene, below, "thread")
    visit.render(
        "thread.html",
        status=status,
        above=await cards_of(scene, above, "thread"),
        card=card_of(scene, status, "thread") or card_of(scene, status, None),
        below=[
            (min(depths[reply.id], _DEEPEST_INDENT), card)
            for reply, card in zip(below, cards, strict=True)
            if card
        ],
    )


@page("GET", "/posts/{id}/history", Access.VISITOR)
async def history(visit: Visit, id: int) -> None:
    visit.render("history.html", versions=entity(await history_of(visit.scene(), id)))


@page("GET", "/posts/{id}/quotes")
async def quotes(visit: Visit, params: Older, id: int) -> None:
    scene = visit.scene()
    quoting = partial(store.quotes_of, visit.core.db, (await scene.original(id)).id)
    found = await page_of_posts(scene, params.span(), quoting, is_welcome)
    visit.render("quotes.html", feed=await feed_of(scene, found, "thread"))
