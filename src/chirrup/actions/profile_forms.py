"""Saving a profile as a form or an app sends it: loose text, and files."""

from collections.abc import Mapping
from typing import Any

from chirrup.actions.attachments import ProfilePicture, set_profile_pictures
from chirrup.actions.profiles import update_profile
from chirrup.actions.uploads import take
from chirrup.core import Core
from chirrup.model.media import Upload


async def save_profile(
    core: Core,
    account_id: int,
    changes: Mapping[str, Any],
    files: Mapping[ProfilePicture, Upload | None],
) -> None:
    """`changes` names fields of `Account`. A file of None removes its picture."""
    tidy = dict(changes)
    if "note" in tidy:
        tidy["note"] = tidy["note"].replace("\r\n", "\n")
    if "fields" in tidy:
        fields = [(name.strip(), value.strip()) for name, value in tidy["fields"]]
        tidy["fields"] = tuple(field for field in fields if any(field))
    if tidy.get("default_language") == "":
        tidy["default_language"] = None
    # First, so that a bad picture leaves the profile as it was.
    pictures = {
        name: await take(core, account_id, file, name) if file else None
        for name, file in files.items()
    }
    await update_profile(core, account_id, tidy)
    await set_profile_pictures(core, account_id, pictures)
