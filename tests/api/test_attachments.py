import pytest

from chirrup.actions import uploads
from chirrup.model import clock
from tests.support.media import (
    QUARTERS,
    animation,
    image_at,
    is_served,
    picture,
    quarters_of,
    recording,
    send,
    stored_files,
    upload,
)
from tests.support.server import ids


@pytest.fixture
async def ann(server):
    return await server.person("ann", password="correct horse")


async def refusal(response):
    response = await response
    assert response.status_code == 422, response.text
    return response.json()["error"]


async def test_a_post_shows_its_attachments_in_order_to_every_reader(server, ann):
    bob = await server.person("bob")
    await bob.follow(ann)
    first = await upload(ann, description="A <flag>", focus="0.5,-0.25")
    second = await upload(ann)
    second = await ann.ok("PUT", f"media/{second['id']}", description="Another", focus="-1,1")

    status = await ann.post("", media_ids=[second["id"], first["id"], first["id"]])

    assert (first["description"], first["meta"]["focus"]) == ("A <flag>", {"x": 0.5, "y": -0.25})
    assert (second["description"], second["meta"]["focus"]) == ("Another", {"x": -1, "y": 1})
    assert status["media_attachments"] == (await bob.home())[0]["media_attachments"]
    assert status["media_attachments"] == [second, first]
    page = await server.http.get(status["url"])
    preview = first["preview_url"].removeprefix(server.core.settings.url)
    assert f'src="{preview}" alt="A &lt;flag&gt;"' in page.text


async def test_an_upload_is_its_owners_alone_and_goes_in_one_post(server, ann):
    bob = await server.person("bob")
    id = (await upload(ann))["id"]
    for method in "GET", "PUT", "DELETE":
        theirs, missing = [await bob.call(method, f"media/{each}") for each in (id, 5)]
        assert (theirs.status_code, theirs.text) == (404, missing.text)
    assert "not found" in await refusal(bob.call("POST", "statuses", media_ids=[id]))

    key = {"Idempotency-Key": "once"}
    first, again = [
        await ann.request("POST", "statuses", key, json={"media_ids": [id]}) for _ in "12"
    ]

    assert first.json() == again.json()
    assert "another post" in await refusal(ann.call("POST", "statuses", media_ids=[id]))
    assert "Edit the post" in await refusal(ann.call("PUT", f"media/{id}", description="New"))
    assert "in use" in await refusal(ann.call("DELETE", f"media/{id}"))
    assert len(await ann.get(f"accounts/{ann.id}/statuses")) == 1


async def test_parameters_that_break_a_rule(server, ann, monkeypatch):
    assert "more than 4" in await refusal(ann.call("POST", "statuses", media_ids=[1, 2, 3, 4, 5]))
    assert "1500" in await refusal(send(ann, picture(), description="a" * 1501))
    for focus in "2,0", "nan,0", "0", "a,b":
        assert "focus" in await refusal(send(ann, picture(), focus=focus))
    assert "Missing parameter file" in await refusal(ann.call("POST", "media"))
    for file in "a/path", {"path": "a/path"}:
        assert "Expected a file" in await refusal(ann.call("POST", "media", file=file))
    assert "must be a picture" in await refusal(send(ann, recording(), thumbnail=recording()))
    assert (await send(server.anonymous, picture())).status_code == 401
    assert stored_files(server) == []

    monkeypatch.setattr(uploads, "MAX_LOOSE", 1)
    media = await upload(ann)
    assert "in no post" in await refusal(send(ann, picture()))
    await ann.post(media_ids=[media["id"]])
    await upload(ann)


