"""E-mail addresses, letters waiting to go, and the server that takes them."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec

from chirrup.model.addresses import parse_address
from chirrup.model.errors import Invalid
from chirrup.model.security import Purpose

# Without the marks that would make it a list, a comment or a route in a header.
_PLAIN = r"[^\s@\"(),:;<>\[\]\\]"
_EMAIL = re.compile(rf"{_PLAIN}{{1,64}}@{_PLAIN}{{1,255}}")
_PORTS = {"smtp": 587, "smtps": 465}
_STARTTLS = {"starttls=on": True, "starttls=off": False}


class Letter(msgspec.Struct, array_like=True):
    id: int
    account_id: int  # 0 for a reset, whose account is looked up only when it is sent
    recipient: str
    # One with a purpose is written as it leaves, so that its key is never stored.
    purpose: Purpose | None = None
    subject: str = ""
    text: str = ""
    attempts: int = 0
    due_at: int = 0


class Relay(NamedTuple):
    host: str
    port: int
    username: str | None
    password: str | None
    uses_tls: bool
    starts_tls: bool


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text)) and text.isprintable() and "=?" not in text


def checked_email(email: str) -> str:
    email = email.strip().lower()
    if not is_email(email):
        raise Invalid("E-mail address is invalid")
    return email


def parse_relay(url: str) -> Relay:
    """TLS is required, not just tried, unless the relay is on this machine or the URL says so."""
    try:
        parts = urlsplit(url)
        usual_port, host = _PORTS[parts.scheme], parts.hostname
        if not host or parts.path.strip("/") or parts.fragment:
            raise ValueError
        address = parse_address(host)
        is_local = host == "localhost" or bool(address and address.is_loopback)
        starts_tls = _STARTTLS[parts.query] if parts.query else not is_local
        uses_tls = parts.scheme == "smtps"
        login = [unquote(each) if each else None for each in (parts.username, parts.password)]
        port = parts.port or usual_port
        return Relay(host, port, login[0], login[1], uses_tls, starts_tls and not uses_tls)
    except (KeyError, ValueError):
        # Without the URL itself, which can hold a password.
        raise Invalid(
            "CHIRRUP_SMTP_URL must have the form smtp://[user:password@]host[:port][?starttls=off] "
            "or smtps://[user:password@]host[:port], with marks in the password percent-encoded"
        ) from None
