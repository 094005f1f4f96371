"""One address and one id for the spellings of a link."""

import hashlib
import re

from chirrup.model.text import Kind, find_entities

_PARTS = re.compile(r"([^/]*//[^/?#]*)([^?#]*)\??([^#]*)")
_TRACKING = ("utm_", "fbclid=", "gclid=")
_MOST_OF_A_POST = 4


def links_in(text: str) -> dict[int, str]:
    """The first few, by id, without their fragments and tracking parameters."""
    links = {}
    for entity in find_entities(text):
        if entity.kind is Kind.LINK and (parts := _PARTS.match(entity.value)):
            origin, path, query = parts.groups()
            url = origin.lower() + (path or "/")
            if kept := [pair for pair in query.split("&") if pair and not is_tracking(pair)]:
                url += "?" + "&".join(kept)
            links[_id_of(url)] = url
            if len(links) == _MOST_OF_A_POST:
                break
    return links


def link_id(address: str) -> int | None:
    return next(iter(links_in(address)), None)


def is_tracking(pair: str) -> bool:
    return pair.startswith(_TRACKING)


def _id_of(url: str) -> int:
    return int.from_bytes(hashlib.blake2b(url.encode(), digest_size=8).digest()) >> 1
