import pytest

from chirrup.derived import tag_tallies
from chirrup.model import clock
from chirrup.reads import tag_history
from chirrup.reads import tags as reads
from chirrup.timelines import combined_tags
from tests.support.server import URL, ids
from tests.support.standing import restore, suspend


def names(tags):
    return [tag["name"] for tag in tags]


async def use_of(reader, name):
    history = (await reader.get(f"tags/{name}"))["history"]
    return [(int(day["uses"]), int(day["accounts"])) for day in history]


async def test_only_public_posts_come_by_a_followed_tag(server):
    ada, bob, eve = await server.people("ada bob eve")
    await ada.do("tags/Cats/follow")
    public = await eve.post("#CATS")
    for visibility in ("unlisted", "private", "direct"):
        await eve.post("#cats @ada", visibility=visibility)
    await bob.act("reblog", public)

    assert ids(await ada.home()) == ids([public])
    assert [post["account"]["id"] for post in await bob.home()] == [bob.id]
    await ada.act("mute", eve)
    assert await ada.home() == []
    await ada.act("unmute", eve)
    await ada.do("tags/cats/unfollow")
    assert await ada.home() == []


@pytest.mark.parametrize("threshold", [0, 100])
async def test_sources_of_unequal_depth_merge_with_each_post_once(start_server, threshold):
    server = await start_server(celebrity_threshold=threshold, window_size=4)
    ada, bob, eve = await server.people("ada bob eve")
    await ada.follow(bob)
    for name in ("cats", "dogs"):
        await ada.do(f"tags/{name}/follow")
    await ada.home()
    posts = [await bob.post("#cats"), *[await eve.post("#cats #dogs") for _ in range(6)]]
    await bob.act("reblog", posts[-1])
    await server.settle()

    assert ids(await ada.scroll("timelines/home", limit=3)) == ids(posts[::-1])


async def test_following_a_tag_can_be_repeated_in_any_spelling(server):
    ada, bob = await server.people("ada bob")
    for name in ("Vidéo", "VIDEO", "ล่ม", "ลม"):
        assert (await ada.do(f"tags/{name}/follow"))["following"]

    assert names(await ada.scroll("followed_tags", limit=2)) == ["ลม", "ล่ม", "Vidéo"]
    assert (await bob.get("tags/video"))["following"] is False
    assert "following" not in await server.anonymous.get("tags/video")
    assert (await ada.call("POST", "tags/no spaces/follow")).status_code == 422
    assert (await ada.call("GET", "tags/123")).status_code == 404


