"""Accounts as staff see them."""

from collections.abc import Iterable
from typing import NamedTuple

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import AccountView, Standing
from chirrup.model.entities.moderation import AdminAccount
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.paging import Page, Span
from chirrup.reads.accounts import of_any_standing
from chirrup.reads.credentials import role_entity
from chirrup.reads.moderation.notices import account_entity
from chirrup.reads.moderation.paging import page_by_id
from chirrup.store.moderation import members as store

_LET_IN = (Standing.ACTIVE, Standing.SUSPENDED, Standing.DELETED)


class Member(NamedTuple):
    account: AccountView
    email: str | None = None
    reason: str | None = None  # what they wrote when they signed up
    invited_by: int | None = None

    @property
    def id(self) -> int:
        return self.account.id


async def members_by_id(core: Core, ids: Iterable[int | None]) -> dict[int, Member]:
    accounts = await of_any_standing(core, {id for id in ids if id})
    origins = {id: rest for id, *rest in await store.origins(core.db, list(accounts))}
    return {id: Member(account, *origins.get(id, ())) for id, account in accounts.items()}


async def one_member(core: Core, id: int) -> Member:
    member = (await members_by_id(core, [id])).get(id)
    if member is None or member.account.standing == Standing.DELETED:
        raise NotFound
    return member


async def find_members(core: Core, search: store.Search, span: Span) -> Page[Member]:
    ids = await store.find(core.db, search, span)
    found = await members_by_id(core, ids)
    return page_by_id([found[id] for id in ids if id in found], span)


def member_entity(core: Core, member: Member) -> AdminAccount:
    account = member.account
    return AdminAccount(
        id=str(account.id),
        username=account.username,
        created_at=clock.iso(time_of(account.id)),
        email=member.email or "",
        locale=account.default_language or "en",
        invite_request=member.reason,
        role=role_entity(core, account.role),
        confirmed=account.standing in (*_LET_IN, Standing.PENDING),
        approved=account.standing in _LET_IN,
        disabled=account.disabled,
        silenced=account.limited,
        sensitized=account.sensitized,
        suspended=account.standing in (Standing.SUSPENDED, Standing.DELETED),
        account=account_entity(account),
        invited_by_account_id=str(member.invited_by) if member.invited_by else None,
    )