async def test_an_edit_changes_attachments_and_the_history_keeps_the_old(server, ann):
    kept, dropped, added = [await upload(ann, description=text) for text in ("Old", "B", "C")]
    status = await ann.post(media_ids=ids([kept, dropped]))
    path = f"statuses/{status['id']}"

    form = {
        "media_ids[]": ids([added, kept]),
        "media_attributes[][id]": kept["id"],
        "media_attributes[][description]": "New",
    }
    await ann.request("PUT", path, data=form)
    await ann.ok("PUT", path, status="Reworded", media_ids=ids([added, kept]))
    await ann.ok("PUT", path, status="Bare")
    await server.run_jobs()

    history = await ann.get(f"{path}/history")
    assert [[each["description"] for each in was["media_attachments"]] for was in history] == [
        ["Old", "B"],
        ["C", "New"],
        ["C", "New"],
        [],
    ]
    assert await is_served(server, dropped)
    await ann.delete(status)
    await server.run_jobs()
    assert stored_files(server) == []


async def test_new_alt_text_alone_reaches_a_reader_who_has_the_post_cached(server, ann):
    id = (await upload(ann))["id"]
    path = f"statuses/{(await ann.post(media_ids=[id]))['id']}"
    await server.anonymous.get(path)

    attributes = [{"id": id, "description": "Said at last"}]
    await ann.ok("PUT", path, status="hello", media_ids=[id], media_attributes=attributes)

    [shown] = (await server.anonymous.get(path))["media_attachments"]
    assert shown["description"] == "Said at last"


async def test_files_go_unless_a_post_holds_them(server, ann, advance_clock):
    loose, discarded, redrafted, deleted, purged = [await upload(ann) for _ in range(5)]
    first, second, third = [
        await ann.post(media_ids=[each["id"]]) for each in (redrafted, deleted, purged)
    ]

    async def served():
        await server.run_jobs()
        everything = loose, discarded, redrafted, deleted, purged
        return [each for each in everything if await is_served(server, each)]

    await ann.ok("DELETE", f"media/{discarded['id']}")
    posted = redrafted, deleted, purged
    [redrafted], [deleted] = [
        (await ann.delete(each))["media_attachments"] for each in (first, second)
    ]
    await ann.ok("DELETE", f"statuses/{third['id']}?delete_media=true")
    assert [each for each in posted if await is_served(server, each)] == []
    assert (await ann.post(media_ids=[redrafted["id"]]))["media_attachments"] == [redrafted]
    assert await served() == [loose, redrafted, deleted]
    advance_clock(61 * clock.MINUTE)
    assert await served() == [loose, redrafted]
    advance_clock(clock.DAY)
    assert await served() == [redrafted]
    assert len(stored_files(server)) == 1


async def test_a_scheduled_post_keeps_its_files_until_its_time(server, ann, advance_clock):
    media, cancelled = await upload(ann), await upload(ann)
    when = clock.iso(clock.now() + 3 * clock.DAY)
    scheduled, other = [
        await ann.post(media_ids=[each["id"]], scheduled_at=when) for each in (media, cancelled)
    ]
    assert (scheduled["media_attachments"], scheduled["params"]["media_ids"]) == (
        [media],
        ids([media]),
    )
    await ann.ok("DELETE", f"scheduled_statuses/{other['id']}")
    media = await ann.ok("PUT", f"media/{media['id']}", description="Added later")

    for _ in "12":
        advance_clock(2 * clock.DAY)
        await server.run_jobs()

    assert [each["media_attachments"] for each in await ann.home()] == [[media]]
    assert (await is_served(server, media), await is_served(server, cancelled)) == (True, False)


async def test_only_media_pages_through_the_posts_that_have_some(server, ann):
    async def with_media(**params):
        return await ann.post("#cats", media_ids=[(await upload(ann))["id"]], **params)

    old, stripped, gains = await with_media(), await with_media(), await ann.post("#cats")
    private, new = await with_media(visibility="private"), await with_media()
    await ann.post("#cats")
    await ann.ok("PUT", f"statuses/{stripped['id']}", status="#cats")
    media_ids = [(await upload(ann))["id"]]
    await ann.ok("PUT", f"statuses/{gains['id']}", status="#cats", media_ids=media_ids)
    await server.settle()

    own = f"accounts/{ann.id}/statuses"
    for path, tags in (
        (own, {}),
        (own, {"tagged": "cats"}),
        ("timelines/public", {}),
        ("timelines/tag/cats", {}),
        ("timelines/tag/cats", {"all": ["cats"]}),
        ("timelines/tag/cats", {"none": ["dogs"]}),
    ):
        found = await server.anonymous.scroll(path, only_media=True, limit=2, **tags)
        assert ids(found) == ids([new, gains, old]), path
    assert ids(await ann.get(own, only_media=True, min_id=gains["id"])) == ids([new, private])
    assert len(await ann.get("timelines/tag/cats")) == 5


