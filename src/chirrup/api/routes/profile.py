"""One's own profile, as the text that was typed."""

import msgspec

from chirrup.api.call import Call
from chirrup.api.routes.accounts import ProfileChanges, update_credentials
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Field
from chirrup.model.errors import Invalid
from chirrup.reads.accounts import active_account
from chirrup.reads.media import profile_urls


class Profile(msgspec.Struct, kw_only=True):
    id: str
    display_name: str
    note: str
    fields: list[Field]
    avatar: str | None = None
    avatar_static: str | None = None
    avatar_description: str = ""
    header: str | None = None
    header_static: str | None = None
    header_description: str = ""
    locked: bool
    bot: bool
    hide_collections: bool
    discoverable: bool
    indexable: bool
    show_media: bool = True
    show_media_replies: bool = True
    show_featured: bool = True
    attribution_domains: tuple[str, ...] = ()


class ProfileAndTabs(ProfileChanges, frozen=True):
    show_media: bool = True
    show_media_replies: bool = True
    show_featured: bool = True


@route("GET", "/api/v1/profile", "profile")
async def get_profile(call: Call) -> Profile:
    account = await active_account(call.core, call.viewer.id)
    (avatar, still_avatar), (header, still_header) = (
        profile_urls(call.core.settings, key) if key else (None, None)
        for key in (account.avatar, account.header)
    )
    return Profile(
        avatar=avatar,
        avatar_static=still_avatar,
        header=header,
        header_static=still_header,
        id=str(account.id),
        display_name=account.display_name,
        note=account.note,
        fields=[Field(name, value) for name, value in account.fields],
        locked=account.locked,
        bot=account.bot,
        hide_collections=account.hide_collections,
        discoverable=account.discoverable,
        indexable=account.indexable,
    )


@route("PATCH", "/api/v1/profile", "write:accounts")
async def update_profile(call: Call, params: ProfileAndTabs) -> Profile:
    """A profile's tabs cannot be hidden, so the `show_` parameters must be true."""
    if not (params.show_media and params.show_media_replies and params.show_featured):
        raise Invalid("A profile's tabs cannot be hidden on this server")
    await update_credentials(call, params)
    return await get_profile(call)
