"""What an app asks first: who this server is, and what it can do."""

from typing import Any

import msgspec

from chirrup import __version__
from chirrup.api.call import Call
from chirrup.api.routing import Access, route
from chirrup.core import Core
from chirrup.media.formats import MIME_TYPES
from chirrup.model import accounts, clock, media, polls
from chirrup.model.entities import instance as entities
from chirrup.model.entities.accounts import Account
from chirrup.model.settings import Settings
from chirrup.model.tags import MOST_CHOSEN, TagUse
from chirrup.model.text import URL_LENGTH
from chirrup.reads.account_posts import MAX_PINS
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.site import current_rules, latest_census
from chirrup.store.accounts import first_admin_id

# Apps switch features on by these two. Level 7 has quotes; 9 would promise profile tabs.
_VERSION = f"4.5.0 (compatible; Chirrup {__version__})"
_API_LEVEL = 7
_LANGUAGES = ("en",)


@route("GET", "/api/v2/instance", access=Access.IGNORED)
async def get_instance(call: Call) -> entities.Instance:
    core, settings = call.core, call.core.settings
    return entities.Instance(
        domain=settings.domain,
        title=settings.title,
        version=_VERSION,
        source_url=f"{settings.url}/api/openapi.json",
        description=settings.description,
        usage=entities.Usage(entities.ActiveUsers((await latest_census(core)).active_month)),
        thumbnail=entities.Thumbnail(_thumbnail(settings)),
        icon=[entities.Icon(f"{settings.url}/static/icon.svg", "512x512")],
        languages=_LANGUAGES,
        configuration=entities.Configuration(
            **msgspec.structs.asdict(_limits(settings)),
            urls=entities.InstanceUrls(_streaming_origin(settings)),
            translation=entities.Feature(enabled=False),
        ),
        registrations=_registrations(settings),
        api_versions=entities.ApiVersions(_API_LEVEL),
        contact=entities.Contact(settings.contact_email, await _contact_account(core)),
        rules=await get_rules(call),
    )


@route("GET", "/api/v1/instance", access=Access.IGNORED)
async def get_instance_v1(call: Call) -> entities.V1Instance:
    core, settings = call.core, call.core.settings
    census = await latest_census(core)
    registrations = _registrations(settings)
    return entities.V1Instance(
        uri=settings.domain,
        title=settings.title,
        short_description=settings.description,
        description=settings.description,
        email=settings.contact_email,
        version=_VERSION,
        urls=entities.V1Urls(_streaming_origin(settings)),
        stats=entities.InstanceStats(census.accounts, census.posts),
        thumbnail=_thumbnail(settings),
        languages=_LANGUAGES,
        registrations=registrations.enabled,
        approval_required=registrations.approval_required,
        configuration=_limits(settings),
        contact_account=await _contact_account(core),
        rules=await get_rules(call),
    )


@route("GET", "/api/v1/instance/rules", access=Access.IGNORED)
async def get_rules(call: Call) -> list[entities.Rule]:
    rules = await current_rules(call.core)
    return [entities.Rule(str(rule.id), rule.text, rule.hint) for rule in rules]


@route("GET", "/api/v1/instance/activity", access=Access.IGNORED)
async def get_weekly_activity(call: Call) -> list[entities.WeeklyActivity]:
    """`logins` counts the accounts that posted in the week. Reading is not recorded."""
    return [
        entities.WeeklyActivity(
            str(week.start // clock.SECOND), str(week.posts), str(week.authors), str(week.sign_ups)
        )
        for week in (await latest_census(call.core)).weeks
    ]


@route("GET", "/api/v1/instance/peers", access=Access.IGNORED)
async def get_peers(call: Call) -> list[str]:
    """Always empty: Chirrup does not federate."""
    return []


@route("GET", "/api/v1/instance/domain_blocks", access=Access.IGNORED)
async def get_blocked_servers(call: Call) -> list[dict[str, Any]]:
    """Always empty: Chirrup does not federate."""
    return []


@route("GET", "/api/v1/instance/translation_languages", access=Access.IGNORED)
async def get_translation_languages(call: Call) -> dict[str, list[str]]:
    """Always empty: Chirrup does not translate."""
    return {}


@route("GET", "/.well-known/nodeinfo", access=Access.IGNORED)
async def find_nodeinfo(call: Call) -> dict[str, Any]:
    schema = "http://nodeinfo.diaspora.software/ns/schema/2.0"
    return {"links": [{"rel": schema, "href": f"{call.core.settings.url}/nodeinfo/2.0"}]}


@route("GET", "/nodeinfo/2.0", access=Access.IGNORED)
async def get_nodeinfo(call: Call) -> dict[str, Any]:
    settings = call.core.settings
    census = await latest_census(call.core)
    return {
        "version": "2.0",
        "software": {"name": "chirrup", "version": __version__},
        "protocols": [],
        "services": {"inbound": [], "outbound": []},
        "usage": {
            "users": {"total": census.accounts, "activeMonth": census.active_month},
            "localPosts": census.posts,
        },
        "openRegistrations": _registrations(settings).enabled,
        "metadata": {"nodeName": settings.title, "nodeDescription": settings.description},
    }


def _limits(settings: Settings) -> entities.Limits:
    return entities.Limits(
        accounts=entities.AccountLimits(
            max_featured_tags=MOST_CHOSEN[TagUse.FEATURE],
            max_pinned_statuses=MAX_PINS,
            max_display_name_length=accounts.MAX_DISPLAY_NAME,
            max_note_length=accounts.MAX_NOTE,
            max_profile_fields=accounts.MAX_FIELDS,
            profile_field_name_limit=accounts.MAX_FIELD_TEXT,
            profile_field_value_limit=accounts.MAX_FIELD_TEXT,
        ),
        statuses=entities.StatusLimits(settings.max_characters, media.MAX_ATTACHMENTS, URL_LENGTH),
        media_attachments=entities.MediaLimits(
            supported_mime_types=MIME_TYPES,
            description_limit=media.MAX_DESCRIPTION,
            image_size_limit=media.MAX_IMAGE_BYTES,
            image_matrix_limit=media.MAX_IMAGE_PIXELS,
            video_size_limit=media.MAX_VIDEO_BYTES,
            video_frame_rate_limit=media.MAX_FRAME_RATE,
            video_matrix_limit=media.MAX_VIDEO_PIXELS,
            video_duration_limit=media.MAX_VIDEO_SECONDS,
            audio_duration_limit=media.MAX_AUDIO_SECONDS,
            animation_frames_limit=media.MAX_ANIMATION_FRAMES,
        ),
        polls=entities.PollLimits(
            polls.MAX_OPTIONS, polls.MAX_OPTION_LENGTH, polls.MIN_SECONDS, polls.MAX_SECONDS
        ),
    )


def _registrations(settings: Settings) -> entities.Registrations:
    return entities.Registrations(
        enabled=settings.registrations != "closed",
        approval_required=settings.registrations == "approval",
    )


def _streaming_origin(settings: Settings) -> str:
    return "ws" + settings.url.removeprefix("http")


def _thumbnail(settings: Settings) -> str:
    return f"{settings.url}/static/thumbnail.png"


async def _contact_account(core: Core) -> Account | None:
    id = await first_admin_id(core.db)
    admin = await core.load_one(ACCOUNTS, id) if id else None
    return msgspec.json.decode(admin.json, type=Account) if admin else None
