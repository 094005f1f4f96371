import asyncio
from datetime import datetime

import pytest

from chirrup.actions.security.oauth import issue_token
from chirrup.backends import buckets as tables
from chirrup.model import addresses, clock, limits
from chirrup.model.errors import Invalid
from chirrup.model.limits import Limit, Throttled
from chirrup.model.settings import load_settings
from tests.support.process import Process
from tests.support.server import Person
from tests.support.streams import EventStream

TIGHT = {"rate_limit_scale": 0.01}  # 9 requests a token or address, 18 an account, 3 posts
ME = "accounts/verify_credentials"


async def passes(person, path=ME, tries=30, method="GET", **options):
    answers = [await person.request(method, path, **options) for _ in range(tries)]
    assert {answer.status_code for answer in answers} <= {200, 429}
    return sum(answer.status_code == 200 for answer in answers)


async def another_app(person):
    token, _ = await issue_token(person.server.core, int(person.id), None, ("read",))
    return Person(person.server, person.id, person.name, token)


async def settle(*servers):
    """What a cluster's web process does ten times a second."""
    for server in servers:
        if step := getattr(server.core.buckets, "settle", None):
            await step()


async def test_a_token_counts_down_is_refused_and_recovers(start_server, advance_clock):
    ada, bob = await (await start_server(**TIGHT)).people("ada bob")
    answers = [await ada.call("GET", ME) for _ in range(10)]
    assert [each.status_code for each in answers] == [200] * 9 + [429]
    assert [each.headers["x-ratelimit-remaining"] for each in answers] == list("8765432100")
    assert {each.headers["x-ratelimit-limit"] for each in answers} == {"9"}
    full_at = clock.from_datetime(datetime.fromisoformat(answers[8].headers["x-ratelimit-reset"]))
    assert full_at - clock.now() == pytest.approx(5 * clock.MINUTE, abs=10_000)
    refusal = answers[-1]
    assert refusal.json()["error"].startswith("Too many requests. Try again in")
    assert "Retry-After" in refusal.headers["access-control-expose-headers"]
    assert await passes(bob) == 9

    advance_clock(int(refusal.headers["retry-after"]) * clock.SECOND)
    assert await passes(ada) == 1


async def test_an_account_is_limited_across_its_apps_and_one_cannot_starve_another(start_server):
    ada = await (await start_server(**TIGHT)).person("ada")
    apps = [ada, await another_app(ada), await another_app(ada)]
    assert [await passes(app) for app in apps] == [9, 9, 0]


async def test_posting_is_tighter_than_reading(start_server):
    ada = await (await start_server(**TIGHT)).person("ada")
    assert await passes(ada, "statuses", 5, "POST", json={"status": "hi"}) == 3
    assert len(await ada.get(f"accounts/{ada.id}/statuses")) == 3


async def test_visitors_and_bad_tokens_count_by_address_and_members_do_not(start_server):
    server = await start_server(**TIGHT)
    ada, guesser = await server.person("ada"), Person(server, None, None, "guess")
    assert [(await guesser.call("GET", ME)).status_code for _ in range(5)] == [401] * 5
    assert await passes(server.anonymous, "instance") == 4
    assert (await guesser.call("GET", ME)).status_code == 429
    assert await passes(server.anonymous, "/health") == 30
    assert await passes(ada) == 9


@pytest.mark.parametrize(("proxies", "expected"), [("", 9), ("10.0.0.1", 9), ("127.0.0.1", 20)])
async def test_a_forwarded_address_counts_only_from_a_proxy(start_server, proxies, expected):
    visitor = (await start_server(**TIGHT, trusted_proxies=proxies)).anonymous
    claims = [{"x-forwarded-for": f"203.0.113.{number}"} for number in range(20)]
    assert sum([await passes(visitor, "instance", 1, headers=each) for each in claims]) == expected


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.1", "203.0.113.9", "192.0.2.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.1, 203.0.113.9, 10.0.0.2", "203.0.113.9"),
        ("::ffff:10.0.0.1", "203.0.113.9:4711", "203.0.113.9"),
        ("10.0.0.1", "203.0.113.9, nonsense", "10.0.0.1"),
        ("10.0.0.1", "[2001:db8:1:2:3::4]:443", "2001:db8:1:2::/64"),
        ("2001:db8:1:2:ffff::1", "", "2001:db8:1:2::/64"),
        ("", "203.0.113.9", "unknown"),
    ],
)
def test_the_sender_is_the_nearest_hop_that_is_no_proxy(peer, forwarded, expected):
    assert addresses.sender(addresses.origin(peer, forwarded, "10.0.0.0/8")) == expected


def test_a_mistyped_proxy_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setenv("CHIRRUP_TRUSTED_PROXIES", "nginx")
    with pytest.raises(Invalid, match="TRUSTED_PROXIES cannot be 'nginx'"):
        load_settings(tmp_path)


async def test_limits_can_be_switched_off(start_server):
    ada = await (await start_server(**TIGHT, rate_limits=False)).person("ada")
    assert await passes(ada) == 30


async def test_processes_share_a_bucket(start_server):
    one, other = await start_server(**TIGHT), await start_server(**TIGHT)
    ada = await one.person("ada")
    assert await passes(ada, tries=5) == 5
    assert await passes(ada.on(other), tries=1) == 1
    await settle(one, other)
    assert await passes(ada.on(other)) == 3


async def test_guesses_that_arrive_together_all_count(start_server):
    servers = [await start_server(rate_limit_scale=1) for _ in range(2)]
    sharing = [server.core.buckets for server in servers]
    tries = [each.take_exactly(each.bucket(limits.LOGIN, "ada")) for each in sharing * 15]
    assert (await asyncio.gather(*tries, return_exceptions=True)).count(None) == limits.LOGIN.size


@pytest.mark.embedded
def test_workers_share_a_bucket(new_store):
    with Process(new_store() | TIGHT, "--workers", 2) as server:
        with server.client(server.token("ada")) as ada:
            answers = [ada.get(ME, headers={"connection": "close"}) for _ in range(40)]
        assert [each.status_code for each in answers].count(200) == 9


async def test_a_crowd_of_senders_does_not_wash_out_an_empty_bucket(start_server, monkeypatch):
    monkeypatch.setattr(tables, "SLOTS", 16)
    table = (await start_server(rate_limit_scale=1)).core.buckets
    drained = (table.bucket(Limit("tries", 1, clock.HOUR), "ada"),)
    table.take(drained)
    for number in range(500):
        table.take((table.bucket(limits.ADDRESS, number),))
    with pytest.raises(Throttled):
        table.take(drained)


async def test_a_clock_set_back_locks_nobody_out(start_server, advance_clock):
    ada = await (await start_server(**TIGHT)).person("ada")
    await ada.get(ME)
    advance_clock(-clock.DAY)
    assert (await ada.call("GET", ME)).status_code == 200


async def test_an_address_holds_only_so_many_streams(start_server, monkeypatch):
    monkeypatch.setattr(limits, "STREAMS_OF_ADDRESS", 1)
    ada, bob = await (await start_server(rate_limit_scale=1)).people("ada bob")
    path = "/api/v1/streaming/user"
    async with EventStream(ada, path) as first, EventStream(bob, path) as second:
        assert (first.response.status_code, second.response.status_code) == (200, 429)
    async with EventStream(bob, path) as third:
        assert third.response.status_code == 200
