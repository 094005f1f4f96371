"""The three feeds: filters, sources, a scorer, its adjusters, and how many are selected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup.model.ranking import FeedName
from chirrup.ranking.features import Candidates
from chirrup.ranking.prediction import Predictor
from chirrup.ranking.rows import Indexes, Rows
from chirrup.ranking.scorers import (
    Adjuster,
    Scorer,
    Scores,
    acclaim,
    blend,
    novelty,
    preference,
    variety,
    worth_catching,
)
from chirrup.ranking.sources import (
    Asking,
    Filter,
    Source,
    already_read,
    from_each_author,
    from_friends,
    hidden_boosts,
    newest,
    popular,
    replies_to_strangers,
)


class Pipeline(NamedTuple):
    filters: Sequence[Filter]
    sources: Sequence[Source]
    scorer: Scorer
    adjusters: Sequence[Adjuster]
    size: int

    def gather(self, pool: Rows, asking: Asking) -> Rows:
        """The candidates, oldest first, with each post once however often it was boosted."""
        if unwanted := [found for each in self.filters if len(found := each(pool, asking))]:
            is_kept = np.ones(len(pool), bool)
            is_kept[np.concatenate(unwanted)] = False
            pool = pool.compress(is_kept)
        is_chosen = np.zeros(len(pool), bool)
        for source in self.sources:
            is_chosen[source(pool, asking)] = True
        chosen = is_chosen.nonzero()[0]
        rows = pool.take(chosen.take(pool["id"][chosen].argsort()))
        if np.count_nonzero(rows["subject"] != rows["id"]):
            _, firsts = np.unique(rows["subject"], return_index=True)
            firsts.sort()
            rows = rows.take(firsts)
        return rows

    def score(self, posts: Candidates, predict: Predictor) -> Scores:
        scores = self.scorer(posts, predict)
        for adjuster in self.adjusters:
            scores.factors[adjuster.__name__] = adjuster(posts, scores)
        return scores

    def select(self, totals: NDArray[np.float32]) -> Indexes:
        """The best first. Candidates come oldest first, so the newer wins a tie."""
        return totals.argsort(kind="stable")[: -self.size - 1 : -1]


_AS_IN_HOME = (replies_to_strangers, hidden_boosts)

FEEDS: dict[FeedName, Pipeline] = {
    "for_you": Pipeline(
        filters=_AS_IN_HOME,
        sources=(newest(160), from_friends(45, days=3), popular(35, days=3)),
        scorer=blend,
        adjusters=(preference, novelty, variety),
        size=240,
    ),
    "top": Pipeline(
        filters=_AS_IN_HOME,
        sources=(newest(200), popular(300, days=7)),
        scorer=acclaim,
        adjusters=(preference,),
        size=100,
    ),
    "catch_up": Pipeline(
        filters=(*_AS_IN_HOME, already_read),
        sources=(
            newest(100),
            from_each_author(150),
            popular(100, days=30),
            from_friends(45, days=30),
        ),
        scorer=worth_catching,
        adjusters=(preference, novelty, variety),
        size=60,
    ),
}
