from tests.support.server import ids


async def test_an_edit_keeps_its_history_and_source(server):
    ada, bob = await server.people("ada bob")
    status = await ada.post("Frist")
    path = f"statuses/{status['id']}"

    edited = await ada.ok("PUT", path, status="First <3 @bob", spoiler_text="joy")

    assert edited["edited_at"] >= status["created_at"]
    assert ids(edited["mentions"]) == [bob.id]
    history = await bob.get(f"{path}/history")
    assert [version["content"] for version in history] == ["<p>Frist</p>", edited["content"]]
    assert [version["created_at"] for version in history] == [
        status["created_at"],
        edited["edited_at"],
    ]
    source = await ada.get(f"{path}/source")
    assert (source["text"], source["spoiler_text"]) == ("First <3 @bob", "joy")


async def test_an_edit_that_changes_nothing_is_no_edit(server):
    ada = await server.person("ada")
    path = f"statuses/{(await ada.post('Same'))['id']}"

    assert (await ada.ok("PUT", path, status="Same"))["edited_at"] is None
    assert len(await ada.get(f"{path}/history")) == 1


async def test_only_the_author_edits_and_the_rules_still_hold(server):
    ada, bob = await server.people("ada bob")
    path = f"statuses/{(await ada.post('Mine'))['id']}"

    assert (await bob.call("PUT", path, status="Ours")).status_code == 403
    assert (await ada.call("PUT", path, status="")).status_code == 422
    assert (await ada.call("PUT", path, status="x" * 501)).status_code == 422
    assert (await bob.get(path))["content"] == "<p>Mine</p>"


async def test_an_edit_moves_a_post_between_tag_timelines(server):
    ada = await server.person("ada")
    status = await ada.post("#cats")
    assert ids(await ada.get("timelines/tag/cats")) == [status["id"]]
    assert await ada.get("timelines/tag/dogs") == []

    await ada.ok("PUT", f"statuses/{status['id']}", status="#dogs")

    assert await ada.get("timelines/tag/cats") == []
    assert ids(await ada.get("timelines/tag/dogs")) == [status["id"]]


async def test_deleting_a_post_deletes_its_history(server):
    ada = await server.person("ada")
    status = await ada.post("secret")
    await ada.ok("PUT", f"statuses/{status['id']}", status="oops")

    assert (await ada.delete(status))["text"] == "oops"
    assert await server.core.db.fetch("SELECT text FROM revisions") == []


async def test_an_edit_is_dated_after_its_post(server, advance_clock):
    ada = await server.person("ada")
    post = await ada.post("tpyo")
    advance_clock(-1000)
    edited = await ada.ok("PUT", f"statuses/{post['id']}", status="typo")
    assert edited["edited_at"] > edited["created_at"]
