"""A withheld post's files move to a new secret address, so that the old one answers no more.

That costs a request for a file nothing, and holds too where a bucket serves them itself.
"""

import secrets
from functools import partial

from msgspec.structs import replace

from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.model.media import Attachment
from chirrup.model.posts import Post
from chirrup.store import posts, revisions
from chirrup.store.moderation import media_moves as store

_AT_ONCE = 50


async def readdress(tx: Transaction, post: Post) -> None:
    """Changes the rows. `move_files` must follow the commit."""
    folders = {}
    for media_id, old in await store.held_by(tx, post.id):
        folders[media_id] = secrets.token_hex(16)
        await store.begin(tx, media_id, old, folders[media_id])

    def moved(attachments: tuple[Attachment, ...]) -> tuple[Attachment, ...]:
        return tuple(replace(one, folder=folders.get(one.id, one.folder)) for one in attachments)

    if folders:
        post.attachments = moved(post.attachments)
        await posts.POSTS.update(tx, post, ["attachments"])
        history = await revisions.of_post(tx, post.id)
        await revisions.delete(tx, post.id)
        for each in history:
            await revisions.REVISIONS.insert(tx, replace(each, attachments=moved(each.attachments)))


async def move_files(core: Core) -> None:
    """One process at a time, in order: a file may be due to move twice."""
    if not await store.oldest(core.db, 1):
        return
    files = files_of(core.settings)
    async with core.db.claim("media_moves") as is_claimed:
        while is_claimed and (moves := await store.oldest(core.db, _AT_ONCE)):
            for id, media_id, old, new in moves:
                await files.move_folder(old, new)
                if not await store.is_kept(core.db, media_id):
                    await files.delete_folder(new)
                await core.write(0, partial(store.finish, id=id))
