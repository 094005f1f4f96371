"""The demo's own data folder, kept apart from any real server."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs

from chirrup.backends.files.folder import FOLDER_NAME as MEDIA_FOLDER
from chirrup.backends.sqlite.database import FILE_NAME as DATABASE_FILE
from chirrup.cli.app import random_password
from chirrup.cli.demo.filling import fill
from chirrup.cli.demo.living import PROGRESS_FILE
from chirrup.model.errors import Invalid
from chirrup.model.settings import ENV_PREFIX, Settings

# Marks a folder as the demo's. It is empty until the folder has been filled.
_PASSWORD_FILE = "demo-password"


@contextmanager
def demo_server(data: Path | None, url: str, *, fresh: bool) -> Iterator[tuple[Settings, str]]:
    """The settings and the password. No setting comes from the environment."""
    folder = (data or platformdirs.user_cache_path("chirrup") / "demo").expanduser().resolve()
    marker = folder / _PASSWORD_FILE
    if not marker.exists():
        _check_unused(folder)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.touch(mode=0o600)
    settings = Settings(
        data=folder,
        url=url,
        description="A demo: a made-up network to try things on.",
        registrations="open",
        link_cards=False,
    )
    try:
        held = filelock.FileLock(folder / "demo.lock", blocking=False).acquire()
    except filelock.Timeout:
        raise Invalid(f"A demo is already running in {folder}. Stop it, or pass --data") from None
    with held:
        if fresh or not marker.read_text() or not (folder / DATABASE_FILE).exists():
            marker.write_text("")
            for path in folder.glob(f"{DATABASE_FILE}*"):
                path.unlink()
            (folder / PROGRESS_FILE).unlink(missing_ok=True)
            shutil.rmtree(folder / MEDIA_FOLDER, ignore_errors=True)
            password = random_password()
            asyncio.run(fill(settings, password))
            marker.write_text(password)
        yield settings, marker.read_text()


def _check_unused(folder: Path) -> None:
    real = os.environ.get(f"{ENV_PREFIX}DATA"), platformdirs.user_data_dir("chirrup")
    if folder in [Path(path).expanduser().resolve() for path in real if path]:
        raise Invalid(f"{folder} is your server's data folder. Give the demo another")
    if folder.exists() and any(folder.iterdir()):
        raise Invalid(f"{folder} is not empty and is not a demo's. Give the demo a new folder")
