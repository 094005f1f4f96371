"""Giving uploads to posts and profiles, which then keep them from being removed."""

from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec

from chirrup.actions.uploads import check_caption
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.events.accounts import ProfileChanged
from chirrup.model.media import MAX_ATTACHMENTS, Attachment, Caption, Media, Stage
from chirrup.model.posts import Post
from chirrup.reads.accounts import ACCOUNTS
from chirrup.store import accounts
from chirrup.store import media as store

ProfilePicture = Literal["avatar", "header"]


async def attachments_for(
    core: Core, post: Post, ids: Sequence[int], captions: Mapping[int, Caption]
) -> tuple[Attachment, ...]:
    ids = list(dict.fromkeys(ids))
    if len(ids) > MAX_ATTACHMENTS:
        raise Invalid(f"Cannot attach more than {MAX_ATTACHMENTS} files")
    found = await store.owned(core.db, post.account_id, ids, clock.now())
    return tuple(_attachment(id, found.get(id), captions.get(id, Caption())) for id in ids)


async def hold(tx: Transaction, ids: Sequence[int], holder_id: int) -> None:
    await tx.lock(*ids)
    if await store.hold(tx, ids, holder_id) != len(ids):
        raise Invalid("An attachment has been removed, or already belongs to another post")


async def hold_edited(tx: Transaction, post: Post) -> None:
    """The captions are kept too, for a later edit or a redraft. The history keeps the old files."""
    await hold(tx, post.media_ids, post.id)
    held = await store.owned(tx, post.account_id, post.media_ids, clock.now())
    for each in post.attachments:
        media = held[each.id]
        media.description, media.focus = each.description, each.focus
        await store.MEDIA.update(tx, media, ["description", "focus"])


async def set_profile_pictures(
    core: Core, account_id: int, pictures: Mapping[ProfilePicture, Media | None]
) -> None:
    """None removes one."""

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        [account] = await accounts.by_ids(tx, [account_id])
        if account.standing != Standing.ACTIVE:
            raise NotFound
        for name, media in pictures.items():
            if old := getattr(account, name):
                await store.release_folder(tx, account_id, old.partition("/")[0])
            if media:
                await hold(tx, [media.id], account_id)
            setattr(account, name, media and f"{media.folder}/{media.rendition.file}")
        await accounts.ACCOUNTS.update(tx, account, list(pictures))
        tx.expire(ACCOUNTS, account_id)
        tx.emit(ProfileChanged(account_id))

    if pictures:
        await core.write(account_id, work)


def _attachment(id: int, media: Media | None, caption: Caption) -> Attachment:
    if media is None:
        raise Invalid(f"Media {id} was not found. An upload that is not posted lasts a day")
    if media.problem:
        raise Invalid(f"Media {id} could not be processed: {media.problem}")
    if media.stage != Stage.READY:
        raise Invalid("Cannot attach files that have not finished processing. Try again shortly")
    check_caption(caption)
    said = {name: new for name, new in msgspec.structs.asdict(caption).items() if new is not None}
    return msgspec.structs.replace(media.attachment(), **said)
