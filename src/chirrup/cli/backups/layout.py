"""What a backup holds."""

import msgspec

from chirrup.backends.sqlite.database import FILE_NAME as DATABASE
from chirrup.backends.sqlite.database import LOCKS, RESTORING
from chirrup.cli.search_index import FOLDER_NAME as SEARCH
from chirrup.media.scratch import FOLDER_NAME as SCRATCH

MANIFEST = "chirrup-backup.json"
FILES = "data/"  # the data folder's files lie under this
LAYOUT = 1  # of the ZIP file itself
UNPACKING = "unpacking"
REPLACED = "replaced-"  # and a date: what a restore has put aside

DATABASE_FILES = tuple(DATABASE + ending for ending in ("", "-wal", "-shm", "-journal"))
DERIVED = frozenset({SEARCH, SCRATCH, "rate-limits"})
_NOT_DATA = frozenset({LOCKS, UNPACKING, RESTORING, "lost+found"})


class Manifest(msgspec.Struct):
    layout: int
    format: int  # of the database
    version: str  # of Chirrup
    made_at: str = ""
    files: int = 0


def is_data(name: str) -> bool:
    """Of a name at the top of the data folder. What this has never heard of is data."""
    return not (name in DERIVED or name in _NOT_DATA or name.startswith(REPLACED))
