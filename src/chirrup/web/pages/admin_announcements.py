"""Telling everyone something."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions.announcements import announce, remove_announcement
from chirrup.api.params import Params
from chirrup.model import clock
from chirrup.reads.announcements import announcements_for
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


class NewAnnouncement(Params, frozen=True):
    text: str = ""
    days: Annotated[int, Meta(ge=0, le=365)] = 0  # 0: until it is removed


@page("GET", "/admin/announcements", Access.ADMIN)
async def announcements(visit: Visit) -> None:
    current = await announcements_for(visit.core, visit.viewer.id)
    visit.render("console/announcements.html", announcements=current[::-1])


@page("POST", "/admin/announcements", Access.ADMIN)
async def publish_announcement(visit: Visit, params: NewAnnouncement) -> None:
    ends_at = clock.now() + params.days * clock.DAY if params.days else None
    await announce(visit.core, params.text, ends_at, visit.viewer.id)
    visit.redirect("/admin/announcements", "The announcement is published.")


@page("POST", "/admin/announcements/{id}/delete", Access.ADMIN)
async def delete_announcement(visit: Visit, id: int) -> None:
    await remove_announcement(visit.core, id, visit.viewer.id)
    visit.redirect("/admin/announcements", "The announcement is removed.")
