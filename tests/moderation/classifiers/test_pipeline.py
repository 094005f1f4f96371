"""From a new post to the review queue, through the real child process."""

import asyncio
import math
import shutil

import psutil
import pytest
from PIL import Image

from bench.services.seaweed import Seaweed
from chirrup.actions.moderation import scoring
from chirrup.actions.moderation.classifiers import uninstall
from chirrup.backends import children
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.events.imports import Imported
from chirrup.moderation.classifiers.cascade import Cascade
from chirrup.moderation.classifiers.scoring import CHILD
from tests.support.classifiers import PATH, an_admin, checked, set_up, tiny_bert, tiny_vit
from tests.support.media import BLUE, RED, encoded, recording, upload
from tests.support.server import Server
from tests.support.staff import QUEUE, report

MILD, HARSH = "well that was a bit of an idiot", "idiot idiot"
TOXIC = {"toxicity"}


@pytest.fixture
async def guarded(server, tmp_path):
    await set_up(server, "toxicity", tiny_bert(tmp_path / "bert"))
    return server


def filled(colour):
    return encoded(Image.new("RGB", (40, 20), colour), "PNG")


async def test_without_models_nothing_is_queued_and_the_status_says_so(server):
    root = await an_admin(server)
    await root.post(HARSH)
    await server.settle()

    status = await root.get(PATH)

    assert status["backlog"] == 0
    assert "chirrup moderation setup" in status["summary"]
    assert [each["ready"] for each in status["classifiers"]] == [False] * 3


async def test_a_high_score_asks_for_review_and_hides_nothing(guarded):
    ann, bob = await guarded.people("ann bob")
    kind, edited = await ann.post("good morning"), await ann.post("good evening")
    rude = await bob.post(HARSH)
    disguised = await bob.post("ｉｄ\u200bｉｏｔ")
    in_warning = await bob.post("hello", spoiler_text=HARSH)
    await bob.post(HARSH, visibility="direct")
    await bob.delete(await bob.post("you idiot"))
    await ann.act("reblog", rude)
    await bob.ok("PATCH", "accounts/update_credentials", note=HARSH)
    expected = dict.fromkeys((rude["id"], disguised["id"], in_warning["id"], bob.id), TOXIC)
    assert await checked(guarded) == expected

    await ann.ok("PUT", f"statuses/{edited['id']}", status=HARSH)

    assert await checked(guarded) == expected | {edited["id"]: TOXIC}
    for status in kind, rude, edited:
        await guarded.anonymous.get(f"statuses/{status['id']}")


def test_naming_a_group_counts_half_and_never_adds():
    class Biased:
        def read(self, text):
            weights = {"gay": 6, "muslims": 6, "vermin": 6, "deaf": -2}
            return sum(weights.get(word, 0) for word in text.lower().split()) - 5, None

    texts = "I am Gay", "Muslims are fasting", "Muslims are vermin", "vermin", "I am deaf"
    scores = [Cascade(None, Biased()).score(text) for text in texts]
    assert scores == pytest.approx([1 / (1 + math.exp(-odds)) for odds in (-2, -2, 4, 1, -7)])


async def test_of_imported_posts_only_the_last_day_s_are_scored(server, tmp_path, advance_clock):
    bob = await server.person("bob")
    old = await bob.post(HARSH)
    advance_clock(2 * clock.DAY)
    recent = await bob.post(MILD)
    await server.settle()
    await set_up(server, "toxicity", tiny_bert(tmp_path / "bert"))

    async def announce(tx):
        tx.emit(Imported(int(bob.id), (int(old["id"]), int(recent["id"]))))

    await server.core.write(int(bob.id), announce)

    assert await checked(server) == {recent["id"]: TOXIC}


