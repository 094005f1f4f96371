"""Polls, and their limits."""

from itertools import zip_longest

import msgspec

from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.lengths import check_length
from chirrup.model.text import count_characters

MAX_OPTIONS = 4
MAX_OPTION_LENGTH = 50
MIN_SECONDS = 5 * 60
MAX_SECONDS = 2_629_746  # a month


class Poll(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    options: tuple[str, ...]
    expires_at: int
    multiple: bool = False
    hide_totals: bool = False
    earlier_votes: tuple[int, ...] = ()  # of an imported poll: voters, then each option's votes

    def has_ended(self) -> bool:
        return clock.now() >= self.expires_at


class PollDraft(msgspec.Struct, frozen=True):
    options: tuple[str, ...]
    seconds: int | None
    multiple: bool = False
    hide_totals: bool = False

    def opened(self, keeping_end_of: Poll | None = None) -> Poll:
        """An edit that leaves the question alone need not give a duration, and reopens nothing."""
        options = tuple(filter(None, map(str.strip, self.options)))
        if not 2 <= len(options) <= MAX_OPTIONS:
            raise Invalid(f"A poll needs 2 to {MAX_OPTIONS} options")
        if len(set(options)) < len(options):
            raise Invalid("A poll's options must differ from each other")
        for option in options:
            check_length("A poll option", option, count_characters(option), MAX_OPTION_LENGTH)
        earlier = keeping_end_of
        is_same = earlier and (earlier.options, earlier.multiple) == (options, self.multiple)
        if earlier and (self.seconds is None or (is_same and earlier.has_ended())):
            expires_at = earlier.expires_at
        elif self.seconds is not None and MIN_SECONDS <= self.seconds <= MAX_SECONDS:
            expires_at = clock.now() + self.seconds * clock.SECOND
        else:
            raise Invalid(f"A poll must last from {MIN_SECONDS} to {MAX_SECONDS} seconds")
        votes = earlier.earlier_votes if earlier and is_same else ()
        return Poll(options, expires_at, self.multiple, self.hide_totals, votes)


def all_votes(poll: Poll, counted: tuple[int, ...]) -> list[int]:
    """Voters, then the votes for each option: those cast here, and those that were imported."""
    return [sum(both) for both in zip_longest(counted, poll.earlier_votes, fillvalue=0)]


def options_in(choices: int) -> list[int]:
    """A vote is stored with one bit for each option chosen."""
    return [option for option in range(choices.bit_length()) if choices >> option & 1]
