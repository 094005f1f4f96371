import itertools
import sys

import numpy as np
import pytest
from onnx.helper import make_node

from chirrup.actions import ranking_models
from chirrup.model import clock
from chirrup.model.ranking import Stage
from chirrup.ranking import breaker, registry, runtime
from chirrup.ranking.features import FEATURES
from chirrup.store.ranking import models
from tests.support.ranking import FOR_YOU, ranked, why
from tests.support.server import ids

CORRUPT = b"\x08\x08 not a model"


def liking(feature, weight=3):
    weights = np.zeros((3, len(FEATURES)), np.float32)
    weights[:, FEATURES.index(feature)] = weight
    return runtime.export([(weights, np.full((3, 1), -20, np.float32))])


def slow(products):
    """Each is of two matrices of 512 by 512, and depends on the inputs."""
    nodes = [
        make_node("ReduceMax", ["inputs"], ["most"]),
        make_node("Mul", ["eye", "most"], ["m0"]),
    ]
    nodes += [make_node("MatMul", [f"m{n}", "eye"], [f"m{n + 1}"]) for n in range(products)]
    nodes += [
        make_node("ReduceMin", [f"m{products}"], ["nothing"]),
        make_node("Gemm", ["weights", "inputs", "nothing"], ["sum"]),
        make_node("Sigmoid", ["sum"], ["chances"]),
    ]
    weights = np.zeros((3, len(FEATURES)), np.float32)
    return runtime.as_model(nodes, {"eye": np.eye(512, dtype=np.float32), "weights": weights})


@pytest.fixture
async def story(server, advance_clock):
    """The formula puts the middle post first; a model that likes age, the oldest."""
    ada, bob, cat, friend = await server.people("ada bob cat friend")
    await ada.follow(bob, cat, friend)
    await friend.follow(ada)
    posts = []
    for author in (bob, friend, cat):
        posts.append(await author.post())
        advance_clock(10 * clock.MINUTE)
    return ada, posts


@pytest.fixture
def everyone_tries(monkeypatch):
    monkeypatch.setattr(registry, "_CANARY_PERCENT", 100)


async def go_live(server, onnx):
    number = await registry.add(server.core, onnx, "")
    await server.core.write(0, lambda tx: registry.promote(tx, number))


def test_a_stable_hundredth_of_readers_try_a_model():
    readers = [n << 16 for n in range(1_700_000_000_000, 1_700_000_020_000)]
    first, second = ({id for id in readers if registry.tries_canary(n, id)} for n in (1, 2))
    assert 150 < len(first) < 250
    assert len(first & second) < 20


async def test_trial_promotion_and_rollback_reach_every_process(story, server, start_server):
    ada, posts = story
    elsewhere = ada.on(await start_server())

    async def serving():
        return (await why(elsewhere, posts[0]))["model"], (await ranked(elsewhere))[0]

    assert await serving() == (None, posts[1]["id"])
    await go_live(server, liking("age"))
    assert await serving() == (1, posts[0]["id"])
    number = await registry.add(server.core, liking("mutual"), "")
    assert (await serving())[0] == (2 if registry.tries_canary(2, int(ada.id)) else 1)
    await ranking_models.promote(server.core, number)
    assert await serving() == (2, posts[1]["id"])
    for expected in (1, None):
        await ranking_models.roll_back(server.core)
        assert (await serving())[0] == expected


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: CORRUPT, "could not be loaded"),
        (lambda: liking("age", np.nan), "not probabilities"),
        (lambda: slow(100), "was slow"),
    ],
)
async def test_a_bad_model_on_trial_is_rolled_back(story, server, everyone_tries, make, reason):
    ada, posts = story
    await go_live(server, liking("age"))
    await registry.add(server.core, make(), "")
    for _ in range(3):
        order = await ranked(ada)
    assert order[0] == posts[0]["id"]
    good, bad = await models(server.core.db)
    assert (good.stage, bad.stage) == (Stage.LIVE, Stage.WITHDRAWN)
    assert reason in bad.note


async def test_a_corrupt_live_model_gives_chronological_order(story, server, advance_clock):
    ada, posts = story
    await go_live(server, CORRUPT)
    for _ in range(3):
        assert ids(await ada.scroll(FOR_YOU, limit=2)) == ids(posts[::-1])
    await ranking_models.roll_back(server.core)
    assert await ranked(ada) == ids(posts[::-1])  # the breaker is still open
    advance_clock(breaker.REST)
    for _ in range(2):
        assert (await ranked(ada))[0] == posts[1]["id"]


async def test_a_slow_live_model_opens_the_breaker_until_it_goes(story, server, advance_clock):
    ada, posts = story
    await go_live(server, slow(400))
    for _ in range(3):
        assert (await ranked(ada))[0] == posts[1]["id"]
        advance_clock(breaker.PATIENCE // 3)
    await ranked(ada)
    assert await ranked(ada) == ids(posts[::-1])
    await ranking_models.roll_back(server.core)
    for _ in range(3):  # a busy machine can make a try slow
        advance_clock(breaker.REST)
        await ranked(ada)
    assert (await ranked(ada))[0] == posts[1]["id"]


@pytest.mark.parametrize(
    ("slow_share", "seconds", "opens"), [(0.05, 36, True), (0.05, 29, False), (0.005, 90, False)]
)
def test_the_breaker_goes_by_the_99th_percentile(slow_share, seconds, opens):
    guard, start = breaker.Breaker(), clock.DAY
    times = itertools.cycle([500, *[1] * (round(1 / slow_share) - 1)])
    for now in range(start, start + seconds * 1000, 10):
        if guard.allows(now):
            guard.ranked(now, next(times))
    assert guard.allows(now) != opens


async def test_without_the_extra_the_formula_ranks(story, server, monkeypatch, caplog):
    ada, posts = story
    await go_live(server, liking("age"))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert (await ranked(ada))[0] == posts[1]["id"]
    assert "needs the ranking extra" in caplog.text
