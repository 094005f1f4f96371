"""Who may not sign up: by e-mail domain, by e-mail address, or by network."""

import hashlib
import ipaddress
import re
from contextlib import suppress
from enum import IntEnum

import msgspec

from chirrup.model.errors import Invalid

MAX_COMMENT = 500

_DOMAIN = re.compile(r"(?=.{1,253}\Z)[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*")


class BlockKind(IntEnum):
    DOMAIN = 0
    EMAIL = 1
    NETWORK = 2


class SignUpBlock(msgspec.Struct, array_like=True):
    id: int
    kind: BlockKind
    value: str
    only_asks_approval: bool = False
    comment: str = ""
    expires_at: int | None = None


def email_hash(email: str) -> str:
    """Mastodon's canonical form: case, dots and a `+suffix` in the name make no difference."""
    name, _, domain = email.strip().lower().partition("@")
    canonical = f"{name.replace('.', '').partition('+')[0]}@{domain}"
    return hashlib.sha256(canonical.encode()).hexdigest()


def checked_domain(typed: str) -> str:
    if not _DOMAIN.fullmatch(domain := _in_ascii(typed.strip().removeprefix("@")[:300])):
        raise Invalid("Domain is not a valid domain name")
    return domain


def checked_network(typed: str) -> str:
    try:
        return str(ipaddress.ip_network(typed.strip(), strict=False))
    except ValueError:
        raise Invalid("IP must be an address or a network, such as 192.0.2.0/24") from None


def values_matching(email: str, address: str | None) -> list[str]:
    """Every value that a block on this visitor could have, so that an index finds them."""
    labels = _in_ascii(email.strip().rpartition("@")[2][-300:]).split(".")
    values = [email_hash(email), *(".".join(labels[at:]) for at in range(len(labels)))]
    with suppress(ValueError):
        host = ipaddress.ip_address((address or "").removeprefix("::ffff:"))
        prefixes = range(host.max_prefixlen + 1)
        values += [str(ipaddress.ip_network((host, bits), strict=False)) for bits in prefixes]
    return values


def _in_ascii(domain: str) -> str:
    domain = domain.lower().rstrip(".")
    with suppress(UnicodeError):
        return domain.encode("idna").decode()
    return domain
