"""Trains on the earlier part of a history, and measures rankings on the later."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np

from chirrup.model.errors import Invalid
from chirrup.ranking import runtime
from chirrup.ranking.features import Candidates
from chirrup.ranking.pipeline import FEEDS
from chirrup.ranking.prediction import ACTIONS, Predictor, expected_engagement, untrained
from chirrup.ranking.rows import Floats
from chirrup.ranking.training import network
from chirrup.ranking.training.replay import Engagement, History, Visit, visits

FEWEST_VISITS = 50
_HELD_OUT = 0.2
_PASSED_OVER = 0.15  # the share of the posts not chosen that are learned from
_PAGE = 20


class Figures(NamedTuple):
    mrr: float
    hit_rate: float  # on the first page


class Study(NamedTuple):
    model: bytes
    learned_from: int  # visits
    held_out: int
    stops_held_out: int  # with those whose post was not among the newest
    figures: dict[str, Figures]  # by ranking
    # For each action that was seen: held-out log loss, and that of always guessing its rate.
    losses: dict[str, tuple[float, float]]


def choose_stops(engagements: Sequence[Engagement], most: int, seed: int) -> list[int]:
    count = len(engagements)
    chosen = np.random.default_rng(seed).choice(count, min(most, count), replace=False)
    return sorted(chosen.tolist())


def study(history: History, stops: Sequence[int], seed: int = 0) -> Study:
    """`stops` are places among the engagements, rising."""
    random = np.random.default_rng(seed)
    earlier = int(len(stops) * (1 - _HELD_OUT))
    split = history.engagements[stops[earlier]].id if stops else 0
    stream = visits(history, set(stops))
    labels_of = _labeller(history, stops, split)

    inputs, labels, first_later = [], [], []
    for visit in stream:
        if visit.engagement.id >= split:
            first_later.append(visit)
            break
        is_kept = random.random(len(visit.posts.rows)) < _PASSED_OVER
        is_kept[visit.chosen] = True
        inputs.append(visit.posts.inputs()[:, is_kept])
        labels.append(labels_of(visit)[:, is_kept])
    if len(inputs) < FEWEST_VISITS or not first_later:
        raise Invalid(
            f"There is too little to learn from: {len(inputs)} likes, boosts and replies of recent "
            f"posts by followed accounts, of {FEWEST_VISITS} needed, and some later ones to test on"
        )
    all_labels = np.hstack(labels)
    layers = network.fit(np.hstack(inputs), all_labels, random)
    layers[-1][1][:] += log(_PASSED_OVER)  # back to the odds among all candidates
    model = runtime.export(layers)

    rates = all_labels.mean(1, keepdims=True) * _PASSED_OVER
    held_out = _Tally(runtime.load(model), rates)
    for visit in chain(first_later, stream):
        held_out.add(visit, labels_of(visit))
    figures, losses = held_out.figures(), held_out.losses()
    return Study(model, len(inputs), held_out.visits, len(stops) - earlier, figures, losses)


def _labeller(history: History, stops: Iterable[int], split: int) -> Callable[[Visit], Floats]:
    """A label is all that the reader did with the chosen post, on this side of the split."""
    wanted = {history.engagements[place][1:3] for place in stops}
    done = defaultdict(list)
    for each in history.engagements:
        if each[1:3] in wanted:
            done[each[1:3], each.id < split].append(each.action)

    def labels_of(visit: Visit) -> Floats:
        labels = np.zeros((len(ACTIONS), len(visit.posts.rows)), np.float32)
        labels[done[visit.engagement[1:3], visit.engagement.id < split], visit.chosen] = 1
        return labels

    return labels_of


class _Tally:
    def __init__(self, model: Predictor, rates: Floats) -> None:
        self.visits = 0
        self._model = model
        self._rates = rates
        self._ranks: dict[str, list[int]] = defaultdict(list)
        self._losses = np.zeros((2, len(ACTIONS)))
        self._posts = 0

    def add(self, visit: Visit, labels: Floats) -> None:
        chances = self._model(visit.posts.inputs())
        for name, totals in self._rankings(visit.posts, chances):
            own, place = totals[visit.chosen], visit.chosen
            ahead = (totals[:place] > own).sum() + (totals[place + 1 :] >= own).sum()
            self._ranks[name].append(1 + int(ahead))
        for losses, guess in zip(self._losses, (chances, self._rates), strict=True):
            losses -= np.log(np.where(labels, guess, 1 - guess).clip(1e-9)).sum(1)
        self.visits += 1
        self._posts += labels.shape[1]

    def figures(self) -> dict[str, Figures]:
        return {
            name: Figures(
                float(np.mean(1 / np.array(ranks))), float(np.mean(np.array(ranks) <= _PAGE))
            )
            for name, ranks in self._ranks.items()
        }

    def losses(self) -> dict[str, tuple[float, float]]:
        own, plain = (self._losses / self._posts).tolist()
        return {name: (own[n], plain[n]) for n, name in enumerate(ACTIONS) if self._rates[n, 0]}

    def _rankings(self, posts: Candidates, chances: Floats) -> Iterator[tuple[str, Floats]]:
        yield "Chronological", np.arange(len(posts.rows), dtype=np.float32)
        yield "Top", FEEDS["top"].score(posts, untrained).total()
        yield "For you, untrained", FEEDS["for_you"].score(posts, untrained).total()
        yield "For you, trained", FEEDS["for_you"].score(posts, lambda _: chances).total()
        yield "The model alone", expected_engagement(chances)
