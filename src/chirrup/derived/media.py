"""Converts uploads, fetches link cards, and removes the files that nothing holds."""

import asyncio
from collections import defaultdict

from chirrup.actions.cards import give_card
from chirrup.actions.conversion import convert_next
from chirrup.actions.uploads import remove_expired
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.media.scratch import clear_abandoned
from chirrup.model.media import Stage
from chirrup.store import cards

_LINKS_IN_SIGHT = 256
_FETCHES_AT_ONCE = 16


@job(every_seconds=0.5, everywhere=True)
async def convert_quick_uploads(core: Core) -> None:
    while await convert_next(core, Stage.QUICK_QUEUE):
        pass


@job(every_seconds=2, everywhere=True)
async def convert_slow_uploads(core: Core) -> None:
    while await convert_next(core, Stage.SLOW_QUEUE):
        pass


@job(every_seconds=5)
async def remove_unused_media(core: Core) -> None:
    while await remove_expired(core):
        pass


@job(every_seconds=600, everywhere=True)
async def clear_scratch(core: Core) -> None:
    await asyncio.to_thread(clear_abandoned, core.settings)


@job(every_seconds=1)
async def fetch_link_cards(core: Core) -> None:
    """A new fetch starts whenever there is room, so a slow site keeps no other link waiting."""
    under_way: dict[str, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while core.settings.link_cards:
            post_ids = defaultdict(list)
            under_way = {url: task for url, task in under_way.items() if not task.done()}
            for post_id, url in await cards.waiting(core.db, _LINKS_IN_SIGHT):
                post_ids[url].append(post_id)
            for url, ids in post_ids.items():
                if url not in under_way and len(under_way) < _FETCHES_AT_ONCE:
                    under_way[url] = group.create_task(give_card(core, url, ids))
            if not under_way:
                return
            await asyncio.wait(under_way.values(), timeout=1, return_when=asyncio.FIRST_COMPLETED)
