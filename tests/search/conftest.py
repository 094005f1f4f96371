"""With `--cluster`, these tests search with OpenSearch. Run them without `-n`, to start one."""

import httpx
import pytest

from bench.services.opensearch import OpenSearch
from chirrup.search import building


@pytest.fixture(autouse=True)
def no_lingering(monkeypatch):
    monkeypatch.setattr(building, "_LINGER_SECONDS", 0)


@pytest.fixture(scope="session")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture
def new_store(request, new_store):
    if not request.config.getoption("--cluster"):
        yield new_store
        return
    url = request.getfixturevalue("opensearch").url
    yield lambda: new_store() | {"opensearch_url": url}
    httpx.delete(f"{url}/chirrup-*", timeout=30, trust_env=False).raise_for_status()