async def test_the_admin_chooses_removal_and_whether_direct_messages_are_read(guarded):
    root, bob = await an_admin(guarded), await guarded.person("bob")
    await root.ok("PATCH", f"{PATH}/toxicity", remove_at=0.99, direct_messages=True)
    mild, harsh = await bob.post(MILD), await bob.post(HARSH)
    direct = await bob.post(MILD, visibility="direct")

    assert await checked(guarded) == {mild["id"]: TOXIC, direct["id"]: TOXIC}
    assert (await root.call("GET", f"statuses/{harsh['id']}")).status_code == 404
    assert "took this post for abusive" in (await bob.call("GET", "notifications")).text

    changed = await root.ok("PATCH", f"{PATH}/toxicity", remove_at=None, enabled=False)
    assert (changed["remove_at"], changed["direct_messages"]) == (None, True)
    assert (await bob.post("such an idiot"))["id"] not in await checked(guarded)


async def test_only_admins_set_thresholds_and_only_sound_ones(server):
    root, mod = await an_admin(server), await an_admin(server, "mod", Role.MODERATOR)
    member = await an_admin(server, "member", Role.MEMBER)
    before = await mod.get(PATH)

    assert (await member.call("GET", PATH)).status_code == 403
    assert (await mod.call("PATCH", f"{PATH}/spam", enabled=False)).status_code == 403
    assert (await root.call("PATCH", f"{PATH}/rudeness", enabled=False)).status_code == 404
    for value in 0, 1.5, -1, "nan", "high":
        assert (await root.call("PATCH", f"{PATH}/spam", review_at=value)).status_code == 422
    for value in 0.2, 1.5, "nan", "high":
        assert (await root.call("PATCH", f"{PATH}/spam", remove_at=value)).status_code == 422
    assert await mod.get(PATH) == before


async def test_pictures_video_previews_and_avatars_are_looked_at(server, tmp_path):
    await set_up(server, "nudity", tiny_vit(tmp_path / "vit"))
    root, ann, bob = await an_admin(server), *await server.people("ann bob")

    async def post(*files):
        return (await ann.post(media_ids=[(await upload(ann, each))["id"] for each in files]))["id"]

    await post(filled(BLUE))
    second_is_red = await post(filled(BLUE), filled(RED))
    for person, colour in (ann, BLUE), (bob, RED):
        files = {"avatar": ("avatar", filled(colour))}
        await person.request("PATCH", "accounts/update_credentials", files=files)
    assert await checked(server) == {second_is_red: {"nudity"}, bob.id: {"nudity"}}

    await root.ok("PATCH", f"{PATH}/nudity", review_at=0.01)  # a quarter of the video is red
    video, sound = await post(recording()), await post(recording(video=None))
    assert {video, sound} & set(await checked(server)) == {video}


async def test_a_new_model_takes_over_and_the_old_one_leaves_no_files(guarded, tmp_path):
    bob = await guarded.person("bob")
    first = await bob.post(HARSH)
    await checked(guarded)

    await set_up(guarded, "toxicity", tiny_bert(tmp_path / "other", insult="fool"))
    await bob.post("idiot")
    second = await bob.post("fool")

    assert set(await checked(guarded)) == {first["id"], second["id"]}
    await uninstall(guarded.core, "toxicity", keep_network=False)
    assert not list(guarded.core.settings.data.glob("media/*/*/*"))


async def test_a_model_that_is_missing_is_reported_and_loses_no_post(guarded, tmp_path):
    root = await an_admin(guarded)
    shutil.rmtree(guarded.core.settings.data / "media")
    rude = await root.post(HARSH)

    assert await checked(guarded) == {}
    status = await root.get(PATH)
    assert status["backlog"] == 1
    assert "not in the media store" in status["summary"]

    await set_up(guarded, "toxicity", tmp_path / "bert")
    assert await checked(guarded) == {rude["id"]: TOXIC}
    assert (await root.get(PATH))["summary"] == "New posts and profiles are checked for toxicity."


