import asyncio

from chirrup.model import clock, filter_book

V2 = "/api/v2/filters"


async def filter_of(owner, *keywords, **options):
    attributes = [{"keyword": keyword} for keyword in keywords]
    defaults = {"title": "Pets", "context": ["home"], "keywords_attributes": attributes}
    return await owner.do(V2, **defaults | options)


async def results(reader, status):
    return (await reader.get(f"statuses/{status['id']}"))["filtered"]


async def test_a_matching_post_is_marked_for_that_reader_only(server):
    ada, bob, eve = await server.people("ada bob eve")
    await ada.follow(bob)
    await bob.post("concatenate")
    post = await eve.post("My Cat and dog")
    await bob.act("reblog", post)
    await ada.home()

    made = await filter_of(ada, "dog", "cat", "fish", filter_action="blur")

    boost, plain = await ada.home()
    summary = {key: made[key] for key in ("id", "title", "context", "expires_at", "filter_action")}
    expected = [{"filter": summary, "keyword_matches": ["cat", "dog"], "status_matches": None}]
    assert (boost["filtered"], boost["reblog"]["filtered"]) == (expected, expected)
    assert (plain["filtered"], await results(bob, post)) == ([], [])
    await ada.ok("DELETE", f"{V2}/{made['id']}")
    assert await results(ada, post) == []


async def test_an_edit_is_matched_anew(server):
    ada, bob = await server.people("ada bob")
    await filter_of(ada, "cat")
    post = await bob.post("a dog")
    for text, count in [("a fish", 0), ("a cat", 1), ("a dog", 0)]:
        await bob.ok("PUT", f"statuses/{post['id']}", status=text)
        assert len(await results(ada, post)) == count


async def test_a_filter_ends_on_time_and_can_be_made_endless(server, advance_clock):
    ada = await server.person("ada")
    post = await ada.post("cat")
    path = f"{V2}/{(await filter_of(ada, 'cat', expires_in=60))['id']}"
    assert await results(ada, post)

    advance_clock(clock.MINUTE)

    assert await results(ada, post) == []
    assert (await ada.ok("PUT", path, title="Still over"))["expires_at"]
    for blank in ("", None):
        await ada.ok("PUT", path, expires_in=60)
        assert (await ada.ok("PUT", path, expires_in=blank))["expires_at"] is None
    assert await results(ada, post)


async def test_keywords_change_in_a_form_or_one_by_one(server):
    ada = await server.person("ada")
    made = await filter_of(ada, "cat", "dog")
    cat, dog = made["keywords"]
    path, nested = f"{V2}/{made['id']}", "keywords_attributes"
    form = {
        f"{nested}[0][id]": cat["id"],
        f"{nested}[0][_destroy]": "true",
        f"{nested}[1][id]": dog["id"],
        f"{nested}[1][whole_word]": "false",
        f"{nested}[2][keyword]": "fish",
    }
    for _ in range(2):
        dog, fish = (await ada.request("PUT", path, data=form)).json()["keywords"]
        assert (dog["keyword"], dog["whole_word"], fish["keyword"]) == ("dog", False, "fish")

    bird = await ada.do(f"{path}/keywords", keyword="bird")
    owl = await ada.ok("PUT", f"{V2}/keywords/{bird['id']}", keyword="owl")
    await ada.ok("DELETE", f"{V2}/keywords/{dog['id']}")
    assert await ada.get(f"{path}/keywords") == [fish, owl]
    assert await ada.get(f"{V2}/keywords/{bird['id']}") == owl


async def test_a_single_post_can_be_filtered_if_it_can_be_seen(server):
    ada, bob = await server.people("ada bob")
    post, hidden = await bob.post(), await bob.post(visibility="private")
    path = f"{V2}/{(await filter_of(ada))['id']}/statuses"

    added = await ada.do(path, status_id=post["id"])

    assert await ada.do(path, status_id=post["id"]) == added
    assert (await ada.call("POST", path, status_id=hidden["id"])).status_code == 404
    assert await ada.get(path) == [await ada.get(f"{V2}/statuses/{added['id']}")] == [added]
    [shown] = await ada.get("timelines/public")
    assert shown["filtered"][0]["status_matches"] == [post["id"]]
    await ada.ok("DELETE", f"{V2}/statuses/{added['id']}")
    assert await results(ada, post) == []


async def test_both_versions_show_the_same_filters(server):
    ada = await server.person("ada")
    old = await ada.do("filters", phrase="cat", context=["home"], irreversible=True)
    changed = await ada.ok("PUT", f"filters/{old['id']}", phrase="dog", whole_word=True)
    assert changed == old | {"phrase": "dog", "whole_word": True}
    assert await ada.get("filters") == [await ada.get(f"filters/{old['id']}")] == [changed]
    [new] = await ada.get(V2)
    assert (new["title"], new["filter_action"]) == ("dog", "hide")
    await ada.ok("DELETE", f"filters/{old['id']}")
    assert await ada.get(V2) == []

    shared = (
        f"filters/{(await filter_of(ada, 'a', 'b', filter_action='blur'))['keywords'][0]['id']}"
    )
    await ada.ok("PUT", shared, phrase="c", context=["home"], irreversible=False)
    assert (await ada.call("PUT", shared, phrase="d", context=["public"])).status_code == 422
    assert [each["phrase"] for each in await ada.get("filters")] == ["c", "b"]


async def test_another_persons_filter_is_not_found(server):
    ada, eve = await server.people("ada eve")
    made, own = await filter_of(ada, "cat"), await filter_of(eve)
    keyword = made["keywords"][0]["id"]
    for path in (f"{V2}/{made['id']}", f"{V2}/keywords/{keyword}", f"filters/{keyword}"):
        for method in ("GET", "PUT", "DELETE"):
            assert (await eve.call(method, path)).status_code == 404
    nested = [{"id": keyword, "keyword": "dog"}]
    assert (await eve.call("PUT", f"{V2}/{own['id']}", keywords_attributes=nested)).is_client_error
    assert await ada.get(V2) == [made]


async def test_bad_filters_are_refused_and_limits_hold_in_a_race(server, monkeypatch):
    monkeypatch.setattr(filter_book, "MAX_KEYWORDS", 3)
    ada = await server.person("ada")
    good = {"title": "Pets", "context": ["home"]}
    for bad in (
        {"title": " "},
        {"context": []},
        {"context": ["nowhere"]},
        {"filter_action": "burn"},
        {"keywords_attributes": [{"keyword": "\ufe0f"}]},
        {"keywords_attributes": [{"keyword": "x" * 257}]},
    ):
        assert (await ada.call("POST", V2, **good | bad)).status_code == 422
    assert await ada.get(V2) == []

    path = f"{V2}/{(await filter_of(ada))['id']}/keywords"
    answers = await asyncio.gather(*(ada.call("POST", path, keyword=word) for word in "abcde"))
    assert sum(answer.is_success for answer in answers) == len(await ada.get(path)) == 3
