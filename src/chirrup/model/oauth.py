"""Apps, tokens and scopes."""

import hashlib
import secrets
from functools import lru_cache

import msgspec

from chirrup.model.errors import Invalid

OUT_OF_BAND = "urn:ietf:wg:oauth:2.0:oob"
MEMBER_SCOPES = ("read", "write", "follow", "push")
ADMIN_SCOPES = ("admin:read", "admin:write")

_SHARED = "accounts blocks bookmarks collections favourites filters follows lists mutes"
_READ = f"{_SHARED} notifications search statuses"
_WRITE = f"{_SHARED} conversations media notifications reports statuses"
_ADMIN = (
    "accounts canonical_email_blocks domain_allows domain_blocks email_domain_blocks "
    "ip_blocks reports"
)


def _family(parent: str, subjects: str) -> list[str]:
    return [f"{parent}:{subject}" for subject in subjects.split()]


_INCLUDES = {
    "read": [*_family("read", _READ), "profile"],
    "write": _family("write", _WRITE),
    "follow": _family("read", "blocks follows mutes") + _family("write", "blocks follows mutes"),
    "push": [],
    "read:accounts": ["profile"],
    "admin:read": _family("admin:read", _ADMIN),
    "admin:write": _family("admin:write", _ADMIN),
}


@lru_cache(maxsize=256)
def expand_scopes(scopes: tuple[str, ...]) -> frozenset[str]:
    """The scopes, with each narrower one that they include."""
    return frozenset(scopes).union(*(_INCLUDES.get(scope, ()) for scope in scopes))


ALL_SCOPES = expand_scopes(tuple(_INCLUDES))


def parse_scopes(text: str | None) -> tuple[str, ...]:
    # Some apps escape the spaces twice, which leaves plus signs.
    scopes = tuple(dict.fromkeys((text or "").replace("+", " ").split())) or ("read",)
    for scope in scopes:
        if scope not in ALL_SCOPES:
            raise Invalid(f"Unknown scope: {scope[:50]}")
    return scopes


def new_secret() -> str:
    # Hexadecimal, so that it never starts with a dash, which a command would take for an option.
    return secrets.token_hex(32)


def digest(secret: str) -> str:
    """Secrets are random and long, so a fast hash protects them as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class App(msgspec.Struct, array_like=True):
    id: int
    client_id: str
    secret_digest: str
    name: str
    website: str | None
    redirect_uris: tuple[str, ...]
    scopes: tuple[str, ...]


class Token(msgspec.Struct, array_like=True):
    digest: str
    id: int
    account_id: int | None  # None: the app's own token
    app_id: int | None  # None: made on the command line
    scopes: tuple[str, ...]


class Grant(msgspec.Struct, array_like=True):
    """An authorization code, waiting to be exchanged."""

    digest: str
    id: int
    account_id: int
    app_id: int
    scopes: tuple[str, ...]
    redirect_uri: str
    challenge: str | None
