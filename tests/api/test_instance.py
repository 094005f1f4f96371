import re

from chirrup.model import clock
from chirrup.model.accounts import Role


async def test_both_versions_describe_the_same_server(start_server):
    server = await start_server(title="Pond", max_characters=1000, registrations="approval")
    await server.person("alice")
    await server.person("root", role=Role.ADMIN)
    old, new = [await server.anonymous.get(f"/api/{v}/instance") for v in ("v1", "v2")]

    assert old["uri"] == new["domain"] == "chirrup.test"
    assert old["title"] == new["title"] == "Pond"
    assert re.match(r"4\.\d+\.\d+ ", new["version"])
    assert old["urls"]["streaming_api"] == "ws://chirrup.test"
    assert new["configuration"]["urls"]["streaming"] == "ws://chirrup.test"
    assert old["configuration"].items() < new["configuration"].items()
    assert new["configuration"]["statuses"]["max_characters"] == 1000
    assert old["approval_required"] is new["registrations"]["approval_required"] is True
    assert old["contact_account"]["acct"] == new["contact"]["account"]["acct"] == "root"
    for picture in (old["thumbnail"], new["thumbnail"]["url"], new["icon"][0]["src"]):
        assert (await server.http.get(picture)).headers["content-type"].startswith("image/")


async def test_figures_come_from_the_census(server, advance_clock):
    alice, bob, _ = await server.people("alice bob carol")
    await bob.post()
    advance_clock(42 * clock.DAY)
    await alice.post()
    await alice.post(visibility="unlisted")
    await alice.post("@bob", visibility="direct")
    await server.run_jobs()

    stats = (await alice.get("instance"))["stats"]
    assert stats == {"user_count": 3, "status_count": 3, "domain_count": 0}
    [link] = (await server.anonymous.get("/.well-known/nodeinfo"))["links"]
    usage = (await server.anonymous.get(link["href"]))["usage"]
    assert usage == {"users": {"total": 3, "activeMonth": 1}, "localPosts": 3}
    weeks = await alice.get("instance/activity")
    figures = [(week["statuses"], week["logins"], week["registrations"]) for week in weeks]
    quiet = [("0", "0", "0")] * 5
    assert figures == [("2", "1", "0"), *quiet, ("1", "1", "3"), *quiet]

    await alice.post()
    advance_clock(clock.DAY)
    await server.run_jobs()
    assert (await alice.get("instance"))["stats"]["status_count"] == 4


async def test_preferences_follow_the_posting_defaults(server):
    alice, bob = await server.people("alice bob")
    source = {"privacy": "private", "language": "pt"}
    await alice.ok("PATCH", "accounts/update_credentials", source=source)
    preferences = await alice.get("preferences")
    assert preferences["posting:default:visibility"] == "private"
    assert preferences["posting:default:language"] == "pt"
    assert (await bob.get("preferences"))["posting:default:visibility"] == "public"


async def test_user_info_needs_only_the_profile_scope(server):
    alice = await server.person("alice", scopes=["profile"])
    info = await alice.get("/oauth/userinfo")
    assert (info["preferred_username"], info["sub"]) == ("alice", "http://chirrup.test/@alice")
    assert await alice.do("/oauth/userinfo") == info
    assert (await alice.call("GET", "preferences")).status_code == 403
