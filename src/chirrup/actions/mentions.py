"""Finds the accounts that a text names."""

from collections.abc import Iterable

from chirrup.core import Core
from chirrup.model.markup import local_name
from chirrup.model.text import Entity, Kind
from chirrup.store import accounts


async def resolve_mentions(core: Core, entities: Iterable[Entity]) -> tuple[tuple[int, str], ...]:
    """Each one's id and username, in the order of the text."""
    names = {
        name: None
        for entity in entities
        if entity.kind is Kind.MENTION and (name := local_name(entity, core.settings.url))
    }
    if not names:
        return ()
    found = {row[1].lower(): row for row in await accounts.active_named(core.db, list(names))}
    return tuple([found[name] for name in names if name in found])
