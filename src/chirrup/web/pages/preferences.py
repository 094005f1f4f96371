"""Posting defaults, privacy, whose notifications get through, and followed hashtags."""

from msgspec.structs import asdict

from chirrup.actions.notifications import change_policy
from chirrup.actions.profile_forms import save_profile
from chirrup.actions.profiles import update_profile
from chirrup.actions.tags import choose_tag, drop_tag
from chirrup.api.params import LanguageOrBlank, Params
from chirrup.api.routes.notification_policy import PolicyChange
from chirrup.model.paging import Span
from chirrup.model.posts import Audience, QuoteAudienceName, Visibility, VisibilityName
from chirrup.model.tags import MOST_CHOSEN, TagUse
from chirrup.reads.notifications.requests import policy_of
from chirrup.store import tags
from chirrup.web.languages import language_choices
from chirrup.web.routing import page
from chirrup.web.visit import Visit

_HERE = "/settings/preferences"


class Posting(Params, frozen=True):
    visibility: VisibilityName
    quote_policy: QuoteAudienceName
    language: LanguageOrBlank = ""
    sensitive: bool = False


class Privacy(Params, frozen=True):
    """Named as the fields of `Account`."""

    locked: bool
    discoverable: bool
    indexable: bool
    hide_collections: bool


class TagChange(Params, frozen=True):
    follow: str = ""
    unfollow: str = ""


@page("GET", _HERE)
async def preferences(visit: Visit) -> None:
    assert visit.account
    every = Span(MOST_CHOSEN[TagUse.FOLLOW])
    visit.render(
        "settings/preferences.html",
        languages=language_choices(visit.account.default_language),
        policy=await policy_of(visit.scene()),
        tags=await tags.chosen(visit.core.db, visit.viewer.id, TagUse.FOLLOW, every),
    )


@page("POST", f"{_HERE}/posting", form=preferences)
async def save_posting(visit: Visit, params: Posting) -> None:
    changes = {
        "default_visibility": Visibility[params.visibility.upper()],
        "default_quote_policy": Audience[params.quote_policy.upper()],
        "default_language": params.language,
        "default_sensitive": params.sensitive,
    }
    await save_profile(visit.core, visit.viewer.id, changes, {})
    visit.redirect(_HERE, "Saved.")


@page("POST", f"{_HERE}/privacy", form=preferences)
async def save_privacy(visit: Visit, params: Privacy) -> None:
    await update_profile(visit.core, visit.viewer.id, asdict(params))
    visit.redirect(f"{_HERE}#privacy", "Saved.")


@page("POST", f"{_HERE}/notifications", form=preferences)
async def save_policy(visit: Visit, params: PolicyChange) -> None:
    await change_policy(visit.core, visit.viewer.id, params.verdicts())
    visit.redirect(f"{_HERE}#notifications", "Saved.")


@page("POST", f"{_HERE}/tags", form=preferences)
async def change_tags(visit: Visit, params: TagChange) -> None:
    if params.unfollow:
        await drop_tag(visit.core, visit.viewer.id, TagUse.FOLLOW, params.unfollow)
    else:
        await choose_tag(visit.core, visit.viewer.id, TagUse.FOLLOW, params.follow.strip())
    visit.back(anchor="tags", default=_HERE)
