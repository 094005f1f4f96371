"""Looks at a database file, or copies it, and changes nothing in it."""

import fcntl
import os
from contextlib import closing
from pathlib import Path

import apsw

from chirrup.backends.sqlite.group_commit import BUSY_TIMEOUT_MS
from chirrup.model.errors import Unavailable


def copy_database(path: Path, copy: Path) -> None:
    """As it stood at one moment, and without the free pages, where deleted text may linger."""
    with _reading(path) as connection:
        connection.execute("SELECT 1 FROM sqlite_schema").fetchall()
        try:
            connection.execute("VACUUM INTO ?", [str(copy)])
        except (apsw.FullError, apsw.IOError) as error:
            raise Unavailable(f"Cannot copy the database to {copy.parents[1]}: {error}") from error


def format_of(path: Path) -> int:
    with _reading(path) as connection:
        if not connection.table_exists(None, "schema_versions"):
            return 0
        return connection.execute("SELECT MAX(version) FROM schema_versions").get or 0


def damage_in(path: Path) -> str | None:
    """It reads every page."""
    try:
        with _reading(path) as connection:
            verdict: str = connection.execute("PRAGMA quick_check(1)").get
    except (apsw.NotADBError, apsw.CorruptError) as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def is_open_elsewhere(path: Path) -> bool:
    """Every connection holds a lock on the file. Closing it here would drop this process's own."""
    if not path.exists():
        return False
    with path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _reading(path: Path) -> closing[apsw.Connection]:
    # Even to read, SQLite makes a WAL if there is none. Where nobody can, nothing changes the file.
    is_frozen = not (Path(f"{path}-wal").exists() or os.access(path.parent, os.W_OK))
    address = f"{path.absolute().as_uri()}?immutable={int(is_frozen)}"
    connection = apsw.Connection(address, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    connection.set_busy_timeout(BUSY_TIMEOUT_MS)
    return closing(connection)
