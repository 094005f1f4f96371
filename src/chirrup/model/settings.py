"""Settings: `chirrup.toml` in the data folder, overridden by `CHIRRUP_<NAME>` variables."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
import platformdirs
from msgspec import Meta

from chirrup.model.addresses import parse_proxies
from chirrup.model.errors import Invalid
from chirrup.model.mail import is_email, parse_relay

ENV_PREFIX = "CHIRRUP_"
FILE_NAME = "chirrup.toml"

_SWITCH_WORDS = {"on": True, "yes": True, "off": False, "no": False}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    data: Annotated[
        Path, Meta(description="The data folder. Default: the platform's folder for user data.")
    ]
    url: Annotated[
        str,
        Meta(
            pattern=r"^https?://[^\s/?#@\"<>\\]+$",
            description="The public address, such as `https://example.social`. "
            "Default: the address served.",
        ),
    ] = "http://127.0.0.1:3000"
    title: Annotated[str, Meta(description="The server's name, as apps show it.")] = "Chirrup"
    description: Annotated[str, Meta(description="A line about the server, for visitors.")] = (
        "A small, quick social network."
    )
    contact_email: Annotated[str, Meta(description="Where people can reach the admins.")] = ""
    database_url: Annotated[
        str, Meta(description="PostgreSQL's address. With `VALKEY_URL`, it makes a cluster.")
    ] = ""
    replica_urls: Annotated[
        str, Meta(description="PostgreSQL read replicas, separated by commas.")
    ] = ""
    database_connections: Annotated[
        int, Meta(ge=2, description="How many connections each process may open to PostgreSQL.")
    ] = 10
    valkey_url: Annotated[str, Meta(description="Valkey's or Redis's address.")] = ""
    s3_url: Annotated[
        str,
        Meta(
            description="A bucket for media, as `https://KEY:SECRET@HOST/BUCKET?region=REGION`. "
            "Default: `media/` in the data folder."
        ),
    ] = ""
    media_url: Annotated[
        str,
        Meta(
            pattern=r"^(https?://[^\s?#@\"'<>\\;,]+)?$",
            description="The public address of that bucket, or of a CDN before it. "
            "Default: this server's `/media`.",
        ),
    ] = ""
    link_cards: Annotated[bool, Meta(description="Fetch previews of the links in posts.")] = True
    opensearch_url: Annotated[
        str, Meta(description="OpenSearch's address. A cluster needs it to search posts.")
    ] = ""
    registrations: Annotated[
        Literal["open", "approval", "closed"], Meta(description="Who may sign up.")
    ] = "approval"
    members_invite: Annotated[
        bool, Meta(description="Whether every member may invite people, as staff always may.")
    ] = False
    spam_signals: Annotated[
        bool, Meta(description="Send floods, bursts and follow churn to review.")
    ] = True
    max_characters: Annotated[
        int, Meta(ge=140, le=63_206, description="The longest post, content warning included.")
    ] = 500
    max_follows: Annotated[
        int, Meta(ge=1, description="How many accounts one account may follow.")
    ] = 5000
    max_archive_megabytes: Annotated[
        int,
        Meta(
            ge=0, description="The largest archive that a member may upload, in MiB. 0 allows none."
        ),
    ] = 8192
    celebrity_threshold: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(
            description="Posts by an author with this many followers are pulled at read time, "
            "not pushed. 0 is pure pull. Default: 0 embedded, 10,000 in a cluster."
        ),
    ] = None
    window_size: Annotated[
        int, Meta(ge=1, description="How many of a timeline's newest ids are cached.")
    ] = 800
    relationships: Annotated[
        Literal["follow", "friend"],
        Meta(description="With `friend`, every follow is a request, and links both ways."),
    ] = "follow"
    feed_lists: Annotated[
        bool, Meta(description="Whether the ranked feeds appear as lists in other apps.")
    ] = True
    password_grant: Annotated[
        bool, Meta(description="OAuth's password grant, for scripts and test suites.")
    ] = False
    rate_limits: Annotated[
        bool, Meta(description="Limit requests by token, account and address.")
    ] = True
    rate_limit_scale: Annotated[
        float, Meta(ge=0.01, le=100_000, description="Multiplies every rate limit.")
    ] = 1
    trusted_proxies: Annotated[
        str,
        Meta(
            description="The addresses or networks, separated by commas, whose `X-Forwarded-For` "
            "is believed."
        ),
    ] = ""
    smtp_url: Annotated[
        str,
        Meta(
            description="A mail server, as `smtp://USER:PASSWORD@HOST:587` (STARTTLS) or "
            "`smtps://…` (TLS). With it, addresses are confirmed and passwords can be reset."
        ),
    ] = ""
    mail_from: Annotated[
        str,
        Meta(
            description="The address that e-mail comes from. Default: `notifications@` the domain."
        ),
    ] = ""
    log_format: Annotated[
        Literal["text", "json"], Meta(description="How `serve` and `worker` write their log.")
    ] = "text"
    log_level: Annotated[
        Literal["info", "warning", "error"], Meta(description="The least that is logged.")
    ] = "info"
    metrics_token: Annotated[
        str, Meta(description="A bearer token that opens `/metrics`, as an admin's token does.")
    ] = ""

    @property
    def domain(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def media_base(self) -> str:
        return self.media_url.rstrip("/") or f"{self.url}/media"


def load_settings(data: Path | None = None, default_url: str | None = None) -> Settings:
    from_env = {
        name.removeprefix(ENV_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(ENV_PREFIX) and value
    }
    folder = Path(data or from_env.get("data") or platformdirs.user_data_dir("chirrup"))
    folder = folder.expanduser().absolute()
    given = _read_file(folder / FILE_NAME) | from_env
    if default_url:
        given.setdefault("url", default_url)
    values = {
        field.name: _convert(field, given[field.name])
        for field in msgspec.structs.fields(Settings)
        if field.name in given and field.name != "data"
    }
    settings = Settings(data=folder, **values)
    _check_address("URL", settings.url)
    _check_address("MEDIA_URL", settings.media_base)
    parse_proxies(settings.trusted_proxies)
    if settings.smtp_url:
        parse_relay(settings.smtp_url)
    if settings.mail_from and not is_email(settings.mail_from):
        raise Invalid("CHIRRUP_MAIL_FROM must be a bare address, such as hello@example.social")
    return settings


def mistyped_variables() -> list[str]:
    """Not refused, as other programs set such names too: Kubernetes makes `CHIRRUP_PORT`."""
    known = {ENV_PREFIX + name.upper() for name in Settings.__struct_fields__}
    return [
        f"{name} is not a setting, and has no effect.{_guess(name, as_variable=True)}"
        for name in sorted(os.environ.keys() - known)
        if name.upper().startswith(ENV_PREFIX)
    ]


def _guess(name: str, *, as_variable: bool = False) -> str:
    name = name.lower().removeprefix(ENV_PREFIX.lower()).replace("redis", "valkey")
    if name in ("host", "port", "workers"):
        return f" Use `chirrup serve --{name}`."
    for nearest in difflib.get_close_matches(name, Settings.__struct_fields__, n=1):
        return f" Did you mean {ENV_PREFIX + nearest.upper() if as_variable else nearest}?"
    return ""


def _check_address(name: str, url: str) -> None:
    """It goes into headers, which hold only ASCII."""
    try:
        parts = urlsplit(url)
        if not (parts.hostname and url.isascii() and url.isprintable()):
            raise ValueError("use a host in ASCII, and the xn-- form of an international domain")
        _ = parts.port  # which checks it
    except ValueError as error:
        raise Invalid(f"{ENV_PREFIX}{name} cannot be {url!r}: {error}") from error


def _read_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid TOML in UTF-8: {error}") from error
    values = {}
    for key, value in table.items():
        name = key.lower().removeprefix(ENV_PREFIX.lower())
        if name in values:
            raise Invalid(f"In {path}, {name} is set twice, the second time as {key}")
        values[name] = value
    if unknown := values.keys() - set(Settings.__struct_fields__):
        named = " ".join(f"{name} is not a setting.{_guess(name)}" for name in sorted(unknown))
        raise Invalid(f"In {path}, {named}")
    return values


def _convert(field: msgspec.structs.FieldInfo, given: object) -> Any:
    kind: Any = msgspec.inspect.type_info(field.type)
    kind = getattr(kind, "type", kind)
    name, value, remedy = ENV_PREFIX + field.name.upper(), given, ""
    _check_fits(name, given)
    if isinstance(kind, msgspec.inspect.BoolType):
        value = _SWITCH_WORDS.get(str(given).strip().lower(), given)
        remedy = "use on or off"
    elif isinstance(kind, msgspec.inspect.LiteralType):
        value = str(given).strip().lower()
        remedy = f"use one of {', '.join(map(str, kind.values))}"
    elif field.name == "url":
        value = str(given).strip().rstrip("/")
        remedy = "use a scheme and a host with no path, such as https://example.social"
    try:
        value = msgspec.convert(value, field.type, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(f"{name} cannot be {given!r}: {remedy or error}") from error
    _check_fits(name, value)
    return value


def _check_fits(name: str, value: object) -> None:
    if isinstance(value, int) and value.bit_length() > 63:
        raise Invalid(f"{name} is too large a number")
