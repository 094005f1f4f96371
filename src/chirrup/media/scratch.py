"""Folders for files in the making. They are in the data folder, as /tmp may be memory."""

import contextlib
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from chirrup.model.settings import Settings

_ABANDONED_SECONDS = 6 * 3600  # longer than any conversion may take


def scratch_folder(settings: Settings) -> TemporaryDirectory[str]:
    """Also clears what a crash has left."""
    root = settings.data / "scratch"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in root.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if _last_touched(folder) < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(folder)
    return TemporaryDirectory(dir=root, ignore_cleanup_errors=True)


def _last_touched(folder: Path) -> float:
    return max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
