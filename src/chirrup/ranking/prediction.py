"""The chances that a reader likes, answers and boosts each post."""

from collections.abc import Callable

import numpy as np

from chirrup.ranking.features import FEATURES
from chirrup.ranking.rows import Floats, popularity

ACTIONS = ("like", "reply", "boost")

# From `Candidates.inputs` to a line of probabilities for each action.
Predictor = Callable[[Floats], Floats]

# Set by judgement, not fitted: in log-odds for each unit of an input.
_LEANINGS = {
    "age": -0.2,
    "quiet": -0.3,
    "likes": 0.2,
    "boosts": 0.2,
    "replies": 0.2,
    "velocity": 0.5,
    "interactions": 1.0,
    "mutual": 0.7,
    "peers": 0.7,
    "content": 1.0,
    "quality": 0.5,
}
_SLOPES = np.array([_LEANINGS.get(name, 0) for name in FEATURES], np.float32)
_ODDS_AGAINST = np.array([[50], [400], [200]], np.float32)
_WORTH = np.array([popularity(1, 0, 0), popularity(0, 0, 1), popularity(0, 1, 0)], np.float32)


def untrained(inputs: Floats) -> Floats:
    """What a server without a model goes by."""
    odds = np.exp(_SLOPES @ inputs)
    return odds / (odds + _ODDS_AGAINST)  # type: ignore[no-any-return]


def expected_engagement(chances: Floats) -> Floats:
    """From 0 to 1, against the likeliest post: chances alone are too small to move a score."""
    worth: Floats = _WORTH @ chances
    return worth / (worth.item(worth.argmax()) or 1)
