"""The settings, and the data folder's disk."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from chirrup.backends.files.folder import FOLDER_NAME as MEDIA
from chirrup.backends.sqlite.database import FILE_NAME as DATABASE
from chirrup.backends.sqlite.database import LOCKS
from chirrup.cli.backups.layout import DATABASE_FILES, DERIVED, REPLACED
from chirrup.cli.database import is_cluster
from chirrup.cli.doctor.findings import Finding, ok, problem, size, warning
from chirrup.model.settings import Settings, mistyped_variables

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_FULL_BYTES = 64 * 2**20
_LOW_BYTES = 2**30
_LOW_SHARE = 0.05
_LONG_WAL_BYTES = 512 * 2**20
_MAKE_ROOM = "Make room on that disk. The server goes on by itself once there is some."


async def check_settings(settings: Settings) -> AsyncIterator[Finding]:
    for line in mistyped_variables():
        yield problem(line)
    yield ok(f"{'A cluster' if is_cluster(settings) else 'Embedded'}, at {settings.url}")
    url = urlsplit(settings.url)
    if url.hostname in _LOOPBACK:
        yield warning(
            "Links work only on this machine.", "To let others in, set CHIRRUP_URL to its address."
        )
    elif url.scheme == "http":
        yield warning(
            "CHIRRUP_URL is not HTTPS: passwords travel openly, and most apps will not connect.",
            "Put a proxy with TLS in front, as docs/hosting.md describes.",
        )
    elif not settings.trusted_proxies:
        yield warning(
            "No proxy is trusted, so all visitors share the proxy's rate limits.",
            "Set CHIRRUP_TRUSTED_PROXIES to the proxy's address, such as 127.0.0.1,::1",
        )
    if not settings.rate_limits:
        yield warning("Rate limits are off.", "Unset CHIRRUP_RATE_LIMITS.")
    if settings.password_grant:
        yield warning(
            "Apps may ask for members' passwords.", "Unset CHIRRUP_PASSWORD_GRANT, unless testing."
        )


async def check_disk(settings: Settings) -> AsyncIterator[Finding]:
    folder = settings.data
    if not folder.is_dir():
        return
    written = [folder / name for name in (".", *DATABASE_FILES, MEDIA, LOCKS, *sorted(DERIVED))]
    written = [path for path in written if path.exists()]
    if shut := [path for path in written if not _is_writable(path, folder)]:
        yield problem(
            f"{', '.join(map(str, shut))} cannot be written.",
            "Run commands as the server's user, and give that user the folder with chown -R. "
            "See that its disk is not mounted read-only.",
        )
    disks: dict[int, Path] = {}
    for path in written:
        if path.is_dir() and path not in shut:
            disks.setdefault(path.stat().st_dev, path)
    for path in disks.values():
        yield _room_in(path)
    if folder.stat().st_mode & 0o007:
        yield warning(f"Other users can look into {folder}.", f"Run: chmod o-rwx {folder}")
    wal = folder / f"{DATABASE}-wal"
    if wal.exists() and wal.stat().st_size > _LONG_WAL_BYTES:
        yield warning(
            f"The write-ahead log takes {size(wal.stat().st_size)}.",
            "It shrinks once no backup or other program is reading the database.",
        )
    for path in folder.glob(f"{REPLACED}*"):
        yield warning(f"A restore put old data aside in {path}.", "Delete it, if it is not needed.")


def _is_writable(path: Path, folder: Path) -> bool:
    """Root can write anything, but the server cannot write what a command run as root has left."""
    status = path.stat()
    is_left_by_root = status.st_uid == 0 != folder.stat().st_uid and not status.st_mode & 0o022
    return os.access(path, os.W_OK) and not is_left_by_root


def _room_in(folder: Path) -> Finding:
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"?")
    except OSError as error:
        return problem(f"{folder} takes no writes: {error.strerror}.", _MAKE_ROOM)
    total, _, free = shutil.disk_usage(folder)
    text = f"{folder} has {size(free)} free, of {size(total)}."
    if free < _FULL_BYTES:
        return problem(text, _MAKE_ROOM)
    if free < max(_LOW_BYTES, total * _LOW_SHARE):
        return warning(text, "Make room before it fills: a full disk stops all posting.")
    return ok(text)
