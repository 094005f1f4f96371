"""The server, as apps and directories are told of it."""

from typing import Literal

from msgspec import Struct

from chirrup.model.entities.accounts import Account
from chirrup.model.posts import AudienceName, VisibilityName


class Rule(Struct):
    id: str
    text: str
    hint: str


class AccountLimits(Struct):
    max_featured_tags: int
    max_pinned_statuses: int
    max_display_name_length: int
    max_note_length: int
    max_profile_fields: int
    profile_field_name_limit: int
    profile_field_value_limit: int


class StatusLimits(Struct):
    max_characters: int
    max_media_attachments: int
    characters_reserved_per_url: int


class MediaLimits(Struct):
    supported_mime_types: tuple[str, ...]
    description_limit: int
    image_size_limit: int
    image_matrix_limit: int
    video_size_limit: int
    video_frame_rate_limit: int
    video_matrix_limit: int
    # Not in Mastodon's API. Durations are in seconds.
    video_duration_limit: int
    audio_duration_limit: int
    animation_frames_limit: int


class PollLimits(Struct):
    max_options: int
    max_characters_per_option: int
    min_expiration: int
    max_expiration: int


class Limits(Struct):
    accounts: AccountLimits
    statuses: StatusLimits
    media_attachments: MediaLimits
    polls: PollLimits


class InstanceUrls(Struct):
    streaming: str
    status: str | None = None


class Feature(Struct):
    enabled: bool


class Configuration(Limits):
    urls: InstanceUrls
    translation: Feature


class InstanceStats(Struct):
    user_count: int
    status_count: int
    domain_count: int = 0


class V1Urls(Struct):
    streaming_api: str


class V1Instance(Struct, kw_only=True):
    uri: str
    title: str
    short_description: str
    description: str
    email: str
    version: str
    urls: V1Urls
    stats: InstanceStats
    thumbnail: str
    languages: tuple[str, ...]
    registrations: bool
    approval_required: bool
    invites_enabled: bool = False
    configuration: Limits
    contact_account: Account | None
    rules: list[Rule]


class ActiveUsers(Struct):
    active_month: int


class Usage(Struct):
    users: ActiveUsers


class Thumbnail(Struct):
    url: str


class Icon(Struct):
    src: str
    size: str


class Registrations(Struct):
    enabled: bool
    approval_required: bool
    reason_required: bool = False
    message: str | None = None
    min_age: int | None = None
    url: str | None = None


class Contact(Struct):
    email: str
    account: Account | None


class ApiVersions(Struct):
    mastodon: int


class Instance(Struct, kw_only=True):
    domain: str
    title: str
    version: str
    source_url: str
    description: str
    usage: Usage
    thumbnail: Thumbnail
    icon: list[Icon]
    languages: tuple[str, ...]
    configuration: Configuration
    registrations: Registrations
    api_versions: ApiVersions
    contact: Contact
    rules: list[Rule]


class WeeklyActivity(Struct):
    week: str
    statuses: str
    logins: str
    registrations: str


class Document(Struct):
    updated_at: str | None
    content: str


class TermsOfService(Struct):
    effective_date: str
    effective: bool
    content: str
    succeeded_by: str | None


class Preferences(
    Struct,
    rename={
        "visibility": "posting:default:visibility",
        "sensitive": "posting:default:sensitive",
        "language": "posting:default:language",
        "quote_policy": "posting:default:quote_policy",
        "expand_media": "reading:expand:media",
        "expand_spoilers": "reading:expand:spoilers",
    },
):
    visibility: VisibilityName
    sensitive: bool
    language: str | None
    quote_policy: AudienceName
    expand_media: Literal["default"] = "default"
    expand_spoilers: bool = False
