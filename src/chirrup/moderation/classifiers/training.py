"""Learns a screener from labelled texts, and refuses to hand over one that is no good."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chirrup.model.errors import Invalid
from chirrup.moderation.classifiers.cascade import Cascade, Reader, Screener, pieces, without_links
from chirrup.moderation.classifiers.ngrams import Floats, Sparse, rarity_in
from chirrup.moderation.classifiers.regression import Quality, Truths, best_cut, fit, odds_of

FEWEST = 100  # of each label
FEWEST_HELD_OUT = 20
MOST_EXAMPLES = 50_000
LEAST_MACRO_F1 = 0.65
MOST_FALSE_ALARMS = 0.25

_HELD_OUT_SHARE = 4  # one in so many
_NGRAM_PENALTY, _HEAD_PENALTY, _BLEND_PENALTY = 0.3, 2000, 5
_MISSED_SHARE = 0.05  # of what the network would flag, the screener may clear this much

Example = tuple[str, bool]


class Trained(NamedTuple):
    screener: Screener
    examples: int
    held_out: int
    quality: Quality  # on the held-out examples
    untrained: Quality | None  # of the network alone
    passed_on: float  # the share that reaches the network

    def description(self) -> str:
        macro_f1, precision, recall = self.quality
        return (
            f"Trained on {self.examples:,} examples. On {self.held_out:,} others: macro-F1 "
            f"{macro_f1:.1%}, precision {precision:.0%}, recall {recall:.0%}"
        )


class _Set(NamedTuple):
    texts: list[str]
    truths: Truths


def train(
    examples: Iterable[Example],
    threshold: float,
    network: Reader | None = None,
    validation: Iterable[Example] | None = None,
    progress: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Trained:
    """Without `validation`, a part of the examples is held out to choose the cuts and to judge."""
    known, held = _split(examples, validation)
    rarity = rarity_in(known.texts)
    weights = fit(Sparse.of(known.texts, rarity), known.truths, _NGRAM_PENALTY)
    odds = screened = odds_of(Sparse.of(held.texts, rarity), weights)
    head: Floats = np.zeros(0)
    blend: Floats = np.zeros(0)
    clear_below, untrained = -math.inf, None
    usual = math.log(threshold / (1 - threshold))
    if network:
        read = [network.read(without_links(text)) for text in progress(held.texts + known.texts)]
        own = np.array([each for each, _ in read[: len(held.texts)]])
        held_states, states = np.split(np.array([state for _, state in read]), [len(held.texts)])
        head = _fit_head(states, known.truths)
        opinions = np.column_stack([screened, own, odds_of(held_states, head)])
        blend = fit(opinions, held.truths, _BLEND_PENALTY)
        odds = odds_of(opinions, blend)
        untrained = Quality.of(own >= usual, held.truths)
    cut = best_cut(odds, held.truths)
    if network and (odds >= cut).any():
        clear_below = float(np.quantile(screened[odds >= cut], _MISSED_SHARE, method="lower"))
    is_passed = screened >= clear_below
    quality = Quality.of(is_passed & (odds >= cut), held.truths)
    _check_quality(quality, untrained)
    screener = Screener(rarity, weights, head, blend, clear_below, usual - cut)
    passed_on = float(is_passed.mean()) if network else 0
    return Trained(screener, len(known.texts), len(held.texts), quality, untrained, passed_on)


def false_alarms(cascade: Cascade, threshold: float, ordinary: Sequence[str]) -> int:
    """How many of these it flags. A model that would swamp the moderators is refused."""
    flagged = sum(cascade.score(text) >= threshold for text in ordinary)
    if len(ordinary) >= FEWEST_HELD_OUT and flagged > MOST_FALSE_ALARMS * len(ordinary):
        raise Invalid(
            f"The trained model flags {flagged} of {len(ordinary)} posts here that nobody "
            "questioned. Nothing was changed. It needs examples that are more like them"
        )
    return flagged


def _fit_head(states: Floats, truths: Truths) -> Floats:
    """Fitted on standardized columns, and returned for raw ones."""
    means, deviations = states.mean(0), states.std(0) + 1e-4
    head = fit((states - means) / deviations, truths, _HEAD_PENALTY)
    weights = head[:-1] / deviations
    return np.append(weights, head[-1] - weights @ means)


def _split(examples: Iterable[Example], validation: Iterable[Example] | None) -> tuple[_Set, _Set]:
    known = _distinct(examples)
    _check_size(known, FEWEST, "Training")
    if validation is None:
        held: dict[str, bool] = {}
        for label in False, True:
            texts = [text for text, truth in known.items() if truth == label]
            held |= dict.fromkeys(texts[::_HELD_OUT_SHARE], label)
    else:
        held = {text: truth for text, truth in _distinct(validation).items() if text not in known}
        _check_size(held, FEWEST_HELD_OUT, "Validation, apart from what is trained on,")
    known = {text: truth for text, truth in known.items() if text not in held}
    return _as_set(known), _as_set(held)


def _distinct(examples: Iterable[Example]) -> dict[str, bool]:
    """Copies would be judged on themselves. The order is random, and the same each time."""
    balance: dict[str, int] = {}
    for text, truth in examples:
        for first in pieces(text)[:1]:
            balance[first] = balance.get(first, 0) + (1 if truth else -1)
    shuffled = sorted(balance, key=lambda text: zlib.crc32(text.encode()))
    return {text: balance[text] > 0 for text in shuffled[:MOST_EXAMPLES] if balance[text]}


def _as_set(labels: dict[str, bool]) -> _Set:
    return _Set(list(labels), np.array(list(labels.values())))


def _check_size(labels: dict[str, bool], fewest: int, purpose: str) -> None:
    harmful = sum(labels.values())
    if min(harmful, len(labels) - harmful) < fewest:
        raise Invalid(
            f"{purpose} needs {fewest} different harmful examples and {fewest} harmless ones. "
            f"There are {harmful:,} and {len(labels) - harmful:,}. Nothing was changed"
        )


def _check_quality(quality: Quality, untrained: Quality | None) -> None:
    found = f"The trained model's macro-F1 on held-out examples is {quality.macro_f1:.1%}"
    advice = "Nothing was changed. It needs more examples, or more consistent labels"
    if quality.macro_f1 < LEAST_MACRO_F1:
        raise Invalid(f"{found}, under the {LEAST_MACRO_F1:.0%} that it must reach. {advice}")
    if untrained and quality.macro_f1 < untrained.macro_f1:
        raise Invalid(f"{found}, under the untrained model's {untrained.macro_f1:.1%}. {advice}")
