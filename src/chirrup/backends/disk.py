"""Tells a disk that takes no more writes from other failures. Waiting cures this one."""

import errno
import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from chirrup.model.errors import Unavailable

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_UNWRITABLE = (*FULL, errno.EROFS, errno.EACCES)

log = logging.getLogger(__name__)


class CannotWrite(Unavailable):
    """Its message is for anyone, so it names no path. Making one tells the operator."""

    def __init__(self, reason: str, what: str) -> None:
        super().__init__(f"The server cannot write to its disk ({reason}). Try again later.")
        log.error("Cannot write %s: %s. Run `chirrup doctor`.", what, reason)


def disk_reason(error: BaseException, codes: Collection[int] = _UNWRITABLE) -> str | None:
    """Libraries in C and Rust give no number, but they quote the system's words."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) if error.errno in codes else None
    return next((words for words in map(os.strerror, codes) if words in str(error)), None)


@contextmanager
def writing_to_disk(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if reason := disk_reason(error):
            raise CannotWrite(reason, what) from error
        raise


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def give_to_owner(path: Path, folder: Path) -> None:
    """What root makes in a data folder must be the server's, which runs as the folder's owner."""
    if os.geteuid() == 0:
        owner = folder.stat()
        os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
