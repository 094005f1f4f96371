"""63-bit Snowflake ids: Unix milliseconds, then 10 bits of worker and 6 of sequence."""

from chirrup.model import clock

MAX_ID = 2**63 - 1
WORKERS = 1024
IMPORT_WORKER = WORKERS - 1  # never leased, so a backdated id cannot meet a live one

_TIME_SHIFT = 16
_WORKER_SHIFT = 6
_LAST_SEQUENCE = 63


def first_id_at(moment: int) -> int:
    return moment << _TIME_SHIFT


def time_of(id: int) -> int:
    return id >> _TIME_SHIFT


def is_imported(id: int) -> bool:
    return id >> _WORKER_SHIFT & IMPORT_WORKER == IMPORT_WORKER


def parse_id(text: str) -> int | None:
    """The id that `text` spells, or None if no record could have it."""
    if text.isascii() and text.isdigit() and len(text) <= 19 and (id := int(text)) <= MAX_ID:
        return id
    return None


class Snowflakes:
    """Rising ids for one worker, whatever the clock does."""

    def __init__(self, worker: int) -> None:
        self._worker_bits = worker << _WORKER_SHIFT
        self.last = 0

    def next(self) -> int:
        return self.next_at(clock.now())

    def next_at(self, moment: int) -> int:
        id = moment << _TIME_SHIFT | self._worker_bits
        if id <= self.last:
            if self.last & _LAST_SEQUENCE == _LAST_SEQUENCE:
                id = first_id_at(time_of(self.last) + 1) | self._worker_bits
            else:
                id = self.last + 1
        self.last = id
        return id

    def advance_past(self, id: int) -> None:
        """Make every later id larger than `id`, which any worker may have made."""
        own_first = first_id_at(time_of(id)) | self._worker_bits
        is_own = own_first <= id <= own_first | _LAST_SEQUENCE
        self.last = max(self.last, id if is_own else own_first | _LAST_SEQUENCE)
