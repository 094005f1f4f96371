"""Taking uploads, and changing or removing those that are not yet posted."""

import asyncio
import secrets
from collections.abc import Iterable
from pathlib import Path

from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.media.decoders import FOR_PICTURES, Crashed
from chirrup.media.formats import format_of_file
from chirrup.media.orders import Order, Result
from chirrup.media.scratch import scratch_folder
from chirrup.model import clock
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.lengths import check_length, check_size
from chirrup.model.media import MAX_DESCRIPTION, Caption, Media, Purpose, Stage, Upload
from chirrup.model.text import count_characters
from chirrup.store import media as store
from chirrup.store import posts

LOOSE_SPAN = clock.DAY  # how long an upload waits to be posted
REDRAFT_SPAN = clock.HOUR  # and one whose post was deleted, to be posted again
MAX_LOOSE = 200

_TAKING_SECONDS = 60
_REMOVED_AT_ONCE = 100


async def upload(
    core: Core, account_id: int, file: Upload, caption: Caption, thumbnail: Upload | None = None
) -> Media:
    """A picture is ready when this returns. Video and audio have been checked, and are queued."""
    check_caption(caption)
    # Those of deleted posts do not count: their owner could not make room by removing them.
    if await store.count_loose(core.db, account_id, clock.now() + REDRAFT_SPAN) >= MAX_LOOSE:
        raise Invalid(f"You have {MAX_LOOSE} uploads that are in no post. Post or delete some")
    return await take(core, account_id, file, "post", caption, thumbnail)


async def take(
    core: Core,
    account_id: int,
    file: Upload,
    purpose: Purpose,
    caption: Caption | None = None,
    thumbnail: Upload | None = None,
) -> Media:
    """Processes and stores a file. It is removed after `LOOSE_SPAN` unless something holds it."""
    async with scratch_folder(core.settings) as scratch:
        result = await _process(file, scratch, purpose)
        made = result.rendition
        if thumbnail and made.kind != "image":
            made = made.previewed_by((await _process(thumbnail, scratch, "preview")).rendition)
        media = Media(0, account_id, _secret(), Stage.STORING, made, clock.now() + LOOSE_SPAN)
        if caption:
            media.description, media.focus = caption.description or "", caption.focus
        if made.kind != "image":
            media.source = _secret()

        async def insert(tx: Transaction) -> None:
            media.id = tx.new_id()
            await store.MEDIA.insert(tx, media)

        await core.write(account_id, insert)
        await put_files(core, media, scratch, made.files())
    media.stage = Stage.READY
    if media.source:
        await files_of(core.settings).put(f"{media.folder}/{media.source}", file.path)
        media.stage = Stage.SLOW_QUEUE if result.is_slow else Stage.QUICK_QUEUE
    if not await advance(core, media):
        raise NotFound
    return media


async def amend(core: Core, media: Media, caption: Caption, thumbnail: Upload | None) -> None:
    check_caption(caption)
    await _check_not_posted(core, media)
    previews = None
    if thumbnail and media.rendition.kind != "image":
        async with scratch_folder(core.settings) as scratch:
            previews = (await _process(thumbnail, scratch, "preview")).rendition
            await put_files(core, media, scratch, previews.files())

    async def work(tx: Transaction) -> set[str]:
        current = await locked(tx, media)
        if current.holder_id != media.holder_id:
            raise Invalid("The upload has just been attached to a post")
        before = current.rendition.files()
        if caption.description is not None:
            current.description = caption.description
        current.focus = caption.focus or current.focus
        if previews:
            current.rendition = current.rendition.previewed_by(previews)
        await store.MEDIA.update(tx, current, ["description", "focus", "rendition"])
        return before - current.rendition.files()

    for name in await core.write(media.account_id, work):
        await files_of(core.settings).delete(f"{media.folder}/{name}")


async def discard(core: Core, media: Media) -> None:
    if not await core.write(media.account_id, lambda tx: store.set_expiry(tx, [media.id], 0)):
        raise Invalid("The upload is in use, and goes when its post does")


async def remove_expired(core: Core) -> bool:
    """Removes some uploads that nothing holds, with their files. False if there were none."""
    now = clock.now()
    if not (ids := await store.expired(core.db, now, _REMOVED_AT_ONCE)):
        return False
    doomed = await core.write(0, lambda tx: store.begin_removal(tx, ids, now))
    for _, folder in doomed:
        await files_of(core.settings).delete_folder(folder)
    await core.write(0, lambda tx: store.delete(tx, [id for id, _ in doomed]))
    return True


def check_caption(caption: Caption) -> None:
    if text := caption.description:
        check_size("Description", text, MAX_DESCRIPTION)
        check_length("Description", text, count_characters(text), MAX_DESCRIPTION)


async def put_files(core: Core, media: Media, scratch: str, names: Iterable[str]) -> None:
    files = files_of(core.settings)
    await asyncio.gather(*(files.put(f"{media.folder}/{n}", Path(scratch, n)) for n in names))


async def advance(core: Core, media: Media, *fields: str) -> bool:
    """Saves its stage and these fields. If it was removed meanwhile, so are its newest files."""
    is_kept = await core.write(media.account_id, lambda tx: store.advance(tx, media, fields))
    if not is_kept:
        await files_of(core.settings).delete_folder(media.folder)
    return is_kept


async def locked(tx: Transaction, media: Media) -> Media:
    await tx.lock(media.id)
    if current := (await store.owned(tx, media.account_id, [media.id], clock.now())).get(media.id):
        return current
    raise NotFound


async def _check_not_posted(core: Core, media: Media) -> None:
    if media.holder_id and await posts.by_ids(core.db, [media.holder_id]):
        raise Invalid("The upload has been posted. Edit the post, with media_attributes")


async def _process(file: Upload, scratch: str, purpose: Purpose) -> Result:
    format_of_file(file.path)  # refuses what no child should be given
    try:
        return await FOR_PICTURES.run(
            Order("take", str(file.path), scratch, _TAKING_SECONDS, purpose)
        )
    except Crashed as error:
        raise Invalid("The file is damaged, or needs too much memory to process") from error


def _secret() -> str:
    return secrets.token_hex(16)
