"""Keeps conversations in step with direct posts, in the same transaction, and marks them read."""

import hashlib

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import NotFound
from chirrup.model.posts import Post
from chirrup.store import conversations as store
from chirrup.store.notifying import hushed


async def file_post(tx: Transaction, post: Post) -> None:
    """For a direct post that is new, or edited and so may name more accounts."""
    members = _members(post)
    await tx.lock(*members)
    deaf = await hushed(tx, members, [post.account_id])
    hearing = [id for id in members if (id, post.account_id) not in deaf]
    await store.add_post(tx, hearing, _conversation_id(post, members), post.id, post.account_id)


async def unfile_post(tx: Transaction, post: Post) -> None:
    members = _members(post)
    await tx.lock(*members)
    await store.remove_post(tx, members, post.id)


async def mark_conversation(core: Core, account_id: int, id: int, *, is_read: bool) -> None:
    await core.write(account_id, lambda tx: store.set_read(tx, account_id, id, is_read=is_read))


async def delete_conversation(core: Core, account_id: int, id: int) -> None:
    """For this account alone. The posts stay, and a new one brings the conversation back."""

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        if not await store.delete(tx, account_id, id):
            raise NotFound

    await core.write(account_id, work)


def _members(post: Post) -> list[int]:
    return sorted({post.account_id, *(id for id, _ in post.mentions)})


def _conversation_id(post: Post, members: list[int]) -> int:
    """One thread among one set of people is one conversation."""
    name = repr((post.thread_id or post.id, members)).encode()
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest()) >> 1
