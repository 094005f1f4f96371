import pytest

from bench.services.service import HOST
from bench.services.valkey import Valkey
from chirrup.backends.valkey.topology import Place, Topology
from chirrup.model.errors import Invalid

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(
    ("url", "seeds"),
    [
        ("redis://cache", [("cache", 6379)]),
        ("valkeys://me:p%40ss@[::1]:7000/2", [("::1", 7000)]),
        ("valkey+sentinel://:pw@a,b:5000/main/1", [("a", 26379), ("b", 5000)]),
        ("rediss+cluster://[::1]:1,b", [("::1", 1), ("b", 6379)]),
    ],
)
def test_addresses(url, seeds):
    assert Topology(url).seeds == seeds


@pytest.mark.parametrize(
    "url",
    [
        "cache:6379",
        "http://:hunter2@cache",
        "valkey://:hunter2@a,b",
        "valkey://cache:port",
        "valkey://cache/zero",
        "valkey://",
        "valkey+sentinel://a,b",
        "valkey+cluster://a/1",
    ],
)
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(Invalid, match="CHIRRUP_VALKEY_URL must have the form") as refusal:
        Topology(url)
    assert "hunter2" not in str(refusal.value)


async def test_the_password_and_the_database_are_used():
    with Valkey() as node:
        node.call("CONFIG SET requirepass p@ss")
        async with Topology(f"valkey://:p%40ss@{HOST}:{node.port}/3").visiting(Place()) as client:
            assert b" db=3 " in await client.custom_command(["CLIENT", "INFO"])
