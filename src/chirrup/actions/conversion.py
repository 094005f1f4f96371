"""Converting queued video and audio. The queue is in SQL, so a crash loses nothing."""

import asyncio
import logging
from functools import partial
from pathlib import Path

from chirrup.actions.uploads import advance, locked, put_files
from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.backends.files.downloads import download
from chirrup.core import Core
from chirrup.media.decoders import FOR_QUICK_VIDEO, FOR_SLOW_VIDEO, Crashed
from chirrup.media.orders import Order
from chirrup.media.scratch import scratch_folder
from chirrup.model import clock
from chirrup.model.errors import Invalid, NotFound, Unavailable
from chirrup.model.ids import time_of
from chirrup.model.media import Media, Rendition, Stage
from chirrup.reads.media import own_media
from chirrup.store import media as store

MAX_ATTEMPTS = 3

_CHILDREN = {Stage.QUICK_QUEUE: FOR_QUICK_VIDEO, Stage.SLOW_QUEUE: FOR_SLOW_VIDEO}
_CLAIMS = 251  # a queue's uploads share these names, as SQLite keeps a file for each
_LOOKED_AT = 64
_POLL_SECONDS = 0.2
_BASE_SECONDS = 120
_SECONDS_PER_SECOND = 20
_MOST_SECONDS = 3 * 3600
_MISSING = (
    "The uploaded file cannot be found. "
    "All processes of this server need one media store: its admin should set S3_URL"
)

log = logging.getLogger(__name__)


async def convert_next(core: Core, queue: Stage) -> bool:
    """False if this queue holds nothing that no other process is at."""
    for media in await store.with_source(core.db, queue, _LOOKED_AT):
        if await _convert_if_free(core, media):
            return True
    return False


async def converted(core: Core, media: Media) -> Media:
    """Waits for the conversion, and does it if no other process has begun."""
    while media.stage in _CHILDREN:
        if not await _convert_if_free(core, media):
            await asyncio.sleep(_POLL_SECONDS)
        media = await own_media(core, media.account_id, media.id)
    return media


async def _convert_if_free(core: Core, seen: Media) -> bool:
    async with core.db.claim(f"upload-{seen.stage}-{time_of(seen.id) % _CLAIMS}") as is_claimed:
        if not is_claimed:
            return False
        media = (await store.owned(core.db, seen.account_id, [seen.id], clock.now())).get(seen.id)
        if not (media and media.source):
            return False
        if media.stage in _CHILDREN:
            await _convert(core, media)
        if media.stage not in _CHILDREN:
            await files_of(core.settings).delete(f"{media.folder}/{media.source}")
            media.source = None
            await advance(core, media, "source")
        return True


async def _convert(core: Core, media: Media) -> None:
    attempts = media.attempts
    try:
        if attempts >= MAX_ATTEMPTS:
            raise Invalid("The file is damaged, or needs too much memory to process")
        async with scratch_folder(core.settings) as scratch:
            made = await _make(core, media, scratch)
            await put_files(core, media, scratch, made.files())
    except Crashed as error:
        log.warning("Converting upload %d failed: %s", media.id, error)
    except Unavailable:
        if media.attempts > attempts:  # a full disk or a store that is away is not the file's fault
            media.attempts = attempts
            await advance(core, media, "attempts")
        raise
    except Invalid as refusal:
        media.stage, media.problem = Stage.FAILED, str(refusal)
        await advance(core, media, "problem")
    else:
        try:
            unused = await core.write(media.account_id, partial(_finish, media=media, made=made))
        except NotFound:
            return await files_of(core.settings).delete_folder(media.folder)
        media.stage = Stage.READY
        for name in unused:
            await files_of(core.settings).delete(f"{media.folder}/{name}")


async def _make(core: Core, media: Media, scratch: str) -> Rendition:
    source = Path(scratch, "source")
    try:
        await download(core.settings, f"{media.folder}/{media.source}", source)
    except FileNotFoundError as error:
        log.error(_MISSING)
        raise Invalid(_MISSING) from error
    media.attempts += 1  # beforehand, in case it takes the whole server down
    await advance(core, media, "attempts")
    seconds = min(_BASE_SECONDS + _SECONDS_PER_SECOND * media.rendition.seconds, _MOST_SECONDS)
    order = Order("convert", str(source), scratch, int(seconds))
    return (await _CHILDREN[media.stage].run(order)).rendition


async def _finish(tx: Transaction, media: Media, made: Rendition) -> set[str]:
    """Returns the files of the poster, if its owner has given a thumbnail instead."""
    current = await locked(tx, media)
    current.rendition = made.previewed_by(current.rendition) if current.rendition.feed else made
    current.stage = Stage.READY
    if not await store.advance(tx, current, ["rendition"]):
        raise NotFound
    return made.files() - current.rendition.files()
