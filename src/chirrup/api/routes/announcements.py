"""Announcements."""

from chirrup.actions import announcements as actions
from chirrup.api.call import Call
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.announcements import Announcement
from chirrup.reads.announcements import announcements_for


@route("GET", "/api/v1/announcements")
async def get_announcements(call: Call) -> list[Announcement]:
    """Dismissed ones are included, with `read` set."""
    return await announcements_for(call.core, call.viewer.id)


@route("POST", "/api/v1/announcements/{id}/dismiss", "write:accounts")
async def dismiss_announcement(call: Call, id: int) -> Empty:
    await actions.dismiss(call.core, call.viewer.id, id)
    return {}


@route("PUT", "/api/v1/announcements/{id}/reactions/{name}", "write:favourites")
async def add_reaction(call: Call, id: int, name: str) -> Empty:
    await actions.react(call.core, call.viewer.id, id, name)
    return {}


@route("DELETE", "/api/v1/announcements/{id}/reactions/{name}", "write:favourites")
async def remove_reaction(call: Call, id: int, name: str) -> Empty:
    await actions.withdraw_reaction(call.core, call.viewer.id, id, name)
    return {}
