"""Fills an empty database from an embedded server's, whatever tables that has."""

from collections.abc import Iterable, Iterator, Sequence

from chirrup.backends.database import Row, Transaction
from chirrup.backends.postgres.log import PARTS, part_of
from chirrup.backends.sqlite.snapshot import Snapshot
from chirrup.model.errors import Conflict, Invalid
from chirrup.model.events.base import Entry, Reset

# About the database itself.
_OWN_TABLES = {"schema_versions", "log_origins", "worker_leases", "cache_epochs"}
_TRANSACTION = 1  # below every real one, so the copied entries come first, in the order of ids
_PAGES_PER_CHECK = 1000


class _Tally:
    """A digest of rows, whatever their order."""

    def __init__(self) -> None:
        self.rows = self.digest = 0

    def add(self, row: Row) -> Row:
        self.rows += 1
        self.digest += hash(row)
        return row


async def take_in(tx: Transaction, source: Snapshot, consumers: Iterable[str]) -> dict[str, int]:
    """Returns the rows in each table. `consumers` are the cluster's own, with no past to read."""
    tables = sorted(source.tables.keys() - _OWN_TABLES)
    await tx.lock_tables(*tables)
    for table in tables:
        if await tx.column(f"SELECT 1 FROM {table} LIMIT 1"):
            raise Conflict(f"That database is not empty: it has {table}. Name a new one.")
    sizes = {}
    for table in tables:
        columns, rows = _contents(source, table, consumers)
        sent = _Tally()
        try:
            await tx.copy(table, columns, map(sent.add, rows))
        except Invalid as error:
            raise Invalid(f"Cannot copy {table}: {error}") from error
        stored = await _read_back(tx, table, columns)
        if (stored.rows, stored.digest) != (sent.rows, sent.digest):
            raise Conflict(f"The copy of {table} differs from its source, so nothing was kept.")
        if sent.rows:  # or the planner would expect it to stay empty
            await tx.execute(f"ANALYZE {table}")
        sizes[table] = sent.rows
    tx.emit(Reset())
    return sizes


def _contents(
    source: Snapshot, table: str, consumers: Iterable[str]
) -> tuple[Sequence[str], Iterator[Row]]:
    """The log is dealt into partitions, and each consumer keeps its place in all of them."""
    if table == "events":
        return ("id", "part", "body", "transaction_id"), (
            (id, part_of(Entry.decode(id, body).account_id), body, _TRANSACTION)
            for id, body in source.rows(table, ("id", "body"))
        )
    if table == "offsets":
        places = dict.fromkeys(consumers, source.newest_id)
        places.update(source.rows(table, ("consumer", "event_id")))
        return ("consumer", "part", "transaction_id", "event_id"), (
            (name, part, _TRANSACTION, id) for name, id in places.items() for part in range(PARTS)
        )
    columns = list(source.tables[table])
    return columns, source.rows(table, columns)


async def _read_back(tx: Transaction, table: str, columns: Sequence[str]) -> _Tally:
    tally = _Tally()
    [pages] = await tx.column(
        f"SELECT pg_relation_size('{table}') / current_setting('block_size')::int"
    )
    sql = f"SELECT {', '.join(columns)} FROM {table} WHERE ctid >= $1 AND ctid < $2"
    for page in range(0, pages, _PAGES_PER_CHECK):
        for row in await tx.fetch(sql, (page, 0), (page + _PAGES_PER_CHECK, 0)):
            tally.add(row)
    return tally
