"""Profiles, and what one account does about another."""

from collections.abc import Awaitable, Callable
from functools import partial

from chirrup.actions import follows, relations
from chirrup.core import Core
from chirrup.model.paging import Span
from chirrup.reads.account_posts import Choice, account_timeline
from chirrup.reads.accounts import account_named
from chirrup.reads.relations import relationships
from chirrup.web.cards import Older, cards_of, feed_of
from chirrup.web.routing import Access, page
from chirrup.web.templating import entity, macro
from chirrup.web.visit import Visit

Action = Callable[[Core, int, int], Awaitable[object]]


@page("GET", "/@{name}", Access.VISITOR)
async def profile(visit: Visit, params: Older, name: str) -> None:
    scene, span = visit.scene(), params.span()
    account = await account_named(visit.core, name)
    found = await account_timeline(scene, account.id, span, Choice())
    pins = await account_timeline(scene, account.id, Span(span.limit), Choice(pinned=True))
    visit.render(
        "profile.html",
        account=entity(account),
        pinned=[] if params.max_id else await cards_of(scene, pins.items, "account"),
        feed=await feed_of(scene, found, "account"),
    )


def _serve(verb: str, action: Action, flash: str | None) -> None:
    @page("POST", f"/accounts/{{id}}/{verb}")
    async def relate(visit: Visit, id: int) -> None:
        await action(visit.core, visit.viewer.id, id)
        if visit.wants_fragment and (now := await relationships(visit.core, visit.viewer.id, [id])):
            return visit.send(macro("show.html", "follow_button")(now[0]))
        return visit.back(flash)


_serve("follow", follows.follow, None)
_serve("unfollow", follows.unfollow, None)
_serve("remove_follower", follows.remove_follower, "They no longer follow you.")
_serve("mute", partial(relations.mute, notifications=True, seconds=0), "Muted.")
_serve("unmute", relations.unmute, "Unmuted.")
_serve("block", relations.block, "Blocked.")
_serve("unblock", relations.unblock, "Unblocked.")
