"""The database, its replicas, and the consumers of its log."""

from collections.abc import AsyncIterator

from chirrup.backends.database import MOST_REPLICA_LAG, Database
from chirrup.backends.sqlite.database import FILE_NAME
from chirrup.backends.sqlite.inspection import damage_in, format_of, is_open_elsewhere
from chirrup.cli.database import is_cluster, opened_database, postgres_of
from chirrup.cli.doctor.classifiers import check_classifiers
from chirrup.cli.doctor.findings import Finding, ok, problem, size, warning
from chirrup.cli.folder_errors import explained
from chirrup.derived.registry import CONSUMERS
from chirrup.derived.shared_freshness import WINDOWS
from chirrup.model import clock
from chirrup.model.packages import import_all
from chirrup.model.settings import Settings
from chirrup.store import log, schema
from chirrup.store.accounts import first_admin_id
from chirrup.worker.lag import lag_seconds

_MOST_LAG_SECONDS = 60
_OLDEST_POSTGRES = 15
_MOST_CONNECTIONS_USED = 0.8
_MOST_CLOCK_ERROR = 2 * clock.SECOND
_WILL_UPGRADE = "Take a backup. The next start upgrades it."


async def check_database(settings: Settings) -> AsyncIterator[Finding]:
    check = _check_postgres if is_cluster(settings) else _check_sqlite
    with explained(settings.data):
        async for finding in check(settings):
            yield finding


async def _check_sqlite(settings: Settings) -> AsyncIterator[Finding]:
    path = settings.data / FILE_NAME
    if not path.exists():
        yield problem(
            f"There is no server in {settings.data}.",
            "Name its folder with --data, or make one with `chirrup serve`.",
        )
        return
    is_running = is_open_elsewhere(path)
    if damage := damage_in(path):
        yield problem(f"{path} is damaged: {damage}", "Bring a backup back: `chirrup restore`.")
        return
    schema.check_readable(format := format_of(path))
    state = "in use" if is_running else "not in use"
    yield ok(f"SQLite, {size(path.stat().st_size)} in format {format}, sound and {state}.")
    if format < schema.CURRENT_VERSION:
        yield warning("It is from an older Chirrup.", _WILL_UPGRADE)
        return
    async with opened_database(settings) as db:
        async for finding in _check_contents(settings, db, should_keep_up=is_running):
            yield finding


async def _check_postgres(settings: Settings) -> AsyncIterator[Finding]:
    from chirrup.backends.postgres import health

    async with postgres_of(settings) as db:
        state = await health.state_of(db)
        schema.check_readable(format := await schema.stored_version(db))
        yield ok(f"PostgreSQL {state.version}, {size(state.bytes)} in format {format}.")
        if state.version < _OLDEST_POSTGRES:
            yield problem("That is too old.", f"Upgrade it to {_OLDEST_POSTGRES} or later.")
        if state.is_read_only:
            yield problem("It takes no writes.", "Name the primary in CHIRRUP_DATABASE_URL.")
        if not state.is_durable:
            yield warning(
                "A power cut can lose acknowledged writes.", "Turn on fsync and synchronous_commit."
            )
        if state.connections > state.most_connections * _MOST_CONNECTIONS_USED:
            yield warning(
                f"{state.connections} of its {state.most_connections} connections are in use.",
                "Raise max_connections, or lower CHIRRUP_DATABASE_CONNECTIONS.",
            )
        if abs(state.clock_error) > _MOST_CLOCK_ERROR:
            yield warning(
                f"Its clock and this machine's are {abs(state.clock_error) / 1000:.0f} s apart.",
                "Run NTP everywhere: timelines are in the order of the clocks.",
            )
        if state.longest_write_seconds > _MOST_LAG_SECONDS:
            yield problem(
                f"A transaction has been open for {state.longest_write_seconds:,} s, "
                "which holds back every consumer.",
                "Find it in pg_stat_activity, by its backend_xid, and end it.",
            )
        if format == 0:
            yield warning("It is empty.", "The first start makes its tables.")
        elif format < schema.CURRENT_VERSION:
            yield warning("It is from an older Chirrup.", _WILL_UPGRADE)
        else:
            if not state.workers:
                yield problem(
                    "No worker is running, so nobody is notified.", "Run `chirrup worker`."
                )
            async for finding in _check_contents(settings, db, should_keep_up=True):
                yield finding


async def check_replicas(settings: Settings) -> AsyncIterator[Finding]:
    if not (settings.replica_urls and is_cluster(settings)):
        return
    from chirrup.backends.postgres import health
    from chirrup.backends.postgres.connection import Unreachable

    async with postgres_of(settings) as db:
        for number, url in enumerate(settings.replica_urls.replace(",", " ").split(), 1):
            try:
                behind = await health.bytes_behind(db, url, MOST_REPLICA_LAG)
            except Unreachable as error:
                remedy = "Start it, or take it out of CHIRRUP_REPLICA_URLS."
                yield problem(f"Replica {number} is not answering: {error.reason}", remedy)
                continue
            if behind is None:
                remedy = "Take it out of CHIRRUP_REPLICA_URLS."
                yield problem(f"Replica {number} does not follow this database.", remedy)
            elif behind:
                remedy = "It is passed over meanwhile. Look at pg_stat_replication."
                yield warning(f"Replica {number} is {behind:,} bytes of WAL behind.", remedy)
            else:
                yield ok(f"Replica {number} is keeping up.")


async def _check_contents(
    settings: Settings, db: Database, *, should_keep_up: bool
) -> AsyncIterator[Finding]:
    if await first_admin_id(db) is None:
        yield warning("There is no admin.", "Run: chirrup account create NAME --admin")
    import_all("chirrup.derived")
    names = [each.name for each in ([WINDOWS] if is_cluster(settings) else []) + CONSUMERS]
    lags = {name: await lag_seconds(db, name) for name in names}
    late = [f"{name} by {lag:,.0f} s" for name, lag in lags.items() if lag > _MOST_LAG_SECONDS]
    if not late:
        yield ok(f"The consumers are at most {max(lags.values()):.1f} s behind the log.")
    elif should_keep_up:
        yield problem(
            f"Consumers are behind the log: {', '.join(late)}.",
            "Their log says what they are waiting for. If nothing, a cluster needs more workers.",
        )
    else:
        yield ok("The consumers have events waiting, and will catch up when the server starts.")
    if failed := await log.failures(db):
        yield warning(
            f"{len(failed):,} events were set aside.",
            "`chirrup log status` says why, and `chirrup log retry` tries them again.",
        )
    async for finding in check_classifiers(settings, db):
        yield finding._replace(subject="moderation")
