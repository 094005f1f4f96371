"""Following hashtags, and featuring them on one's profile. Each can be repeated."""

from chirrup.actions.moderation.enforcing import report_profile
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid
from chirrup.model.events.accounts import SourcesChanged
from chirrup.model.tags import MAX_TAG_LENGTH, MOST_CHOSEN, ChosenTag, TagUse, tag_name
from chirrup.model.text import tag_key
from chirrup.reads.moderation.content_rules import check_profile
from chirrup.reads.viewers import VIEWERS
from chirrup.store import tags as store

_NOT_A_TAG = (
    f"A hashtag is up to {MAX_TAG_LENGTH} letters, numbers and underscores, and needs a letter"
)


async def choose_tag(core: Core, account_id: int, use: TagUse, given: str) -> str:
    """Returns the tag's key."""
    name = _checked(given)
    key = tag_key(name)
    breaches = await check_profile(core, "This hashtag", [name]) if use == TagUse.FEATURE else []

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        chosen = await store.chosen_keys(tx, account_id, use)
        if key in chosen:
            return
        if len(chosen) >= MOST_CHOSEN[use]:
            raise Invalid(f"You cannot {use.name.lower()} more than {MOST_CHOSEN[use]} hashtags")
        await store.CHOSEN_TAGS.insert(tx, ChosenTag(account_id, use, key, name, tx.new_id()))
        await report_profile(tx, account_id, breaches)
        _note_change(tx, account_id, use)

    await core.write(account_id, work)
    return key


async def drop_tag(core: Core, account_id: int, use: TagUse, given: str) -> None:
    key = tag_key(_checked(given))

    async def work(tx: Transaction) -> None:
        if await store.delete_chosen(tx, account_id, use, key):
            _note_change(tx, account_id, use)

    await core.write(account_id, work)


def _checked(given: str) -> str:
    if name := tag_name(given):
        return name
    raise Invalid(_NOT_A_TAG)


def _note_change(tx: Transaction, account_id: int, use: TagUse) -> None:
    if use == TagUse.FOLLOW:
        tx.expire(VIEWERS, account_id)
        tx.emit(SourcesChanged(account_id))
