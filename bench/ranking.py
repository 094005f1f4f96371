"""What ranked feeds cost: as requests, and for scoring alone."""

import asyncio
import time
from statistics import median

import httpx
import numpy as np

from bench.load import Request
from bench.processes import run_chirrup
from bench.session import HOME
from chirrup.cli.wiring import deployed
from chirrup.model.settings import Settings
from chirrup.ranking import registry, runtime
from chirrup.ranking.features import FEATURES, Candidates
from chirrup.ranking.pipeline import FEEDS
from chirrup.ranking.prediction import ACTIONS, untrained
from chirrup.ranking.ranker import ranker_of
from chirrup.ranking.training import network
from chirrup.reads.oauth import authenticate

FEED = "/api/v1/chirrup/feeds/{}"
FOR_YOU = FEED.format("for_you")
_READERS = 300
_LIKES_EACH = 20


def ranking(bench):
    """The readers have liked posts before, so that every feature has work to do."""
    settings, report = bench.fresh_copy() | {"link_cards": False}, bench.report
    report.heading("Ranked feeds")
    with bench.session(settings) as session:
        session.tokens = session.tokens[:_READERS]
        session.once(session.likes(_LIKES_EACH * _READERS))
        report.row("Home, to compare", session.warm(session.reads(HOME)))
        report.row("For you, on cold caches", session.once(session.reads(FOR_YOU)))
        report.row("For you, freshly ranked", session.warm(session.reads(FOR_YOU)), 15)
        report.row("For you, a later page", session.warm(_second_pages(session)), 5)
        for name, feed in (("Top", "top"), ("Catch up", "catch_up")):
            report.row(f"{name}, freshly ranked", session.warm(session.reads(FEED.format(feed))))
        report.row("For you, with 5% posts and likes", session.once(_mixed(session)))

        model = _model()
        number = asyncio.run(_add(settings, model))
        run_chirrup(settings, "model", "promote", str(number))
        report.row("For you, ranked by a model", session.warm(session.reads(FOR_YOU)), 15)
    posts = asyncio.run(_candidates(settings, session.tokens[:50]))
    formula, trained = (_scoring_us(posts, each) for each in (untrained, runtime.load(model)))
    print(
        f"\nScoring {len(posts.rows)} candidates, features included: {formula:.0f} µs untrained, "
        f"{trained:.0f} µs with a model (limit 300)."
    )


def _second_pages(session):
    with httpx.Client(base_url=session.target.url) as client:
        firsts = [
            (client.get(FOR_YOU, headers={"Authorization": f"Bearer {token}"}), token)
            for token in session.tokens
        ]
    return [
        Request(httpx.URL(first.links["next"]["url"]).raw_path.decode(), token)
        for first, token in firsts
    ]


def _mixed(session):
    requests = session.mix(session.seconds * 2000)
    return [each._replace(path=FOR_YOU) if each.method == "GET" else each for each in requests]


def _model():
    """Of the size that training gives. What it has learned does not change its cost."""
    random = np.random.default_rng(1)
    inputs = random.random((len(FEATURES), 1000), np.float32)
    return runtime.export(network.fit(inputs, inputs[: len(ACTIONS)].round(), random))


async def _add(settings, model):
    async with deployed(Settings(**settings)) as deployment:
        return await registry.add(deployment.core, model, "for the benchmark")


async def _candidates(settings, tokens):
    """Those of the reader who has the most."""
    async with deployed(Settings(**settings)) as (core, *_):
        viewers = [(await authenticate(core, token))[1] for token in tokens]
        found = [await ranker_of(core).rank(viewer, "for_you") for viewer in viewers]
    return max((each.posts for each in found if each), key=lambda posts: len(posts.rows))


def _scoring_us(posts, predict, rounds=200):
    pipeline = FEEDS["for_you"]

    def once():
        started = time.process_time()
        for _ in range(rounds):
            scores = pipeline.score(Candidates(posts.rows, posts.taste, posts.now), predict)
            pipeline.select(scores.total())
        return (time.process_time() - started) / rounds * 1e6

    return median(once() for _ in range(5))
