import pytest
from hypothesis import HealthCheck, settings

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
def advance_clock(monkeypatch):
    """Moves this process's clock by some milliseconds. It keeps running from there."""

    def advance(milliseconds):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + milliseconds)

    return advance
