"""The recent use of one kind of subject: a sketch, its heavy hitters, and the crowd's size."""

from collections.abc import Sequence, Set

import numpy as np
from msgspec import Struct

from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.trends import LONGEST_WINDOW, Subject
from chirrup.trends.sketch import SLOTS, Sketch, accounts_from, is_packed_sketch, keys_of, slots_of

HEAVY_HITTERS = 256
_REFUTED_WEIGHT = 0.5  # below any subject that is in use
_ID_SECOND = first_id_at(clock.SECOND)
_MARK = np.dtype([("second", "<u4"), ("slot", "<u2"), ("crowd_slot", "<u2")])
_EVERYONE = keys_of([1])

Use = tuple[Subject, int, int]  # a subject, an account, and an id that tells when


class Part(Struct, array_like=True, tag=True, gc=False):
    """What one batch of uses adds to a tally. It names no account."""

    subjects: list[Subject]
    marks: bytes

    def __post_init__(self) -> None:
        if len(self.marks) != len(self.subjects) * _MARK.itemsize:
            raise ValueError("Each subject needs one mark")

    @classmethod
    def of(cls, uses: Sequence[Use]) -> "Part":
        subjects = [use[0] for use in uses]
        accounts = np.array([use[1] for use in uses], np.uint64)
        marks = np.empty(len(uses), _MARK)
        marks["second"] = np.array([use[2] for use in uses], np.int64) // _ID_SECOND
        marks["slot"] = slots_of(keys_of(subjects), accounts)
        marks["crowd_slot"] = slots_of(_EVERYONE, accounts)
        return cls(subjects, marks.tobytes())


class Whole(Struct, array_like=True, tag=True, gc=False):
    """A tally, as it is stored."""

    subjects: list[Subject]
    cells: bytes
    crowd: bytes

    def __post_init__(self) -> None:
        if len(self.crowd) != 4 * SLOTS or not is_packed_sketch(self.cells):
            raise ValueError("The sketch has another shape")


class Tally:
    """Pieces can be merged into it in any order, and more than once.

    Its memory is fixed, but for the names merged since `heavy_hitters`. Only the sketch can say
    which of those matter: by their uses, one account could crowd out all the others.
    """

    def __init__(self) -> None:
        self._sketch = Sketch()
        self._crowd = np.zeros(SLOTS, np.uint32)
        self._heavy: list[Subject] = []
        self._nominated: dict[Subject, None] = {}

    def merge(self, pieces: Sequence[Part | Whole]) -> None:
        if parts := [piece for piece in pieces if isinstance(piece, Part)]:
            subjects = [subject for part in parts for subject in part.subjects]
            marks = np.frombuffer(b"".join([part.marks for part in parts]), _MARK)
            seconds = marks["second"].copy()
            self._sketch.add(keys_of(subjects), marks["slot"], seconds)
            np.maximum.at(self._crowd, marks["crowd_slot"], seconds)
            self._nominated |= dict.fromkeys(subjects)
        for whole in (piece for piece in pieces if isinstance(piece, Whole)):
            self._sketch.merge(whole.cells)
            np.maximum(self._crowd, np.frombuffer(whole.crowd, "<u4"), out=self._crowd)
            self._heavy = list(dict.fromkeys(self._heavy + whole.subjects))

    def whole(self, now: int) -> Whole:
        cells = self._sketch.packed((now - LONGEST_WINDOW) // clock.SECOND)
        return Whole(self._candidates(), cells, self._crowd.astype("<u4").tobytes())

    def crowd(self, since: int) -> float:
        """About how many accounts used any subject."""
        return float(accounts_from(int(np.count_nonzero(self._crowd >= since // clock.SECOND))))

    def heavy_hitters(
        self, since: int, refuted: Set[Subject] = frozenset()
    ) -> dict[Subject, float]:
        """The most used first, with their estimated accounts. The rest are forgotten by name
        only: one that is used again comes back with its whole count.

        The uses of the `refuted` no longer count, so they give way unless they were used again."""
        subjects, spent = self._candidates(), {s for s in refuted if s not in self._nominated}
        self._nominated.clear()
        counts = self._sketch.count(keys_of(subjects), since // clock.SECOND)
        weights = np.where([each in spent for each in subjects], _REFUTED_WEIGHT, counts)
        order = np.argsort(-weights, kind="stable")[:HEAVY_HITTERS].tolist()
        # One with no use in this window keeps a free place, as the window may widen.
        self._heavy = [subjects[at] for at in order]
        return {subjects[at]: float(counts[at]) for at in order if counts[at] > 0}

    def lacking(self, uses: Sequence[Use]) -> list[Use]:
        """Those that were never merged in."""
        part = Part.of(uses)
        marks = np.frombuffer(part.marks, _MARK)
        seen = self._sketch.last_seen(keys_of(part.subjects), marks["slot"])
        return [uses[at] for at in np.flatnonzero(seen < marks["second"]).tolist()]

    def _candidates(self) -> list[Subject]:
        """Among equals, the latest are kept."""
        return list(dict.fromkeys([*reversed(self._nominated), *self._heavy]))
