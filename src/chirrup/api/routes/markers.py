"""How far the account has read its home timeline and its notifications."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from chirrup.actions.notifications import save_markers
from chirrup.api.call import Call
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model import clock
from chirrup.model.entities import notifications as entities
from chirrup.model.notifications import Marker
from chirrup.store import markers as store


class Timelines(Params, frozen=True):
    timeline: Annotated[tuple[str, ...], Meta(max_length=20)] = ()


class ReadingPosition(Params, frozen=True):
    last_read_id: Id


class ReadingPositions(Params, frozen=True):
    home: ReadingPosition | None = None
    notifications: ReadingPosition | None = None


@route("GET", "/api/v1/markers", "read:statuses")
async def get_markers(call: Call, params: Timelines) -> dict[str, entities.Marker]:
    markers = await store.of(call.core.db, call.viewer.id)
    return _entities(markers[name] for name in params.timeline if name in markers)


@route("POST", "/api/v1/markers", "write:statuses")
async def set_markers(call: Call, params: ReadingPositions) -> dict[str, entities.Marker]:
    given = {"home": params.home, "notifications": params.notifications}
    positions = {name: position.last_read_id for name, position in given.items() if position}
    return _entities(await save_markers(call.core, call.viewer.id, positions))


def _entities(markers: Iterable[Marker]) -> dict[str, entities.Marker]:
    return {
        each.timeline: entities.Marker(
            str(each.last_read_id), each.version, clock.iso(each.updated_at)
        )
        for each in markers
    }
