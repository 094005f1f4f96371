"""Keeps the search index in step with the log, and in shape."""

import logging
from collections.abc import Sequence

from chirrup.backends.database import Work
from chirrup.core import Core
from chirrup.derived.registry import consumer, job
from chirrup.model.events.base import Entry
from chirrup.search.building import tend
from chirrup.search.indexing import index_posts, posts_named
from chirrup.search.slices import CONSUMER

log = logging.getLogger(__name__)


# A commit costs as much as several hundred posts, so there are as few as "within a second" allows.
@consumer(CONSUMER, rest_seconds=0.4, batch=4000)
async def index_changes(core: Core, entries: Sequence[Entry]) -> Work[None] | None:
    named = posts_named(entries)
    return await index_posts(core, named) if named else None


@job(every_seconds=2)
async def tend_search_index(core: Core) -> None:
    if core.search_index:
        await tend(core, core.search_index, log.info)
