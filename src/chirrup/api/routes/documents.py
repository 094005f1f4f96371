"""The server's long description, privacy policy and terms."""

from chirrup.api.call import Call
from chirrup.api.routing import Access, route
from chirrup.model import clock, markup
from chirrup.model.entities import instance as entities
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.site import Document, DocumentKind
from chirrup.model.text import find_entities
from chirrup.reads.site import versions_of


@route("GET", "/api/v1/instance/extended_description", access=Access.IGNORED)
async def get_extended_description(call: Call) -> entities.Document:
    return await _newest(call, DocumentKind.ABOUT) or entities.Document(None, "")


@route("GET", "/api/v1/instance/privacy_policy", access=Access.IGNORED)
async def get_privacy_policy(call: Call) -> entities.Document:
    """404 until an admin has published one."""
    if policy := await _newest(call, DocumentKind.PRIVACY):
        return policy
    raise NotFound


@route("GET", "/api/v1/instance/terms_of_service", access=Access.IGNORED)
async def get_terms(call: Call) -> entities.TermsOfService:
    """404 until an admin has published them."""
    return await _terms(call, None)


@route("GET", "/api/v1/instance/terms_of_service/{date}", access=Access.IGNORED)
async def get_terms_of_date(call: Call, date: str) -> entities.TermsOfService:
    return await _terms(call, date)


async def _newest(call: Call, kind: DocumentKind) -> entities.Document | None:
    if versions := await versions_of(call.core, kind):
        return entities.Document(clock.iso(time_of(versions[0].id)), _html(call, versions[0]))
    return None


async def _terms(call: Call, date: str | None) -> entities.TermsOfService:
    succeeded_by = None
    for version in await versions_of(call.core, DocumentKind.TERMS):
        published = clock.iso_date(time_of(version.id))
        if date in (None, published):
            html = _html(call, version)
            return entities.TermsOfService(published, succeeded_by is None, html, succeeded_by)
        succeeded_by = published
    raise NotFound


def _html(call: Call, version: Document) -> str:
    return markup.to_html(version.text, find_entities(version.text), (), call.core.settings.url)
