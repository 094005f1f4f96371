"""A member's own profile, and the end of their account."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions.attachments import ProfilePicture
from chirrup.actions.deletion import delete_account
from chirrup.actions.profile_forms import save_profile
from chirrup.actions.security.logins import confirm_identity
from chirrup.actions.security.second_factor import has_second_factor
from chirrup.api.files import File
from chirrup.api.params import Params
from chirrup.model import accounts as limits
from chirrup.model.errors import Invalid
from chirrup.model.limits import UPLOAD
from chirrup.model.media import Upload
from chirrup.web.routing import page
from chirrup.web.sessions import log_out
from chirrup.web.visit import Visit


class Field(Params, frozen=True):
    name: str = ""
    value: str = ""


class ProfileForm(Params, frozen=True):
    display_name: str = ""
    note: str = ""
    fields: Annotated[tuple[Field, ...], Meta(max_length=limits.MAX_FIELDS)] = ()
    bot: bool = False
    avatar: File | None = None
    header: File | None = None
    remove_avatar: bool = False
    remove_header: bool = False


class Farewell(Params, frozen=True):
    password: str = ""
    code: str = ""
    is_sure: bool = False


@page("GET", "/settings/profile")
async def profile(visit: Visit) -> None:
    visit.render("settings/profile.html", limits=limits)


@page("POST", "/settings/profile", limit=UPLOAD)
async def save(visit: Visit, params: ProfileForm) -> None:
    changes = {
        "display_name": params.display_name.strip(),
        "note": params.note,
        "fields": [(field.name, field.value) for field in params.fields],
        "bot": params.bot,
    }
    files: dict[ProfilePicture, Upload | None] = {}
    if params.avatar or params.remove_avatar:
        files["avatar"] = params.avatar
    if params.header or params.remove_header:
        files["header"] = params.header
    await save_profile(visit.core, visit.viewer.id, changes, files)
    visit.redirect("/settings/profile", "Your profile has been saved.")


@page("GET", "/settings/delete")
async def deletion(visit: Visit) -> None:
    needs_code = await has_second_factor(visit.core, visit.viewer.id)
    visit.render("settings/delete.html", needs_code=needs_code)


@page("POST", "/settings/delete")
async def delete(visit: Visit, params: Farewell) -> None:
    assert visit.bearer
    if not params.is_sure:
        raise Invalid("Tick the box to confirm that you mean it")
    core, id = visit.core, visit.viewer.id
    await confirm_identity(core, id, visit.bearer.digest, params.password, params.code)
    await delete_account(core, id)
    await log_out(visit)
    visit.redirect("/", "Your account has been deleted.")
