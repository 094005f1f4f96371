"""What is trending, and keeping something out of it."""

from typing import Literal

from chirrup.actions.trends import set_hidden, subject_named
from chirrup.api.params import Params
from chirrup.model.errors import NotFound
from chirrup.model.posts import Visibility
from chirrup.model.trends import TrendKind
from chirrup.reads import trends as reads
from chirrup.web.cards import cards_of
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit

_KINDS = {"tags": TrendKind.TAG, "links": TrendKind.LINK, "posts": TrendKind.POST}


class Shown(Params, frozen=True):
    kind: Literal["tags", "links", "posts"] = "tags"


class Review(Params, frozen=True):
    what: str = ""
    hide: bool = True


@page("GET", "/admin/trends", Access.MODERATOR)
async def trends(visit: Visit, params: Shown) -> None:
    board = await reads.board(visit.core, _KINDS[params.kind])
    cards = {}
    if params.kind == "posts":
        scene = visit.scene()
        posts = await scene.visible([int(each.subject) for each in board])
        cards = dict(
            zip([post.id for post in posts], await cards_of(scene, posts, None), strict=True)
        )
        board = [each for each in board if each.subject in cards]
    visit.render("console/trends.html", kind=params.kind, trends=board, cards=cards)


@page("POST", "/admin/trends", Access.MODERATOR)
async def review_trend(visit: Visit, params: Review) -> None:
    kind, subject = subject_named(params.what.strip(), visit.core.settings.url)
    if kind is TrendKind.POST:
        post = await visit.scene().original(int(subject))
        if post.visibility != Visibility.PUBLIC:
            raise NotFound
    await set_hidden(visit.core, kind, subject, is_hidden=params.hide, staff_id=visit.viewer.id)
    outcome = "is kept out of the trends" if params.hide else "can trend again"
    visit.back(f"The {kind.name.lower()} {outcome}.", default="/admin/trends")
