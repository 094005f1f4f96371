"""Scores a text: a cheap screener clears what is plainly harmless, and a network reads the rest."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import regex

from chirrup.model.normal_forms import compatible
from chirrup.moderation.classifiers.identities import about_anyone
from chirrup.moderation.classifiers.ngrams import Floats, weighted
from chirrup.moderation.classifiers.regression import chance, odds_of

# A long text is scored by its worst piece, so that harmless words around an insult do not hide it.
PIECE = 500
MOST_PIECES = 40

_FILE = "screener.npz"
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_MENTIONS = re.compile(r"(?<![\w/])@\w+(?:\s+@\w+)*")
_LINK = re.compile(r"https?://\S+")


class Reader(Protocol):
    def read(self, text: str) -> tuple[float, Floats]: ...


class Screener(NamedTuple):
    """All that training learns. Scores are log-odds."""

    rarity: Floats
    weights: Floats  # of the n-grams
    head: Floats  # weights for the network's inner state; empty without a network
    blend: Floats  # of the n-grams' score, the network's and the head's
    clear_below: float  # the n-grams' score under which the network is not asked
    shift: float  # brings the best cut to the usual threshold

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, **self._asdict())

    @classmethod
    def load(cls, folder: Path) -> "Screener":
        with np.load(folder / _FILE) as saved:
            return cls(*(saved[name][()] for name in cls._fields))

    def screen(self, piece: str) -> float:
        buckets, values = weighted(piece, self.rarity)
        return float(self.weights[buckets] @ values + self.weights[-1])


class Cascade(NamedTuple):
    screener: Screener | None
    network: Reader | None

    def score(self, text: str) -> float:
        return max((float(chance(self._odds(piece))) for piece in pieces(text)), default=0)

    def _odds(self, piece: str) -> float:
        screener, network = self
        if screener is None:
            assert network
            return _untrained_odds(network, without_links(piece))
        odds = screener.screen(piece)
        if network is None:
            return odds + screener.shift
        if odds < screener.clear_below:
            return -np.inf
        own, state = network.read(without_links(piece))
        opinions = np.array([odds, own, odds_of(state, screener.head)])
        return float(odds_of(opinions, screener.blend) + screener.shift)


def _untrained_odds(network: Reader, text: str) -> float:
    """What naming a group adds counts half: "I am gay" passes, and abuse of that group does not."""
    odds = network.read(text)[0]
    if (neutral := about_anyone(text)) == text:
        return odds
    return min(odds, (odds + network.read(neutral)[0]) / 2)


def pieces(text: str) -> list[str]:
    """Who is mentioned says nothing of what is said, and costs the network a fifth of its time."""
    text = _INVISIBLE.sub("", compatible(text))
    text = " ".join(_MENTIONS.sub("@user", text).split())[: PIECE * MOST_PIECES]
    return [text] if 0 < len(text) <= PIECE else textwrap.wrap(text, PIECE)


def without_links(piece: str) -> str:
    return _LINK.sub("", piece)
