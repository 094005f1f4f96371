"""Fills in a profile from an archive's. What the account has already is never replaced."""

from collections.abc import Container, Sequence
from typing import Any

from chirrup.actions.attachments import ProfilePicture, set_profile_pictures
from chirrup.actions.importing.arrival import Arrival
from chirrup.actions.profiles import update_profile
from chirrup.archives.records import OldFile
from chirrup.archives.texts import shortened
from chirrup.model import accounts as limits
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.posts import Post, Visibility
from chirrup.model.text import find_entities, post_length
from chirrup.reads.accounts import active_account

_PICTURES: tuple[ProfilePicture, ...] = ("avatar", "header")


async def keep_locked(arrival: Arrival, posts: Sequence[Post]) -> None:
    """Before posts that were for approved followers arrive, or anyone could follow and read."""
    if any(post.visibility == Visibility.PRIVATE for post in posts):
        account = await active_account(arrival.core, arrival.account_id)
        if not account.locked:
            await update_profile(arrival.core, account.id, {"locked": True})
            arrival.summary.notes.append("You now approve each new follower.")


async def bring_profile(arrival: Arrival) -> None:
    core, summary, old = arrival.core, arrival.summary, arrival.source.profile
    await core.freshness.before_read()
    account = await active_account(core, arrival.account_id)
    known = {name.lower() for _, name in await arrival.accounts_here(set(old.mentions))}
    fields = [
        (
            shortened(name, limits.MAX_FIELD_TEXT),
            _fitted(arrival, value, limits.MAX_FIELD_TEXT, known),
        )
        for name, value in old.fields[: limits.MAX_FIELDS]
    ]
    note = arrival.harmless(old.note, find_entities(old.note), known)
    if post_length(note, find_entities(note)) > limits.MAX_NOTE:
        note = _fitted(arrival, old.note, limits.MAX_NOTE, known)
    wanted: dict[str, tuple[str, Any]] = {
        "display_name": ("name", shortened(old.display_name, limits.MAX_DISPLAY_NAME)),
        "note": ("bio", note),
        "fields": ("fields", tuple(fields)),
    }
    if not any(getattr(account, name) for name in (*wanted, *_PICTURES)):
        # First, as after a crash the profile would no longer be blank.
        usual = limits.Account(0, "")
        changes = {
            name: value
            for name, value in old.settings.items()
            if getattr(account, name) == getattr(usual, name) != value
        }
        await update_profile(core, account.id, changes)
    for name, (label, value) in wanted.items():
        if not value or getattr(account, name) == value:
            continue
        if getattr(account, name):
            summary.skip("profile details", "that you have set here", label)
            continue
        try:
            await update_profile(core, account.id, {name: value})
            summary.add("profile details")
        except (Invalid, Forbidden) as refusal:
            summary.skip("profile details", "refused here", f"{label}: {refusal}")
    for picture in _PICTURES:
        path = getattr(old, picture)
        is_wanted = path and not getattr(account, picture)
        if is_wanted and (media := await arrival.media(OldFile(path), picture)):
            await set_profile_pictures(core, account.id, {picture: media})
            summary.add("profile details")


def _fitted(arrival: Arrival, text: str, limit: int, known: Container[str]) -> str:
    """It is cut before its handles are rewritten: half of `@name@server` would be a mention."""
    room = limit
    while True:
        cut = shortened(text, room)
        whole = arrival.harmless(cut, find_entities(cut), known)
        if shortened(whole, limit) == whole:
            return whole
        room -= max(1, room // 20)
