"""One write on one connection."""

import itertools
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from chirrup.backends.database import Row, T, Transaction
from chirrup.backends.postgres.connection import Connection, explained
from chirrup.backends.postgres.log import part_of

COUNT_SLOTS = 16
_FEWEST_FOR_COPY = 500  # below this, making a table to copy into costs more than it saves
_COLUMN_OF_TEXT = re.compile(r"(?<!AS )\bTEXT\b")

# Prepared by name, so that one message can run both and commit. A count's row is then locked
# only while the server works, never while it waits for this process.
_PREPARE_FINISH = """
    PREPARE add_to_counts (bigint[], smallint[], integer[], smallint) AS
        INSERT INTO counts (subject_id, counter, amount, slot)
        SELECT *, $4 FROM unnest($1, $2, $3)
        ON CONFLICT (subject_id, counter, slot)
        DO UPDATE SET amount = counts.amount + excluded.amount;
    PREPARE append_to_log (bigint, smallint, bytea, bigint) AS
        INSERT INTO events (id, part, body, transaction_id)
        VALUES ($1, $2, $3, pg_current_xact_id()::text::bigint + $4)
"""


class PostgresTransaction(Transaction):
    def __init__(
        self,
        connection: Connection,
        query_seconds: float | None,
        account_id: int,
        new_id: Callable[[], int],
    ) -> None:
        super().__init__(account_id, new_id)
        self._connection = connection
        self._seconds = query_seconds
        self._slot = connection.get_server_pid() % COUNT_SLOTS

    async def fetch(self, sql: str, *values: object) -> list[Row]:
        records = await self._run(self._connection.fetch, sql, *values)
        return list(map(tuple, records))

    async def column(self, sql: str, *values: object) -> list[Any]:
        return [record[0] for record in await self._run(self._connection.fetch, sql, *values)]

    async def execute(self, sql: str, *values: object) -> int:
        status = await self._run(self._connection.execute, sql, *values)
        changed = status.rpartition(" ")[2]
        return int(changed) if changed.isdigit() else 0

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._run(self._connection.executemany, sql, rows)

    async def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        names = ", ".join(columns)
        insert = f"INSERT INTO {table} ({names})"
        rest = iter(rows)
        first = list(itertools.islice(rest, _FEWEST_FOR_COPY))
        if len(first) < _FEWEST_FOR_COPY:
            marks = ", ".join(f"${number + 1}" for number in range(len(columns)))
            await self.execute_many(f"{insert} VALUES ({marks}) ON CONFLICT DO NOTHING", first)
            return
        # COPY cannot pass over a row whose key exists, so it fills a table of its own.
        # The driver remembers the types of columns by their names and their table's.
        incoming = f"incoming_{table}"
        await self.execute(f"CREATE TEMP TABLE {incoming} AS SELECT {names} FROM {table} LIMIT 0")
        records = itertools.chain(first, rest)
        await self._run(
            lambda timeout: self._connection.copy_records_to_table(
                incoming, columns=list(columns), records=records, timeout=timeout
            )
        )
        await self.execute(
            f"{insert} SELECT * FROM {incoming} ON CONFLICT DO NOTHING; DROP TABLE {incoming}"
        )

    async def run_script(self, sql: str) -> None:
        # Text sorts by its bytes, as in SQLite, whatever the database's locale.
        sql = _COLUMN_OF_TEXT.sub('TEXT COLLATE "C"', sql.replace(" WITHOUT ROWID", ""))
        await self.execute(sql)

    async def lock(self, *ids: int) -> None:
        sql = "SELECT pg_advisory_xact_lock(id) FROM unnest($1::bigint[]) AS id"
        await self.execute(sql, sorted(ids))

    async def lock_shared(self, id: int) -> None:
        await self.execute("SELECT pg_advisory_xact_lock_shared($1)", id)

    async def lock_tables(self, *tables: str, or_give_up: bool = False) -> None:
        if or_give_up:
            await self.execute("SET LOCAL lock_timeout = '200ms'")
        await self.execute(f"LOCK TABLE {', '.join(tables)} IN SHARE ROW EXCLUSIVE MODE")

    async def commit(self, log_base: int) -> None:
        """Nothing but numbers and hexadecimal digits is written into these statements."""
        statements = []
        # In one order, so that two writes never wait for each other's rows.
        if changes := sorted((*key, change) for key, change in self.counts.items() if change):
            arrays = [",".join(map("{:d}".format, each)) for each in zip(*changes, strict=True)]
            statements.append(
                "EXECUTE add_to_counts('{{{}}}', '{{{}}}', '{{{}}}', {})".format(
                    *arrays, self._slot
                )
            )
        if (entry := self.entry).id:
            part, body = part_of(entry.account_id), entry.encode().hex()
            statements.append(f"EXECUTE append_to_log({entry.id}, {part}, '\\x{body}', {log_base})")
        if statements and not self._connection.can_finish:
            await self.execute(_PREPARE_FINISH)
            self._connection.can_finish = True
        if statements or self._may_have_begun():
            message = ";".join([*statements, "COMMIT"])
            if await self._run(self._connection.execute, message) != "COMMIT":
                raise RuntimeError("A transaction went on after one of its statements had failed")

    async def roll_back(self) -> None:
        if self._may_have_begun():
            await self.execute("ROLLBACK")

    def _may_have_begun(self) -> bool:
        """A connection that was terminated cannot tell."""
        return self._connection.is_closed() or self._connection.is_in_transaction()

    async def _run(self, method: Callable[..., Awaitable[T]], *arguments: object) -> T:
        connection = self._connection
        try:
            if not connection.is_in_transaction():
                await connection.execute("BEGIN", timeout=self._seconds)
            return await method(*arguments, timeout=self._seconds)
        except Exception as error:
            raise explained(error, connection) from error.__cause__
