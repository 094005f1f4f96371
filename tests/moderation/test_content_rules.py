import pytest

from chirrup.actions.accounts import sign_up
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.errors import Invalid
from tests.support.content_rules import RULES, add, flagged, new_admin
from tests.support.login import PASSWORD
from tests.support.media import upload
from tests.support.server import Server, ids
from tests.support.staff import decide


@pytest.fixture
async def root(server):
    return await new_admin(server)


async def refusal(person, method, path, **params):
    response = await person.call(method, path, **params)
    assert response.status_code == 422, response.text
    return response.json()["error"]


async def test_a_rule_rejects_every_part_of_a_post_and_says_why(server, root):
    alice = await server.person("alice")
    own = await alice.post("Scampi tonight")
    await add(root, "scam", "reject", notice="See our rules.")
    later = clock.iso(clock.now() + clock.HOUR)
    for params in (
        {"status": "a SСАM"},
        {"status": "fine", "spoiler_text": "scam"},
        {"status": "fine", "poll": {"options": ["a", "scam"], "expires_in": 600}},
        {"status": "fine", "media_ids": [(await upload(alice, description="scam"))["id"]]},
        {"status": "scam", "visibility": "private", "scheduled_at": later},
    ):
        for method, path in (("POST", "statuses"), ("PUT", f"statuses/{own['id']}")):
            error = await refusal(alice, method, path, **params)
            assert "“scam”, which this server does not allow. See our rules." in error
    assert await alice.get(f"accounts/{alice.id}/statuses") == [own]


async def test_a_held_post_reaches_nobody(server, root):
    alice, bob = await server.people("alice bob")
    await bob.follow(alice)
    rule = await add(root, "evil.example", "hold", "domain")
    fine, edited = await alice.post("Fine"), await alice.post("Fine at first")
    held = await alice.post("@bob see https://www.evil.example/offer")
    await alice.ok("PUT", f"statuses/{edited['id']}", status="@bob evil.example")
    for post in (held, edited):
        assert (await bob.call("GET", f"statuses/{post['id']}")).status_code == 404
        await alice.get(f"statuses/{post['id']}")
    assert ids(await bob.home()) == [fine["id"]]
    assert await bob.get("notifications") == []
    assert await flagged(server) == {(post["id"], f"rule:{rule['id']}") for post in (held, edited)}


async def test_a_post_can_be_labelled_and_reported_and_stays_visible(server, root):
    alice, bob = await server.people("alice bob")
    await add(root, "news.example/cure", "label", "link", notice="This claim is disputed")
    rule = await add(root, r"mirac\w+", kind="pattern")
    post = await alice.post("Miraculous: https://news.example/cure")
    assert "This claim is disputed" in str(await bob.get(f"statuses/{post['id']}"))
    assert await flagged(server) == {(post["id"], f"rule:{rule['id']}")}


async def test_a_scheduled_post_meets_the_rules_of_its_day(server, root, monkeypatch):
    alice, bob = await server.people("alice bob")
    later = clock.now() + clock.HOUR
    for text in ("scam", "racket"):
        await alice.post(text, scheduled_at=clock.iso(later))
    await add(root, "scam", "reject")
    await add(root, "racket", "hold")
    monkeypatch.setattr(clock, "now", lambda: later + 1)
    await server.run_jobs()
    assert await bob.get(f"accounts/{alice.id}/statuses") == []
    [kept] = await alice.get("scheduled_statuses")
    assert kept["params"]["text"] == "scam"
    assert len(await flagged(server)) == 1


async def test_direct_messages_are_left_alone_unless_a_rejecting_rule_asks(server, root):
    alice, _ = await server.people("alice bob")
    await add(root, "racket", "hold")
    rule = await add(root, "scam", "reject")
    await alice.post("@bob a scam and a racket", visibility="direct")
    await root.ok("PATCH", f"{RULES}/{rule['id']}", direct_messages=True)
    await refusal(alice, "POST", "statuses", status="@bob a scam", visibility="direct")
    await alice.post("@bob a racket", visibility="direct")
    assert await flagged(server) == set()
    error = await refusal(root, "PATCH", f"{RULES}/{rule['id']}", action="report")
    assert "direct messages" in error


