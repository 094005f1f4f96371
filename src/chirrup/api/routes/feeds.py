"""Ranked feeds, the reasons for their order, and the reader's say in it."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from chirrup.actions import feed_choices
from chirrup.api.call import Call
from chirrup.api.paging import Paging
from chirrup.api.params import Params
from chirrup.api.ranked import ranked_page
from chirrup.api.routing import route
from chirrup.model.entities.ranking import FeedChoices, Why
from chirrup.model.entities.statuses import Status
from chirrup.model.ranking import FeedName
from chirrup.reads import reasons

Weight = Annotated[float, Meta(ge=0, le=100)]

_FEEDS = "/api/v1/chirrup/feeds"


class WeightChanges(Params, frozen=True):
    engagement: Weight | None = None
    recency: Weight | None = None
    closeness: Weight | None = None
    content: Weight | None = None
    quality: Weight | None = None


class Amount(Params, frozen=True):
    show: Literal["more", "less", "usual"]


class InFeed(Params, frozen=True):
    feed: FeedName = "for_you"


@route("GET", f"{_FEEDS}/for_you", "read:statuses", returns=list[Status])
async def for_you(call: Call, params: Paging) -> bytes:
    """Followed accounts' posts, by how much they should matter to the reader."""
    return await ranked_page(call, "for_you", params)


@route("GET", f"{_FEEDS}/top", "read:statuses", returns=list[Status])
async def top(call: Call, params: Paging) -> bytes:
    """Followed accounts' posts, by likes, boosts and followers, decayed by age."""
    return await ranked_page(call, "top", params)


@route("GET", f"{_FEEDS}/catch_up", "read:statuses", returns=list[Status])
async def catch_up(call: Call, params: Paging) -> bytes:
    """The best since the reader's home marker, favouring accounts that rarely post."""
    return await ranked_page(call, "catch_up", params)


@route("GET", "/api/v1/chirrup/statuses/{id}/why", "read:statuses")
async def why(call: Call, params: InFeed, id: int) -> Why:
    """Each signal's share of the score that the post has in a ranked feed now."""
    return await reasons.why(call.scene(), id, params.feed)


@route("GET", f"{_FEEDS}/weights", "read:accounts")
async def get_weights(call: Call) -> FeedChoices:
    """The weights of For you, and the accounts of which the reader wants more or less."""
    return await reasons.choices_of(call.core, call.viewer)


@route("PUT", f"{_FEEDS}/weights", "write:accounts")
async def set_weights(call: Call, params: WeightChanges) -> FeedChoices:
    """Changes the weights given. Only their proportions matter."""
    changes = {name: value for name, value in asdict(params).items() if value is not None}
    await feed_choices.set_weights(call.core, call.viewer.id, changes)
    return await get_weights(call)


@route("DELETE", f"{_FEEDS}/weights", "write:accounts")
async def reset_weights(call: Call) -> FeedChoices:
    """Goes back to the usual weights."""
    await feed_choices.reset_weights(call.core, call.viewer.id)
    return await get_weights(call)


@route("PUT", f"{_FEEDS}/accounts/{{id}}", "write:accounts")
async def set_amount(call: Call, params: Amount, id: int) -> FeedChoices:
    """Asks for more or less of a followed account in every ranked feed."""
    nudge = None if params.show == "usual" else params.show
    await feed_choices.set_nudge(call.core, call.viewer, id, nudge)
    return await get_weights(call)
