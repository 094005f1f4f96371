"""Runs a feed's pipeline for a reader, behind the breaker."""

import logging
from collections.abc import Collection
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup import metrics
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.ranking import FeedName
from chirrup.model.viewer import Viewer
from chirrup.ranking import feature_store
from chirrup.ranking.breaker import Breaker
from chirrup.ranking.features import Candidates
from chirrup.ranking.models import Models, UnfitError
from chirrup.ranking.pipeline import FEEDS, Pipeline
from chirrup.ranking.prediction import untrained
from chirrup.ranking.registry import SERVING
from chirrup.ranking.rows import Floats, Indexes
from chirrup.ranking.scorers import Scores
from chirrup.ranking.scrolls import Scrolls
from chirrup.ranking.sources import Asking
from chirrup.store import markers

_DORMANT_AFTER = 7 * clock.DAY
_FEWEST_AUTHORS, _MOST_AUTHORS = 40, 300  # by their last post; friends come on top
_MOST_FRIENDS = 100

log = logging.getLogger(__name__)


class Ranking(NamedTuple):
    posts: Candidates
    scores: Scores
    totals: Floats
    order: Indexes  # those selected, the best first
    model: int  # 0 if none was used

    def ids(self, horizon: int = MAX_ID) -> bytes:
        ids: NDArray[np.int64] = self.posts.rows["id"][self.order]
        return ids[ids <= horizon].tobytes()


class Ranker:
    """What one process keeps for ranking."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._models = Models(core)
        self._breakers = {feed: Breaker() for feed in FEEDS}
        self._counts = {by: metrics.RANKINGS.labels(by).inc for by in ("model", "formula", "time")}
        self.scrolls = Scrolls(core)
        core.closing.push_async_callback(self.scrolls.close)

    async def rank(self, viewer: Viewer, feed: FeedName) -> Ranking | None:
        """None if there is nothing to rank, or if chronological order has to do."""
        now, breaker = clock.now(), self._breakers[feed]
        # Without caches, each ranking would read all its rows from SQL.
        if self._core.caches.is_down or not breaker.allows(now):
            self._counts["time"]()
            return None
        started = perf_counter()
        try:
            ranking = await self._rank(viewer, feed, now)
        except Exception:
            log.exception("Ranking failed, so the feed is chronological")
            breaker.failed(now)
            self._counts["time"]()
            return None
        if ranking:
            breaker.ranked(now, (perf_counter() - started) * 1000)
            self._counts["model" if ranking.model else "formula"]()
        return ranking

    async def _rank(self, viewer: Viewer, feed: FeedName, now: int) -> Ranking | None:
        core, pipeline = self._core, FEEDS[feed]
        taste = await feature_store.taste_of(core, viewer, now)
        marker = (await markers.of(core.db, viewer.id)).get("home") if feed == "catch_up" else None
        asking = Asking(viewer, taste, now, marker.last_read_id if marker else 0)
        pool = await feature_store.pool_of(core, await self._authors(asking))
        rows = await feature_store.with_subjects(core, pipeline.gather(pool, asking))
        if not len(rows):
            return None
        posts = Candidates(rows, taste, now)
        if feed == "for_you":
            scores, model = await self._score_by_model(pipeline, posts, viewer.id)
        else:
            scores, model = pipeline.score(posts, untrained), 0
        totals = scores.total()
        return Ranking(posts, scores, totals, pipeline.select(totals), model)

    async def _authors(self, asking: Asking) -> list[int]:
        """Those worth reading, by the activity filter. Dormant accounts cost nothing."""
        viewer, followed = asking.viewer, asking.viewer.home_authors
        heads = await self._core.activity.heads(followed, pulled_only=False)
        floor = 1
        if len(heads) > _FEWEST_AUTHORS:
            awake = asking.read_up_to or first_id_at(asking.now - _DORMANT_AFTER)
            floor = max(
                floor, min(awake, np.partition(heads, -_FEWEST_AUTHORS).item(-_FEWEST_AUTHORS))
            )
        chosen = (heads >= floor).nonzero()[0]
        friends: Collection[int] = ()
        if len(chosen) > _MOST_AUTHORS:
            chosen = heads.argpartition(-_MOST_AUTHORS)[-_MOST_AUTHORS:]
            friends = viewer.followed_in_home.intersection(asking.taste.friends(_MOST_FRIENDS))
        authors: list[int] = followed.ids.take(chosen).tolist()  # rising, which speeds up look-ups
        if friends or viewer.may_be_avoiding:
            authors = sorted({*authors, *friends} - viewer.avoiding)
        if viewer.id in authors:
            authors.remove(viewer.id)
        return authors

    async def _score_by_model(
        self, pipeline: Pipeline, posts: Candidates, account_id: int
    ) -> tuple[Scores, int]:
        serving = (await self._core.load(SERVING, (0,)))[0]
        if (number := serving.model_for(account_id)) != serving.live:
            try:
                predict = await self._models.predictor(number, on_trial=True)
                return pipeline.score(posts, predict), 0 if predict is untrained else number
            except UnfitError as failure:
                await self._models.end_trial(number, failure)
        predict = await self._models.predictor(serving.live)
        return pipeline.score(posts, predict), 0 if predict is untrained else serving.live


def ranker_of(core: Core) -> Ranker:
    return core.own(Ranker, core)