async def test_a_model_that_fails_stalls_no_other(guarded, tmp_path):
    root = await an_admin(guarded)
    shutil.rmtree(guarded.core.settings.data / "media")  # with the model of toxicity
    await set_up(guarded, "nudity", tiny_vit(tmp_path / "vit"))
    both = await root.post(HARSH, media_ids=[(await upload(root, filled(RED)))["id"]])
    assert await checked(guarded) == {both["id"]: {"nudity"}}

    await set_up(guarded, "toxicity", tmp_path / "bert")
    assert await checked(guarded) == {both["id"]: {"nudity", "toxicity"}}


async def test_scores_rank_below_reports_and_lapse_unless_one_comes(guarded, advance_clock):
    root, (ann, bob) = await an_admin(guarded), await guarded.people("ann bob")
    sworn, mild, sly = await bob.post(HARSH), await bob.post(MILD), await bob.post("nice house")
    await report(ann, bob, sly)
    assert list(await checked(guarded)) == [sly["id"], sworn["id"], mild["id"]]

    await report(ann, bob, mild)
    advance_clock(6 * clock.DAY)
    recent = await bob.post("idiot")
    assert len(await checked(guarded)) == 4
    advance_clock(2 * clock.DAY)
    assert list(await checked(guarded)) == [mild["id"], sly["id"], recent["id"]]
    assert await root.get(QUEUE, decided=True) == []

    await report(ann, bob, sworn)
    assert sworn["id"] in await checked(guarded)


async def test_a_post_that_crashes_the_model_goes_to_people_and_spares_others(guarded, monkeypatch):
    ask = CHILD.ask

    async def crash(order):
        if "poison" in order.inputs:
            raise children.Crashed("It ended")
        return await ask(order)

    monkeypatch.setattr(CHILD, "ask", crash)
    monkeypatch.setattr(scoring, "PAUSE_SECONDS", 0)
    root = await an_admin(guarded)
    rude, poison, _ = [await root.post(text) for text in (HARSH, "poison", "hello")]

    for _ in range(scoring.MAX_ATTEMPTS + 1):
        queue = await checked(guarded)

    assert queue == {rude["id"]: TOXIC, poison["id"]: TOXIC}
    assert (await root.get(PATH))["backlog"] == 0


async def test_a_stalled_model_delays_nobody_and_a_post_mended_meanwhile_stays(guarded):
    root, bob = await an_admin(guarded), await guarded.person("bob")
    await root.ok("PATCH", f"{PATH}/toxicity", remove_at=0.9)
    await bob.post("hello")
    await checked(guarded)
    [child] = [each for each in psutil.Process().children() if "classif" in str(each.cmdline())]
    assert child.nice() == 19
    rude = await bob.post(HARSH)
    await guarded.settle()

    child.suspend()
    try:
        scratch = guarded.core.settings.data / "scratch"
        job = asyncio.create_task(guarded.worker.run_jobs())
        while not list(scratch.glob("tmp*")):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await bob.ok("PUT", f"statuses/{rude['id']}", status="sorry")
        await bob.post("hello @root")
        await guarded.settle()
        assert len(await root.get("notifications", types=["mention"])) == 1
    finally:
        child.resume()
    await job

    assert await checked(guarded) == {}
    await root.get(f"statuses/{rude['id']}")


@pytest.mark.cluster
async def test_a_worker_on_another_machine_gets_the_model_from_the_bucket(new_store, tmp_path):
    with Seaweed() as bucket:
        store = new_store() | {"s3_url": bucket.url}
        (elsewhere := tmp_path / "worker").mkdir()
        front = await Server(**store).start()
        worker = await Server(**store | {"data": elsewhere}).start()
        try:
            await set_up(front, "toxicity", tiny_bert(tmp_path / "bert"))
            shutil.rmtree(tmp_path / "bert")
            rude = await (await front.person("bob")).post(HARSH)

            assert await checked(worker) == {rude["id"]: TOXIC}
            assert not list(store["data"].rglob("*.onnx"))
        finally:
            await front.stop()
            await worker.stop()
