"""Who follows whom, who asks to, and who liked or boosted a post."""

from chirrup.actions import follows
from chirrup.model.posts import Mark
from chirrup.reads.accounts import account_named
from chirrup.reads.marked import marked_by
from chirrup.reads.relations import askers, follow_list
from chirrup.web.addresses import author_at
from chirrup.web.paging import Older, older_than
from chirrup.web.people import rows_of
from chirrup.web.routing import Access, page
from chirrup.web.templating import entity
from chirrup.web.visit import Visit

_PAGE = 40


@page("GET", "/@{name}/followers", Access.VISITOR)
async def followers(visit: Visit, params: Older, name: str) -> None:
    await _show_follows(visit, params, name, are_followers=True)


@page("GET", "/@{name}/following", Access.VISITOR)
async def following(visit: Visit, params: Older, name: str) -> None:
    await _show_follows(visit, params, name, are_followers=False)


@page("GET", "/@{name}/{id}/likes", Access.VISITOR)
async def liked_by(visit: Visit, params: Older, name: str, id: int) -> None:
    await _show_marks(visit, params, name, id, Mark.LIKE)


@page("GET", "/@{name}/{id}/boosts", Access.VISITOR)
async def boosted_by(visit: Visit, params: Older, name: str, id: int) -> None:
    await _show_marks(visit, params, name, id, Mark.BOOST)


@page("GET", "/follow_requests")
async def follow_requests(visit: Visit, params: Older) -> None:
    found = await askers(visit.core, visit.viewer, params.span(_PAGE))
    visit.render("member/follow_requests.html", askers=found.items, older=older_than(found))


@page("POST", "/follow_requests/{id}/accept")
async def accept(visit: Visit, id: int) -> None:
    await follows.accept(visit.core, visit.viewer.id, id)
    visit.back("They now follow you.", default="/follow_requests")


@page("POST", "/follow_requests/{id}/reject")
async def reject(visit: Visit, id: int) -> None:
    await follows.reject(visit.core, visit.viewer.id, id)
    visit.back("Declined. They are not told.", default="/follow_requests")


async def _show_follows(visit: Visit, params: Older, name: str, *, are_followers: bool) -> None:
    account = await account_named(visit.core, name)
    span = params.span(_PAGE)
    found = await follow_list(visit.core, visit.viewer, account.id, span, followers=are_followers)
    visit.render(
        "discover/follows.html",
        account=entity(account),
        is_own=account.id == visit.viewer.id,
        are_followers=are_followers,
        people=await rows_of(visit, found.items),
        older=older_than(found),
    )


async def _show_marks(visit: Visit, params: Older, name: str, id: int, mark: Mark) -> None:
    scene = visit.scene()
    author = await author_at(scene, name, id)
    found = await marked_by(scene, id, mark, params.span(_PAGE))
    visit.render(
        "discover/marks.html",
        post_address=f"/@{author.username}/{id}",
        are_likes=mark is Mark.LIKE,
        people=await rows_of(visit, found.items),
        older=older_than(found),
    )
