"""Runs the shared SQL dialect on one SQLite connection."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import apsw
import msgspec

from chirrup.backends.database import Row, Transaction

_ANY = re.compile(r"= ANY\(\$(\d+)\)")
_PARAMETER = re.compile(r"\$(\d+)")


@lru_cache(maxsize=2048)
def _translate(sql: str, has_single_items: bool = False) -> tuple[str, tuple[int, ...]]:
    """The statement as SQLite spells it, and the positions of its lists.

    Statements hold no text of users', so `$` starts nothing but a parameter.
    """
    lists = tuple({int(number) - 1 for number in _ANY.findall(sql)})
    sql = _ANY.sub(r"= ?\1" if has_single_items else r"IN (SELECT value FROM json_each(?\1))", sql)
    return _PARAMETER.sub(r"?\1", sql), lists


def run(cursor: apsw.Cursor, sql: str, values: Sequence[Any]) -> apsw.Cursor:
    statement, lists = _translate(sql)
    if lists:
        values = list(values)
        # Most lists hold one id, and plain equality spares SQLite a temporary table.
        if len(lists) == 1 and len(values[lists[0]]) == 1:
            statement, _ = _translate(sql, True)
            values[lists[0]] = values[lists[0]][0]
        else:
            for position in lists:
                values[position] = msgspec.json.encode(values[position]).decode()
    return cursor.execute(statement, values)


def run_many(cursor: apsw.Cursor, sql: str, rows: Iterable[Sequence[Any]]) -> None:
    cursor.executemany(_translate(sql)[0], rows)


class SqliteTransaction(Transaction):
    def __init__(self, cursor: apsw.Cursor, account_id: int, new_id: Callable[[], int]) -> None:
        super().__init__(account_id, new_id)
        self._cursor = cursor

    async def fetch(self, sql: str, *values: object) -> list[Row]:
        return run(self._cursor, sql, values).fetchall()

    async def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in run(self._cursor, sql, values)]

    async def execute(self, sql: str, *values: object) -> int:
        return run(self._cursor, sql, values).connection.changes()

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        run_many(self._cursor, sql, rows)

    async def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        marks = ", ".join("?" * len(columns))
        insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        self._cursor.executemany(f"{insert} ON CONFLICT DO NOTHING", rows)

    async def run_script(self, sql: str) -> None:
        # Only a column typed exactly so becomes the rowid, which saves an index.
        self._cursor.execute(sql.replace("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY"))

    async def lock(self, *ids: int) -> None:
        """Nothing to do: SQLite runs one write at a time."""
