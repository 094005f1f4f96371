"""What the server says of itself: its description, rules, documents and announcements."""

from chirrup.actions import announcements as actions
from chirrup.api.params import Params
from chirrup.model.ids import time_of
from chirrup.model.site import DocumentKind
from chirrup.reads import site
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.announcements import announcements_for
from chirrup.store.accounts import first_admin_id
from chirrup.web.routing import Access, page
from chirrup.web.templating import entity
from chirrup.web.visit import Visit


class Reaction(Params, frozen=True):
    add: str = ""
    remove: str = ""


@page("GET", "/about", Access.VISITOR)
async def about(visit: Visit) -> None:
    core = visit.core
    admin_id = await first_admin_id(core.db)
    visit.render(
        "discover/about.html",
        document=await _newest(visit, DocumentKind.ABOUT),
        rules=await site.current_rules(core),
        census=await site.latest_census(core),
        admin=await core.load_one(ACCOUNTS, admin_id) if admin_id else None,
    )


@page("GET", "/about/terms", Access.VISITOR)
async def terms(visit: Visit) -> None:
    document = await _newest(visit, DocumentKind.TERMS)
    visit.render("discover/document.html", name="Terms of service", document=document)


@page("GET", "/about/privacy", Access.VISITOR)
async def privacy(visit: Visit) -> None:
    document = await _newest(visit, DocumentKind.PRIVACY)
    visit.render("discover/document.html", name="Privacy policy", document=document)


@page("GET", "/announcements")
async def announcements(visit: Visit) -> None:
    found = await announcements_for(visit.core, visit.viewer.id)
    newest_first = sorted(found, key=lambda each: -int(each.id))
    visit.render("member/announcements.html", announcements=list(map(entity, newest_first)))


@page("POST", "/announcements/{id}/dismiss")
async def dismiss(visit: Visit, id: int) -> None:
    await actions.dismiss(visit.core, visit.viewer.id, id)
    visit.back(default="/announcements")


@page("POST", "/announcements/{id}/react", form=announcements)
async def react(visit: Visit, params: Reaction, id: int) -> None:
    if params.remove:
        await actions.withdraw_reaction(visit.core, visit.viewer.id, id, params.remove)
    else:
        await actions.react(visit.core, visit.viewer.id, id, params.add)
    visit.back(anchor=f"a{id}", default="/announcements")


async def _newest(visit: Visit, kind: DocumentKind) -> tuple[str, int] | None:
    """Its HTML, and when it was published."""
    if versions := await site.versions_of(visit.core, kind):
        return site.document_html(visit.core, versions[0]), time_of(versions[0].id)
    return None
