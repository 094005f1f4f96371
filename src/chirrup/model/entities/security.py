"""An account's safeguards and logins, in Chirrup's own API."""

import msgspec


class Security(msgspec.Struct):
    sends_mail: bool
    email_unconfirmed: bool
    second_factor: bool
    recovery_codes_left: int


class Login(msgspec.Struct):
    id: str
    name: str
    website: str | None
    browser: str | None
    scopes: tuple[str, ...]
    created_at: str
    current: bool


class TotpSecret(msgspec.Struct):
    secret: str
    uri: str


class RecoveryCodes(msgspec.Struct):
    recovery_codes: list[str]
