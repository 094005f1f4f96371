"""A post among those that it answers and those that answer it."""

from chirrup.model.errors import NotFound
from chirrup.reads.accounts import account_named
from chirrup.reads.threads import thread_around
from chirrup.web.cards import cards_of
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


@page("GET", "/@{name}/{id}", Access.VISITOR)
async def thread(visit: Visit, name: str, id: int) -> None:
    scene = visit.scene()
    author = await account_named(visit.core, name)
    if (await scene.one(id)).account_id != author.id:
        raise NotFound
    post = await scene.original(id)
    above, below = await thread_around(scene, post)
    visit.render("thread.html", cards=await cards_of(scene, [*above, post, *below], "thread"))