@pytest.mark.embedded
async def test_only_media_reads_its_own_indexes(server):
    from chirrup.model.paging import Span
    from chirrup.store.account_posts import Sieve, sift
    from chirrup.timelines.streams import PUBLIC_MEDIA, TAG_MEDIA

    class Planner:
        async def column(self, sql, *values):
            return str(await server.core.db.fetch(f"EXPLAIN QUERY PLAN {sql}", *values))

        fetch = column

    for stream in PUBLIC_MEDIA, TAG_MEDIA:
        assert "_with_media" in await stream.query(Planner(), [1], Span(20))
    sieve = Sieve(0, 0, exclude_boosts=False, exclude_replies=False, only_media=True, tag=None)
    assert "_with_media" in await sift(Planner(), 1, sieve, Span(20))


async def test_avatars_and_headers(server, ann):
    async def change(**files):
        files = {name: (name, content) for name, content in files.items()}
        return await ann.request("PATCH", "accounts/update_credentials", files=files, data=data)

    status, data = await ann.post(), {"display_name": "Ann"}
    blank = status["account"]
    first = (
        await change(avatar=picture(width=900, height=600), header=picture("PNG", 1800, 900))
    ).json()
    avatar, header = [await image_at(server, first[name]) for name in ("avatar", "header")]
    assert (avatar.size, quarters_of(avatar), header.size) == ((400, 400), QUARTERS, (1500, 500))
    assert (await ann.get(f"statuses/{status['id']}"))["account"]["avatar"] == first["avatar"]
    assert (await ann.get("profile"))["header_static"] == first["header"]
    assert first["header"] in (await server.http.get("/@ann")).text

    data = {"display_name": "Not saved"}
    assert "truncated" in await refusal(change(avatar=picture()[:200]))
    assert (await ann.get("profile"))["display_name"] == "Ann"

    moving = (await change(avatar=animation("GIF"))).json()
    assert (await image_at(server, moving["avatar"])).n_frames == 3
    assert (await image_at(server, moving["avatar_static"])).n_frames == 1
    assert (await ann.ok("DELETE", "profile/header"))["header"] == blank["header"]
    await server.run_jobs()
    assert len(stored_files(server)) == 2
    assert (await ann.ok("DELETE", "profile/avatar"))["avatar"] == blank["avatar"]


async def test_a_deleted_account_leaves_no_files(server, ann):
    kept = await upload(await server.person("bob"))
    await ann.post(media_ids=[(await upload(ann))["id"]])
    await send(ann, recording())
    await ann.request("PATCH", "profile", files={"avatar": ("a", picture())})

    await ann.do("chirrup/account/delete", password="correct horse")
    await server.run_jobs()

    assert [path.name for path in stored_files(server)] == [kept["url"].rpartition("/")[2]]


async def test_the_instance_states_the_limits(server):
    configuration = (await server.anonymous.get("/api/v2/instance"))["configuration"]
    limits = configuration["media_attachments"]

    assert configuration["statuses"]["max_media_attachments"] == 4
    assert {"image/heic", "video/quicktime", "audio/mpeg"} <= {*limits["supported_mime_types"]}
    assert limits["image_matrix_limit"] >= 16_320 * 12_240  # a phone's 200 megapixels
    assert limits["video_frame_rate_limit"] >= 240


async def test_deleting_posts_does_not_use_up_the_room_for_uploads(server, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_LOOSE", 1)
    ann = await server.person("ann")
    fields = {"media_ids": [(await upload(ann))["id"]]}
    post = (await ann.request("POST", "/api/v1/statuses", json=fields)).json()
    assert (await ann.call("DELETE", f"statuses/{post['id']}")).status_code == 200

    assert (await upload(ann))["url"]
