import asyncio
import re

from chirrup.model import clock
from tests.support.server import URL, ids

SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


async def post_once(person, key):
    response = await person.request(
        "POST", "statuses", {"Idempotency-Key": key}, json={"status": "a"}
    )
    return response.json()["id"]


async def test_the_limit_counts_as_apps_do(server):
    ada = await server.person("ada")
    for text, warning in [
        ("あ" * 500, ""),
        (SCOTLAND * 500, ""),
        (f"https://example.com/{'a' * 600} {'a' * 476}", ""),
        (f"@bob@a-long-domain.example {'a' * 495}", ""),
        ("a" * 400, "w" * 100),
    ]:
        await ada.post(text, spoiler_text=warning)
        response = await ada.call("POST", "statuses", status=f"{text}a", spoiler_text=warning)
        assert (response.status_code, "501" in response.text) == (422, True)
    for text in ("", " \n ", "a" + "\u0301" * 10_000):
        assert (await ada.call("POST", "statuses", status=text)).status_code == 422


async def test_the_longest_limit_can_be_used_in_full(start_server):
    ada = await (await start_server(max_characters=63_206)).person("ada")
    response = await ada.request("POST", "statuses", data={"status": "😀" * 63_206})
    assert response.json()["content"] == f"<p>{'😀' * 63_206}</p>"


async def test_a_tag_is_found_by_any_spelling_of_the_same_word(server):
    ada = await server.person("ada")
    video, persian, thai = [await ada.post(f"#{tag}") for tag in ("Vidéo", "نرم\u200cافزار", "ล่ม")]
    assert video["tags"] == [{"name": "Vidéo", "url": f"{URL}/tags/Vid%C3%A9o"}]
    for tag, found in {
        "video": [video],
        "نرم\u200cافزار": [persian],
        "نرم": [],
        "ล่ม": [thai],
        "ลม": [],
    }.items():
        assert ids(await ada.get(f"timelines/tag/{tag}")) == ids(found)


async def test_a_status_has_the_shape_that_strict_apps_need(server):
    ada, bob = await server.people("ada bob")
    first = await ada.post("Hi @BOB @bob @nobody", spoiler_text="<i>")
    boost, last = await bob.act("reblog", first), await ada.post()

    assert sorted(ids([last, boost, first]), key=lambda id: (len(id), id)) == ids(
        [first, boost, last]
    )
    assert abs((int(first["id"]) >> 16) - clock.now()) < 10 * clock.MINUTE
    for moment in (first["created_at"], boost["created_at"], first["account"]["created_at"]):
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", moment)
    assert last["account"]["last_status_at"] == last["created_at"][:10]
    for status in (boost, last):
        assert [status[key] for key in ("mentions", "tags", "emojis", "media_attachments")] == [
            []
        ] * 4
    [mention] = first["mentions"]
    assert (mention["id"], first["content"].count(f'href="{mention["url"]}"')) == (bob.id, 2)
    assert (first["spoiler_text"], first["sensitive"]) == ("<i>", True)
    assert first["url"] == f"{URL}/@ada/{first['id']}"


async def test_a_repeated_key_posts_once_within_the_hour(server, start_server, advance_clock):
    ada, bob = await server.people("ada bob")
    elsewhere = ada.on(await start_server())
    [id] = set(await asyncio.gather(*(post_once(each, "k") for each in [ada, elsewhere] * 3)))
    assert (await ada.get(f"accounts/{ada.id}"))["statuses_count"] == 1
    assert await post_once(bob, "k") != id
    assert await post_once(ada, "other") != id

    advance_clock(59 * clock.MINUTE)
    await server.run_jobs()
    assert await post_once(ada, "k") == id
    advance_clock(2 * clock.MINUTE)
    assert await post_once(ada, "k") != id


async def test_who_sees_each_visibility(server):
    ada, fan, named, stranger = await server.people("ada fan named stranger")
    await fan.follow(ada)
    public, unlisted, private, direct = posts = [
        await ada.post("@named #cats", visibility=visibility)
        for visibility in ("public", "unlisted", "private", "direct")
    ]
    await server.settle()
    missing = await stranger.call("GET", "statuses/1")
    for reader, seen in [
        (ada, posts),
        (named, posts),
        (fan, [public, unlisted, private]),
        (stranger, [public, unlisted]),
        (server.anonymous, [public, unlisted]),
    ]:
        assert ids(await reader.get("statuses", id=ids(posts))) == ids(seen)
        assert ids(await reader.get(f"accounts/{ada.id}/statuses")) == ids(seen[::-1])
        for timeline in ("public", "tag/cats"):
            assert ids(await reader.get(f"timelines/{timeline}")) == ids([public])
    assert ids(await fan.home()) == ids([private, unlisted, public])
    for reader, hidden in [(fan, direct), (stranger, private)]:
        path = f"statuses/{hidden['id']}"
        for response in [
            await reader.call("GET", path),
            await reader.call("DELETE", path),
            await reader.call("GET", f"{path}/context"),
            await reader.call("POST", f"{path}/favourite"),
            await reader.call("POST", f"{path}/reblog"),
            await reader.call("POST", "statuses", status="hi", in_reply_to_id=hidden["id"]),
        ]:
            assert (response.status_code, response.text) == (404, missing.text)
    assert (await fan.call("POST", f"statuses/{private['id']}/reblog")).status_code == 403
    assert (await fan.call("DELETE", f"statuses/{public['id']}")).status_code == 403
