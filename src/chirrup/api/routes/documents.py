"""The server's long description, privacy policy and terms."""

from chirrup.api.call import Call
from chirrup.api.routing import Access, route
from chirrup.model import clock
from chirrup.model.entities import instance as entities
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.site import DocumentKind
from chirrup.reads.site import document_html, versions_of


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
        html = document_html(call.core, versions[0])
        return entities.Document(clock.iso(time_of(versions[0].id)), html)
    return None


async def _terms(call: Call, date: str | None) -> entities.TermsOfService:
    succeeded_by = None
    for version in await versions_of(call.core, DocumentKind.TERMS):
        published = clock.iso_date(time_of(version.id))
        if date in (None, published):
            html = document_html(call.core, version)
            return entities.TermsOfService(published, succeeded_by is None, html, succeeded_by)
        succeeded_by = published
    raise NotFound
