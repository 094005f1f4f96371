"""Every table of an SQLite file, as it stood at one moment."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import apsw

from chirrup.backends.database import Row


class Snapshot:
    def __init__(self, path: Path) -> None:
        self._connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
        self._connection.execute("BEGIN")
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        self.tables = {name: self._columns(name) for (name,) in self._connection.execute(sql)}
        self.newest_id: int = self._connection.execute("SELECT MAX(id) FROM events").get or 0

    def rows(self, table: str, columns: Sequence[str]) -> Iterator[Row]:
        rows = self._connection.execute(f"SELECT {', '.join(columns)} FROM {table}")
        are_flags = [self.tables[table][column] == "BOOLEAN" for column in columns]
        if not any(are_flags):
            return rows
        return (
            tuple(
                bool(value) if is_flag and value is not None else value
                for value, is_flag in zip(row, are_flags, strict=True)
            )
            for row in rows
        )

    def close(self) -> None:
        self._connection.close()

    def _columns(self, table: str) -> dict[str, str]:
        """The type of each."""
        return dict(
            self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [table])
        )
