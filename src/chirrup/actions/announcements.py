"""Publishing announcements, and answering them."""

from chirrup.actions.mentions import resolve_mentions
from chirrup.actions.moderation.audit import audit
from chirrup.actions.site import checked_text
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.announcements import MAX_ANNOUNCEMENT, MAX_REACTION_KINDS, Announcement
from chirrup.model.emoji import is_unicode_emoji
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.moderation.cases import SERVER
from chirrup.model.text import find_entities
from chirrup.reads.announcements import BOARD
from chirrup.store import announcements as store
from chirrup.store import emoji


async def announce(
    core: Core, text: str, ends_at: int | None = None, staff_id: int = SERVER
) -> int:
    text = checked_text("Announcement", text, MAX_ANNOUNCEMENT)
    mentions = await resolve_mentions(core, find_entities(text))

    async def work(tx: Transaction) -> int:
        id = tx.new_id()
        await store.ANNOUNCEMENTS.insert(tx, Announcement(id, text, mentions, ends_at))
        tx.expire(BOARD, 0)
        await audit(tx, staff_id, "create_announcement", text)
        return id

    return await core.write(0, work)


async def remove_announcement(core: Core, id: int, staff_id: int = SERVER) -> None:
    async def work(tx: Transaction) -> None:
        await tx.lock(id)
        if (text := await store.delete(tx, id)) is None:
            raise NotFound(f"There is no announcement {id}")
        await audit(tx, staff_id, "delete_announcement", text)
        tx.expire(BOARD, 0)

    await core.write(0, work)


async def dismiss(core: Core, account_id: int, id: int) -> None:
    async def work(tx: Transaction) -> None:
        await _hold(tx, id)
        await store.dismiss(tx, account_id, id)

    await core.write(account_id, work)


async def react(core: Core, account_id: int, id: int, name: str) -> None:
    async def work(tx: Transaction) -> None:
        await _hold(tx, id)
        if not is_unicode_emoji(name) and not await emoji.named(tx, [name]):
            raise Invalid("A reaction must be one emoji, or the shortcode of a custom one")
        kinds = {kind for _, kind, _ in await store.reaction_counts(tx, [id])}
        if len(kinds | {name}) > MAX_REACTION_KINDS:
            raise Invalid(f"An announcement can have {MAX_REACTION_KINDS} different reactions")
        await store.add_reaction(tx, account_id, id, name)
        tx.expire(BOARD, 0)

    await core.write(account_id, work)


async def withdraw_reaction(core: Core, account_id: int, id: int, name: str) -> None:
    async def work(tx: Transaction) -> None:
        await _hold(tx, id)
        await store.delete_reaction(tx, account_id, id, name)
        tx.expire(BOARD, 0)

    await core.write(account_id, work)


async def _hold(tx: Transaction, id: int) -> None:
    await tx.lock(id)
    if all(each.id != id for each in await store.current(tx, clock.now())):
        raise NotFound
