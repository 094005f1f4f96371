import gc
import signal

import pytest
from argon2 import PasswordHasher
from hypothesis import HealthCheck, settings

from bench.services.topologies import TOPOLOGIES
from chirrup.model import clock
from tests.support.server import Server

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.stores"]


def pytest_addoption(parser):
    parser.addoption("--cluster", action="store_true", help="test on PostgreSQL and Valkey")
    parser.addoption("--valkey", choices=list(TOPOLOGIES), default="single")


def pytest_configure():
    # A run that is told to stop still stops the servers that it started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_collection_finish():
    """As a server does. Looking for cycles among the imports would take a fifth of a run."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(config, items):
    """A cluster's run has the tests that start its servers, and none that use no store."""

    def belongs(item):
        fixtures = set(item.fixturenames)
        needs_cluster = item.get_closest_marker("cluster") or fixtures & {"postgres", "valkey"}
        if not config.getoption("--cluster"):
            return not needs_cluster
        can_tell = fixtures & {"request", "pytestconfig"}  # which deployment is under test
        return (needs_cluster or can_tell) and not item.get_closest_marker("embedded")

    left_out = {item for item in items if not belongs(item)}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture
async def start_server(new_store):
    """Starts a server with these settings. Further calls start more processes on the same data."""
    store = new_store()
    servers = []

    async def start(**options):
        servers.append(await Server(**store, **options).start())
        return servers[-1]

    yield start
    for server in servers:
        await server.stop()


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture
def cheap_hashes(monkeypatch):
    """For tests that try many passwords."""
    hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr("chirrup.actions.security.passwords._HASHER", hasher)
    monkeypatch.setattr(
        "chirrup.actions.security.passwords._decoy_hash", lambda: hasher.hash("decoy")
    )


@pytest.fixture
def advance_clock(monkeypatch):
    """Moves this process's clock by some milliseconds. It keeps running from there."""

    def advance(milliseconds):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + milliseconds)

    return advance


@pytest.fixture
def new_day(advance_clock):
    """Starts the test at midnight, so that no day or minute ends in it unasked."""
    advance_clock(clock.DAY - clock.now() % clock.DAY)


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("passed", []):
        for name, figures in report.user_properties:
            if name == "drill":
                terminalreporter.write_line(f"{report.head_line}: {figures}")


def pytest_make_parametrize_id(val, argname):
    """A file's bytes can hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None