async def test_profiles_and_usernames(server, root):
    alice, path = await server.person("alice"), "accounts/update_credentials"
    await alice.ok("PATCH", path, note="An old scam")
    await add(root, "scam", "hold")
    rule = await add(root, "racket")
    fields = [{"name": "Job", "value": "scam"}]
    for change in ({"display_name": "Scam"}, {"note": "scam"}, {"fields_attributes": fields}):
        assert "This profile contains “scam”" in await refusal(alice, "PATCH", path, **change)
    await alice.ok("PATCH", path, locked=True, display_name="Racket")
    assert await flagged(server) == {(alice.id, f"rule:{rule['id']}")}
    with pytest.raises(Invalid, match="This username contains “scam”"):
        await sign_up(server.core, "big_scam", "big@example.com", PASSWORD)


async def test_a_change_holds_at_once_in_another_process(server, root):
    other = await Server(**server.settings).start()
    try:
        alice = (await server.person("alice")).on(other)
        rule = await add(root, "scam", "reject", enabled=False)
        await alice.post("scam")
        await root.ok("PATCH", f"{RULES}/{rule['id']}", enabled=True)
        await refusal(alice, "POST", "statuses", status="scam")
        await root.ok("DELETE", f"{RULES}/{rule['id']}")
        await alice.post("scam")
    finally:
        await other.stop()


async def test_a_trial_reads_only_open_posts_and_stores_nothing(server, root):
    alice = await server.person("alice")
    kinds = ("public", "unlisted", "private", "direct")
    posts = [await alice.post("@root a Scam", visibility=kind) for kind in kinds]
    await alice.post("Scampi")
    for given in ({"value": "scam"}, {"list": "racket\nscam"}):
        trial = await root.do(f"{RULES}/trial", kind="word", **given)
        assert (trial["checked"], trial["matched"]) == (3, 2)
        assert [each["status"]["id"] for each in trial["samples"]] == ids(posts[1::-1])
    assert await root.get(RULES) == []


async def test_a_list_is_added_whole_or_not_at_all_and_audited(server, root):
    path = f"{RULES}/import"
    error = await refusal(root, "POST", path, kind="domain", list="a.example\n\nnot_one")
    assert "Line 3: “not_one” is not a domain" in error
    await add(root, "A.example", kind="domain")
    listed = "\n".join(["www.a.example", *(f"spam{number}.example" for number in range(250))])
    assert await root.do(path, kind="domain", list=listed) == {"added": 250, "duplicates": 1}
    assert len(await root.scroll(RULES)) == 251
    assert [rule["value"] for rule in await root.get(RULES, q="SPAM249")] == ["spam249.example"]
    assert await root.get(RULES, kind="word") == []
    assert "already" in await refusal(root, "POST", RULES, kind="domain", value="a.example.")
    details = await server.core.db.column("SELECT detail FROM audit_log ORDER BY id")
    assert details[0] == "report the domain “A.example”"
    assert details[1].endswith("and 245 more")


async def test_only_admins_see_or_change_rules(server, root):
    one = f"{RULES}/{(await add(root, 'scam'))['id']}"
    moderator = await new_admin(server, "mo", Role.MODERATOR)
    calls = [(method, one) for method in ("GET", "PATCH", "DELETE")]
    calls += [("GET", RULES), ("DELETE", RULES)]
    calls += [("POST", RULES + end) for end in ("", "/import", "/trial")]
    for method, path in calls:
        response = await moderator.call(method, path, kind="word", value="a", list="a", id=[1])
        assert response.status_code == 403


async def test_a_rule_s_notice_goes_with_the_match_and_a_moderator_s_stays(server, root):
    alice = await server.person("alice")
    await add(root, "fake.example", "label", "domain", notice="Disputed")
    status = await alice.post("See fake.example")

    async def notice_after(text):
        edited = await alice.ok("PUT", f"statuses/{status['id']}", status=text)
        return edited.get("moderation", {}).get("notice")

    assert await notice_after("Do see fake.example") == "Disputed"
    assert await notice_after("That was false, sorry") is None
    assert await notice_after("Or was it? fake.example") == "Disputed"
    await decide(root, status, "label", "False")
    assert await notice_after("Nothing here") == "False"


async def test_a_featured_hashtag_is_part_of_the_profile(server, root):
    alice = await server.person("alice")
    await add(root, "scam", "reject")
    assert "“scam”" in await refusal(alice, "POST", "featured_tags", name="Scam")
    await alice.do("tags/scam/follow")
