"""Accounts and relationships."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType

from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.posts import AudienceName, VisibilityName


class Field(Struct):
    name: str
    value: str
    verified_at: str | None = None


class AccountRole(Struct):
    id: str
    name: str
    color: str = ""


class Role(AccountRole):
    permissions: str = "0"
    highlighted: bool = False


class Account(Struct, kw_only=True, gc=False):
    id: str
    username: str
    acct: str
    display_name: str
    locked: bool
    bot: bool
    discoverable: bool
    indexable: bool
    group: bool = False
    created_at: str
    note: str
    url: str
    uri: str
    avatar: str
    avatar_static: str
    header: str
    header_static: str
    followers_count: int
    following_count: int
    statuses_count: int
    last_status_at: str | None
    hide_collections: bool
    emojis: tuple[CustomEmoji, ...] = ()
    roles: tuple[AccountRole, ...] = ()
    fields: list[Field]
    limited: bool | UnsetType = UNSET


class Source(Struct, kw_only=True):
    privacy: VisibilityName
    sensitive: bool
    language: str
    note: str
    fields: list[Field]
    follow_requests_count: int
    hide_collections: bool
    discoverable: bool
    indexable: bool
    attribution_domains: tuple[str, ...] = ()
    quote_policy: AudienceName


class CredentialAccount(Account, kw_only=True):
    source: Source
    role: Role


class MutedAccount(Account, kw_only=True):
    mute_expires_at: str | None


class Relationship(Struct, kw_only=True):
    id: str
    following: bool
    showing_reblogs: bool
    notifying: bool
    languages: list[str] | None
    followed_by: bool
    blocking: bool
    blocked_by: bool
    muting: bool
    muting_notifications: bool
    muting_expires_at: str | None
    requested: bool
    requested_by: bool
    domain_blocking: bool = False
    endorsed: bool
    note: str


Empty = dict[str, Any]
