"""What a reader does with a post: like, boost, vote, and the rest of its menu."""

from chirrup.actions import marks, posts
from chirrup.actions.polls import vote
from chirrup.api.params import Params, convert
from chirrup.api.routes.polls import Ballot
from chirrup.model.errors import Invalid
from chirrup.model.posts import Mark
from chirrup.reads.polls import poll_of
from chirrup.reads.presenter import status_json
from chirrup.web.cards import card_of, footer_of
from chirrup.web.routing import page
from chirrup.web.templating import Entity, entity, macro
from chirrup.web.visit import Visit


class Deletion(Params, frozen=True):
    sure: bool = False


async def _status(visit: Visit, id: int) -> Entity:
    scene = visit.scene()
    status: Entity = entity(await status_json(scene, await scene.original(id)))
    return status


@page("GET", "/posts/{id}/menu")
async def menu(visit: Visit, id: int) -> None:
    status = await _status(visit, id)
    items = macro("post_menu.html", "items")(status, visit.viewer)
    if visit.wants_fragment:
        return visit.send(items)
    card = card_of(visit.scene(), status, None)
    return visit.render("post_options.html", card=card, items=items, back=visit.came_from)


def _serve(verb: str, mark: Mark, done: str | None = None, undone: str | None = None) -> None:
    """A mark without a message is shown by the post's footer."""

    async def answer(visit: Visit, id: int, flash: str | None) -> None:
        if not visit.wants_fragment:
            return visit.back(flash, anchor=f"p{id}")
        return visit.send(flash or footer_of(await _status(visit, id)))

    @page("POST", f"/posts/{{id}}/{verb}")
    async def add(visit: Visit, id: int) -> None:
        post = await visit.scene().original(id)
        if mark is Mark.BOOST:
            await marks.boost(visit.core, visit.viewer, post, None)
        else:
            await marks.mark_post(visit.core, visit.viewer, post, mark)
        await answer(visit, post.id, done)

    @page("POST", f"/posts/{{id}}/un{verb}")
    async def remove(visit: Visit, id: int) -> None:
        try:
            post = await visit.scene().original(id)
        finally:
            await marks.unmark_post(visit.core, visit.viewer, id, mark)  # even if it is hidden now
        await answer(visit, post.id, undone)


_serve("like", Mark.LIKE)
_serve("boost", Mark.BOOST)
_serve("bookmark", Mark.BOOKMARK, "Bookmarked.", "The bookmark is removed.")
_serve("pin", Mark.PIN, "Pinned to your profile.", "Unpinned.")
_serve("mute", Mark.MUTE, "This thread will not notify you.", "This thread will notify you again.")


@page("POST", "/posts/{id}/vote")
async def vote_in_poll(visit: Visit, id: int) -> None:
    """Every poll on a page is in the same form, so each ballot is named by its poll."""
    post = await visit.scene().one(id)
    if not (choices := visit.typed_value(f"ballots[{id}]")):
        raise Invalid("Choose an option first.")
    await vote(visit.core, visit.viewer, post, convert({"choices": choices}, Ballot).choices)
    if visit.wants_fragment:
        poll = entity(await poll_of(visit.scene(), id))
        return visit.send(macro("post.html", "poll")(poll, False))
    return visit.back(anchor=f"p{id}")


@page("POST", "/posts/{id}/delete")
async def delete(visit: Visit, params: Deletion, id: int) -> None:
    scene = visit.scene()
    post = await scene.one(id)
    posts.check_author(visit.viewer, post, "delete")
    if not params.sure:
        return visit.render(
            "post_deletion.html", id=id, card=card_of(scene, await _status(visit, id), None)
        )
    await posts.delete_post(visit.core, visit.viewer, post)
    if str(id) in visit.address:
        return visit.redirect("/home", "The post is deleted.")
    return visit.back("The post is deleted.")
