"""Logistic regression by L-BFGS, and the figures that judge it."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup.moderation.classifiers.ngrams import Floats, Sparse

Truths = NDArray[np.bool_]

_MOST_STEPS = 150
_REMEMBERED = 10
_SETTLED = 1e-5  # the share by which a step must still lower the loss


class Quality(NamedTuple):
    macro_f1: float
    precision: float
    recall: float

    @classmethod
    def of(cls, flagged: Truths, truths: Truths) -> "Quality":
        hits, passes = int((flagged & truths).sum()), int((~flagged & ~truths).sum())
        wrong = len(truths) - hits - passes
        macro_f1 = sum(right / max(2 * right + wrong, 1) for right in (hits, passes))
        return cls(macro_f1, hits / max(int(flagged.sum()), 1), hits / max(int(truths.sum()), 1))


def chance(odds: Any) -> Any:
    """From log-odds."""
    return np.exp(-np.logaddexp(0, -odds))


def fit(rows: Floats | Sparse, truths: Truths, penalty: float) -> Floats:
    """A weight for each column, and then the bias, which `penalty` leaves alone."""
    signs = np.where(truths, 1, -1).astype(np.float32)

    def judge(weights: Floats) -> tuple[float, Floats]:
        margins = signs * odds_of(rows, weights)
        pulls = -signs * chance(-margins)
        loss = np.logaddexp(0, -margins).sum() + penalty / 2 * (weights[:-1] @ weights[:-1])
        return float(loss), np.append(pulls @ rows + penalty * weights[:-1], pulls.sum())

    weights: Floats = np.zeros(rows.shape[1] + 1, np.float32)
    loss, slope = judge(weights)
    past: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED)
    for _ in range(_MOST_STEPS):
        step = -_curved(slope, past)
        while (tried := judge(weights + step))[0] > loss:
            step /= 2
        gain, bend = loss - tried[0], tried[1] - slope
        weights, (loss, slope) = weights + step, tried
        if gain <= _SETTLED * loss:
            break
        if step @ bend > 0:
            past.append((step, bend))
    return weights


def odds_of(rows: Floats | Sparse, weights: Floats) -> Floats:
    odds: Floats = rows @ weights[:-1] + weights[-1]
    return odds


def best_cut(odds: Floats, truths: Truths) -> float:
    """Where macro-F1 is highest once smoothed, as its very peak is mostly luck."""
    cuts = np.linspace(odds.min(), odds.max(), 201)
    figures = np.array([Quality.of(odds >= cut, truths).macro_f1 for cut in cuts])
    smoothed = np.convolve(figures, np.hanning(15), "same")
    return float(np.median(cuts[smoothed >= smoothed.max() - 1e-9]))


def _curved(slope: Floats, past: deque[tuple[Floats, Floats]]) -> Floats:
    """The slope times the inverse Hessian that the past steps suggest."""
    if not past:
        return slope / max(float(np.linalg.norm(slope)), 1.0)
    shares = []
    for step, bend in reversed(past):
        shares.append(step @ slope / (step @ bend))
        slope = slope - shares[-1] * bend
    step, bend = past[-1]
    curved: Floats = slope * (step @ bend / (bend @ bend))
    for (step, bend), share in zip(past, reversed(shares), strict=True):
        curved = curved + step * (share - bend @ curved / (step @ bend))
    return curved
