"""Gives a writer their words back when their session ended while they wrote."""

from contextlib import suppress

import falcon
from falcon.asgi.multipart import BodyPart

from chirrup.api.body import read_parameters
from chirrup.api.files import Spool, file_fields
from chirrup.model.errors import Refusal
from chirrup.web.routing import WebPage
from chirrup.web.visit import Visit


class _Bin(Spool):
    """No file is stored for someone who is not logged in."""

    most_bytes = 0

    async def receive(self, name: str, label: str, part: BodyPart) -> None:
        return None


async def unsent_words(visit: Visit, page: WebPage) -> str:
    if not (page.keeps and page.params) or visit.wants_fragment or visit.is_from_elsewhere:
        return ""
    if visit.typed is None and visit.request.content_length:
        spool = _Bin(visit.core.settings, file_fields(page.params))
        with suppress(Refusal, falcon.HTTPError):
            visit.typed = await read_parameters(visit.request, spool)
    return visit.typed_text(page.keeps)