async def test_history_counts_public_posts_of_active_accounts(server, advance_clock):
    advance_clock(clock.DAY - clock.now() % clock.DAY)
    ada, bob, eve = await server.people("ada bob eve")
    await ada.post("#VIDEO", visibility="private")
    await ada.post("#Vidéo")
    advance_clock(2 * clock.DAY)
    for author in (bob, bob, eve):
        await author.post("#video")

    tag = await ada.get("tags/video")
    assert (tag["name"], tag["url"]) == ("Vidéo", f"{URL}/tags/Vid%C3%A9o")
    assert tag["history"][0]["day"] == str(clock.now() // clock.DAY * 86_400)
    assert await use_of(ada, "video") == [(3, 2), (0, 0), (1, 1), *[(0, 0)] * 4]
    await suspend(bob)
    assert (await use_of(ada, "video"))[0] == (1, 1)


async def test_a_busy_tag_is_counted_anew_each_minute(server, advance_clock, monkeypatch):
    monkeypatch.setattr(reads, "_BUSY", 1)
    advance_clock(clock.DAY - clock.now() % clock.DAY)
    ada = await server.person("ada")
    for count in (1, 2, 3):
        await ada.post("#busy")
        advance_clock(clock.MINUTE)
        assert (await use_of(ada, "busy"))[0] == (count, 1)


async def test_a_very_busy_tag_is_counted_on_from_its_tally(server, advance_clock, monkeypatch):
    monkeypatch.setattr(reads, "_BUSY", 1)
    monkeypatch.setattr(tag_tallies, "_VERY_BUSY", 3)
    monkeypatch.setattr(tag_history, "_STRETCH", 2)
    advance_clock(clock.DAY - clock.now() % clock.DAY)
    ada, bob, cy, eve = await server.people("ada bob cy eve")
    for author in (ada, bob, ada):
        await author.post("#busy #a")
    advance_clock(clock.DAY)
    await cy.post("#busy", visibility="private")
    for author in (ada, eve, ada, ada):
        await author.post("#busy")
    await suspend(eve)
    assert (await use_of(ada, "busy"))[:3] == [(3, 1), (3, 2), (0, 0)]

    async def later():
        advance_clock(2 * clock.MINUTE)
        return [(await use_of(ada, tag))[:2] for tag in ("busy", "a")]

    await later()
    await tag_tallies.tally_tags(server.core)
    for author in (ada, cy, bob, cy):
        await author.post("#busy")
    await cy.delete(await cy.post("#busy"))
    assert await server.core.db.column("SELECT tag FROM tag_tallies") == ["busy"]
    assert await later() == [[(7, 3), (3, 2)], [(0, 0), (3, 2)]]

    advance_clock(7 * clock.DAY)
    await ada.post("#busy")
    await ada.post("#busy")
    assert await use_of(ada, "busy") == [(2, 1), *[(0, 0)] * 6]
    await tag_tallies.tally_tags(server.core)
    assert await server.core.db.column("SELECT tag FROM tag_tallies") == []


async def test_a_tally_follows_every_change_to_what_it_counted(server, advance_clock, monkeypatch):
    monkeypatch.setattr(reads, "_BUSY", 1)
    monkeypatch.setattr(tag_tallies, "_VERY_BUSY", 1)
    advance_clock(clock.DAY - clock.now() % clock.DAY)
    ada, bob, eve = await server.people("ada bob eve")
    await ada.post("#busy")
    advance_clock(clock.DAY)
    posts = [await author.post("#busy") for author in (ada, ada, ada, ada, bob, eve)]
    plain = await bob.post("Untagged")

    async def today():
        advance_clock(2 * clock.MINUTE)
        use, yesterdays, *_ = await use_of(ada, "busy")
        assert yesterdays == (1, 1)
        return use

    assert await today() == (6, 3)
    for change, due in (
        (lambda: ada.delete(posts[0]), (5, 3)),
        (lambda: bob.ok("PUT", f"statuses/{posts[4]['id']}", status="Untagged"), (4, 2)),
        (lambda: bob.ok("PUT", f"statuses/{plain['id']}", status="#busy"), (5, 3)),
        (lambda: suspend(eve), (4, 2)),
        (lambda: restore(eve), (5, 3)),
    ):
        await tag_tallies.tally_tags(server.core)
        await change()
        assert await today() == due

    count = tag_tallies._tally

    async def count_and_then_delete(db, tag):
        tally = await count(db, tag)
        await ada.delete(posts[1])
        return tally

    monkeypatch.setattr(tag_tallies, "_tally", count_and_then_delete)
    await tag_tallies.tally_tags(server.core)
    assert await today() == (4, 3)


@pytest.mark.parametrize("stretch", [1, 3, 250])
async def test_combined_tags_page_exactly(start_server, monkeypatch, stretch):
    monkeypatch.setattr(combined_tags, "_FIRST_STRETCH", stretch)
    monkeypatch.setattr(combined_tags, "_LONGEST_STRETCH", 2 * stretch)
    server = await start_server(window_size=2)
    ada = await server.person("ada")
    tags_of = {}
    for number in range(1, 41):
        tags = {
            tag for tag, every in (("a", 2), ("b", 3), ("c", 5), ("d", 7)) if number % every == 0
        }
        tags_of[(await ada.post(" ".join(f"#{tag}" for tag in [*tags, "x"])))["id"]] = tags | {"x"}
    await ada.post("#a #b #c #d #x", visibility="unlisted")
    await server.settle()
    for tag, any_of, all_of, none_of in (
        ("x", [], ["b", "c"], []),
        ("a", ["b"], ["c"], []),
        ("a", ["b", "c"], ["x"], ["d"]),
        ("c", ["d"], ["a", "c"], []),
        ("d", [], ["x"], ["a"]),
        ("x", ["a"], [], ["a", "b"]),
        ("a", [], [], ["a"]),
        ("x", [], ["unused"], []),
    ):
        due = [
            id
            for id, tags in reversed(tags_of.items())
            if tags & {tag, *any_of} and tags >= set(all_of) and not tags & set(none_of)
        ]
        path, params = f"timelines/tag/{tag}", {"any": any_of, "all": all_of, "none": none_of}
        assert ids(await ada.scroll(path, limit=2, **params)) == due
        assert ids(await ada.get(path, limit=2, min_id=1, **params)) == due[-2:]


async def test_featured_tags_count_public_posts_only(server):
    ada, bob = await server.people("ada bob")
    for text in ("#Art #tea", "#art", "#Bikes"):
        post = await ada.post(text)
    await ada.post("#art #secret", visibility="private")
    await bob.post("#art")

    art = await ada.do("featured_tags", name="#Art")
    assert await ada.do("featured_tags", name="art") == art
    assert (art["statuses_count"], art["last_status_at"]) == ("2", post["created_at"][:10])
    assert names(await ada.get("featured_tags/suggestions")) == ["Bikes", "tea"]
    assert (await ada.do("tags/secret/feature"))["featuring"]
    first, secret = await server.anonymous.get(f"accounts/{ada.id}/featured_tags")
    assert (first, secret["statuses_count"], secret["last_status_at"]) == (art, "0", None)

    assert (await bob.call("DELETE", f"featured_tags/{art['id']}")).status_code == 404
    await ada.act("block", bob)
    assert await bob.get(f"accounts/{ada.id}/featured_tags") == []
    await ada.ok("DELETE", f"featured_tags/{art['id']}")
    await ada.do("tags/secret/unfeature")
    assert await ada.get("featured_tags") == []


async def test_at_most_ten_tags_are_featured(server):
    ada = await server.person("ada")
    answers = [await ada.call("POST", "featured_tags", name=f"t{n}") for n in range(11)]
    assert [answer.status_code for answer in answers] == [200] * 10 + [422]
