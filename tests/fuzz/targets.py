"""A target gives some bytes to a parser, and asserts what must hold of the result."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from chirrup.model.errors import Refusal

# Pieces of input are written with ¦ between them.
AWKWARD = (
    " ¦\n¦\r¦\t¦\0¦\"¦'¦\\¦<¦>¦&¦%¦.¦,¦-¦_¦/¦:¦(¦[¦{¦*¦a¦0¦9¦²¦٣¦é¦İ¦ß¦ﷺ¦語"
    "¦\u200d¦\ufeff¦🇩¦👩\u200d¦"
    "\u0301\u0316¦\u0301\uff9e¦\u0301\u0316\u200d¦\u0301\u0316\ufe0f¦\u0f73¦" + "9" * 20
)


class Target(NamedTuple):
    check: Callable
    seeds: list[bytes]
    pieces: list[bytes]
    takes_text: bool

    def run(self, data):
        with suppress(Refusal):
            self.check(data.decode(errors="ignore") if self.takes_text else data)


TARGETS: dict[str, Target] = {}


def target(*seeds, pieces=""):
    """The function gets text or bytes, as its seeds are. It may raise nothing but a refusal."""

    def register(check):
        takes_text = isinstance(seeds[0], str)
        TARGETS[check.__name__] = Target(
            check,
            [seed.encode() if takes_text else seed for seed in seeds],
            [p.encode(errors="surrogateescape") for p in f"{pieces}¦{AWKWARD}".split("¦") if p],
            takes_text,
        )
        return check

    return register


def spliced(seed, edits):
    """Each edit is a place, how many bytes to take out there, and what to put in."""
    for place, cut, piece in edits:
        place %= len(seed) + 1
        seed = seed[:place] + piece + seed[place + cut :]
    return seed
