"""Accounts, cached ready to send."""

from collections.abc import Iterable

import msgspec

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model import clock, markup
from chirrup.model.accounts import Account, AccountView, Role
from chirrup.model.counters import Counter
from chirrup.model.entities import accounts as entities
from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.text import find_entities
from chirrup.reads.emoji import emoji_in_each
from chirrup.store import accounts as store
from chirrup.store import counts

ROLE_NAMES = {Role.MEMBER: "", Role.MODERATOR: "Moderator", Role.ADMIN: "Admin"}


async def _load(core: Core, ids: list[int]) -> dict[int, AccountView]:
    counted = await counts.of(core.db, ids)
    rows = await store.active(core.db, ids)
    emoji = await emoji_in_each(core, [_words(view) for view, _ in rows])
    views = {}
    for (view, last_post_id), emojis in zip(rows, emoji, strict=True):
        view.followers = counted.get((view.id, Counter.FOLLOWERS), 0)
        view.json = msgspec.json.encode(_entity(core, view, counted, last_post_id, emojis))
        views[view.id] = view
    return views


# Holds active accounts only: to every reader, the others do not exist.
ACCOUNTS = Cached(
    "account", AccountView, _load, megabytes=40, weigh=lambda view: 400 + len(view.json)
)


async def active_account(core: Core, id: int) -> AccountView:
    if account := await core.load_one(ACCOUNTS, id):
        return account
    raise NotFound


async def account_named(core: Core, address: str) -> AccountView:
    """By `name`, `@name` or `name@domain`."""
    name, _, domain = address.strip().removeprefix("@").partition("@")
    is_local = domain.lower() in ("", core.settings.domain.lower())
    if is_local and (found := await store.active_named(core.db, [name.lower()])):
        return await active_account(core, found[0][0])
    raise NotFound


def accounts_json(accounts: Iterable[AccountView]) -> bytes:
    return b"[%b]" % b",".join([account.json for account in accounts])


def _words(account: Account) -> str:
    return "\n".join((account.display_name, account.note, *map(" ".join, account.fields)))


def _entity(
    core: Core,
    account: Account,
    counted: counts.Counts,
    last_post_id: int | None,
    emojis: tuple[CustomEmoji, ...],
) -> entities.Account:
    base_url = core.settings.url
    url = markup.profile_url(base_url, account.username)
    avatar = f"{base_url}/static/avatar.png"
    header = f"{base_url}/static/header.png"
    note = account.note
    return entities.Account(
        id=str(account.id),
        username=account.username,
        acct=account.username,
        display_name=account.display_name,
        locked=account.locked or core.settings.relationships == "friend",
        bot=account.bot,
        discoverable=account.discoverable,
        indexable=account.indexable,
        created_at=f"{clock.iso_date(time_of(account.id))}T00:00:00.000Z",
        note=note and markup.to_html(note, find_entities(note), account.mentions, base_url),
        url=url,
        uri=url,
        avatar=avatar,
        avatar_static=avatar,
        header=header,
        header_static=header,
        followers_count=counted.get((account.id, Counter.FOLLOWERS), 0),
        following_count=counted.get((account.id, Counter.FOLLOWING), 0),
        statuses_count=counted.get((account.id, Counter.POSTS), 0),
        last_status_at=clock.iso_date(time_of(last_post_id)) if last_post_id else None,
        hide_collections=account.hide_collections,
        emojis=emojis,
        roles=(entities.AccountRole(str(account.role), ROLE_NAMES[account.role]),)
        if account.role
        else (),
        fields=[
            entities.Field(
                name, markup.to_inline_html(value, find_entities(value), account.mentions, base_url)
            )
            for name, value in account.fields
        ],
    )
