"""Apps and tokens."""

from msgspec import Struct


class Application(Struct, kw_only=True):
    id: str
    name: str
    website: str | None
    scopes: tuple[str, ...]
    redirect_uri: str
    redirect_uris: tuple[str, ...]
    vapid_key: str = ""


class CredentialApplication(Application, kw_only=True):
    client_id: str
    client_secret: str
    client_secret_expires_at: int = 0


class Token(Struct, kw_only=True):
    access_token: str
    token_type: str = "Bearer"
    scope: str
    created_at: int
