"""Polls. A poll has the id of its status."""

from chirrup.actions.polls import vote
from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.model.entities.statuses import Poll
from chirrup.reads.polls import poll_of


class Ballot(Params, frozen=True):
    choices: tuple[int, ...]


@route("GET", "/api/v1/polls/{id}", "read:statuses", Access.ANYONE)
async def get_poll(call: Call, id: int) -> Poll:
    return await poll_of(call.scene(), id)


@route("POST", "/api/v1/polls/{id}/votes", "write:statuses")
async def vote_in_poll(call: Call, params: Ballot, id: int) -> Poll:
    await vote(call.core, call.viewer, await call.scene().one(id), params.choices)
    return await poll_of(call.scene(), id)
