"""No query scans a table that grows. `python -m bench.everything` finds the ranges that grow."""

import re

import pytest

from tests.support.survey import connection_of, statements
from tests.support.tour import Tour
from tests.support.tour_pages import walk_pages

pytestmark = pytest.mark.embedded

# Admins fill these by hand, or they hold only what is in progress.
_SMALL = {
    *("announcements", "census", "classifiers", "documents", "emoji", "models", "rules"),
    *("erasures", "failed_events", "grants", "media_moves", "open_imports"),
    *("search_slices", "trend_pieces"),
}
# Reads from one end that stop early: each plan, with the words of the statement that stop it.
_STOPPED = {
    "accounts USING COVERING INDEX pending_accounts": "standing = 1 LIMIT",
    "accounts USING COVERING INDEX listed_accounts": "ORDER BY id DESC LIMIT",
    "cases USING INDEX decided_cases": "ORDER BY decided_at DESC LIMIT",
    "cases USING INDEX open_cases": "LIMIT",
    "content_rules USING COVERING INDEX content_rules_by_key": "GROUP BY kind",  # 100,000 at most
    "events": "MAX(id)",
    "media USING INDEX media_with_source": "ORDER BY id LIMIT",
    "posts": "MIN(id), 0) FROM posts|FROM posts ORDER BY id DESC LIMIT",
    "reports USING INDEX open_reports": "LIMIT",
    "unscored USING COVERING INDEX unscored_in_order": "FROM unscored LIMIT",
}


def scans_in(connection, sql):
    """The tables, or the partial indexes, that it reads from one end."""
    tables = set(connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").get)
    aliases = {
        alias: table for table, alias in re.findall(r"(\w+) AS (\w+)", sql) if table in tables
    }
    blanks = [None] * max(map(int, re.findall(r"\?(\d+)", sql)), default=sql.count("?"))
    for *_, step in connection.execute(f"EXPLAIN QUERY PLAN {sql}", blanks):
        verb, name, *how = [*step.split(), ""]
        table = aliases.get(name, name)
        if table in tables and (verb == "SCAN" or "AUTOMATIC" in how or "(" not in step):
            yield " ".join([table, *how]).strip()


@pytest.mark.usefixtures("cheap_hashes")
@pytest.mark.parametrize("finish", [Tour.undo, walk_pages])
async def test_nothing_scans_a_table_that_grows(server, advance_clock, finish):
    run = set()
    with statements(server, lambda sql, steps: run.add(sql)):
        await finish(await Tour(server).build())
        for days in (0, 100):
            advance_clock(days * 86_400_000)
            await server.run_jobs()
    assert len(run) > 200
    connection = connection_of(server)
    scans = {
        (scan, sql)
        for sql in run
        if not re.fullmatch(r"SELECT \w+ FROM \w+ LIMIT 1", sql)
        for scan in scans_in(connection, sql)
        if scan.split()[0] not in _SMALL
        and not any(words in sql for words in _STOPPED.get(scan, "\0").split("|"))
    }
    assert not scans


async def test_a_scan_is_found(server):
    sql = "SELECT id FROM posts AS own WHERE text = ?1"
    assert list(scans_in(connection_of(server), sql)) == ["posts"]
