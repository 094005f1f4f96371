"""Tells which request, consumer or job a server in this process is busy with, and what SQL."""

from contextlib import contextmanager
from functools import cache, partial

import apsw
from falcon.routing import CompiledRouter

from chirrup.api.routing import all_routes
from chirrup.web.routing import all_pages


@cache
def _router():
    router = CompiledRouter()
    paths = {door.path for door in (*all_routes(), *all_pages())}
    for path in sorted(paths, key=lambda path: -len(path.split("/")[1])):  # as `add_web` does
        router.add_route(path, object())
    return router


def name_of(method, path):
    """As the tables of routes and of pages have it."""
    found = _router().find(path)
    return found and f"{method} {found[3]}"


def watch_background(worker, around):
    """`around(name, run, entries)` awaits `run()` for each job, and each part of a batch's work."""

    def watched(consumer):
        name = f"consumer {consumer.name}"

        async def handle(core, entries):
            work = await around(name, partial(consumer.handle, core, entries), len(entries))
            return work and (lambda tx: around(name, partial(work, tx), 0))

        return consumer._replace(handle=handle)

    worker.consumers = [watched(consumer) for consumer in worker.consumers]
    worker.jobs = [
        job._replace(run=lambda core, job=job: around(f"job {job.name}", partial(job.run, core), 0))
        for job in worker.jobs
    ]


def connection_of(server):
    return server.core.db._connection


@contextmanager
def statements(server, note):
    """Calls `note(sql, steps)` after each statement, with the steps that SQLite's VM took."""
    connection = connection_of(server)
    connection.trace_v2(
        apsw.SQLITE_TRACE_PROFILE,
        lambda event: note(event["sql"], event["stmt_status"]["SQLITE_STMTSTATUS_VM_STEP"]),
    )
    try:
        yield
    finally:
        connection.trace_v2(0, None)
