"""Which of an X archive's posts were not for everyone.

X does not say so of each post, so any sign that a stretch of time was private counts for all of it.
"""

from array import array
from collections.abc import Sequence

from chirrup.archives.records import Stretch
from chirrup.archives.twitter_shapes import Protection, Tweet
from chirrup.model import clock
from chirrup.model.dates import parse_date
from chirrup.model.errors import Invalid
from chirrup.model.posts import Visibility
from chirrup.model.transfers import Choices

_END = 2**62
_CIRCLE_DAYS = Stretch(parse_date("2022-05-01"), parse_date("2023-11-15"), Visibility.DIRECT)
# Nobody can retweet a protected account. A public one rarely has so many posts liked in a row
# with none retweeted.
_LIKED_IN_A_ROW = 100
_NONE = (None, 0, "0")


class Privacy:
    def __init__(
        self, choices: Choices, changes: Sequence[Protection | None], *, has_circle: bool
    ) -> None:
        """`changes` are of the last six months only. None is one that cannot be read."""
        self._choices, self._changes = choices, changes
        self._hides_circle = has_circle if choices.used_circle is None else choices.used_circle
        self._has_circle_days = False
        self._last_retweeted = 0
        self._liked = array("q")

    def see(self, tweet: Tweet, moment: int) -> None:
        self._has_circle_days |= _CIRCLE_DAYS.start <= moment < _CIRCLE_DAYS.end
        if tweet.retweet_count not in _NONE:
            self._last_retweeted = max(self._last_retweeted, moment)
        elif tweet.favorite_count not in _NONE and tweet.retweet_count is not None:
            self._liked.append(moment)

    def stretches(self) -> list[tuple[Stretch, str]]:
        """Once every post is seen. Each comes with its reason, for the owner."""
        found = self._protected()
        if self._hides_circle and self._has_circle_days:
            reason = (
                "Posts from May 2022 to November 2023 are yours alone: you had a Twitter Circle, "
                "and the archive does not say which were for it."
            )
            found.append((_CIRCLE_DAYS, reason))
        return found

    def _protected(self) -> list[tuple[Stretch, str]]:
        opened_at = self._opened_at()
        if opened_at is None or self._choices.protected:
            reason = "Your X account was protected, so none of its posts is public."
            return [(Stretch(0, _END, Visibility.PRIVATE), reason)]
        if self._choices.protected is False:
            return []
        if opened_at:
            reason = (
                f"Your X account was protected at times until {clock.iso_date(opened_at)}, "
                "so no earlier post is public."
            )
            return [(Stretch(0, opened_at + 1, Visibility.PRIVATE), reason)]
        since = self._last_retweeted
        if sum(moment > since for moment in self._liked) < _LIKED_IN_A_ROW:
            return []
        which = f"posts after {clock.iso_date(since)}" if since else "posts"
        reason = (
            f"Your {which} were liked and never retweeted, as a protected account's are, "
            "so none of them is public."
        )
        return [(Stretch(since + 1, _END, Visibility.PRIVATE), reason)]

    def _opened_at(self) -> int | None:
        """When protection last ended: 0 if none is listed, and None unless it surely has."""
        changes = []
        for each in self._changes:
            if each is None:
                return None
            try:
                changes.append((parse_date(each.protected_at), each.action.lower() != "unprotect"))
            except Invalid:
                return None
        moment, is_protected = max(changes, default=(0, False))
        return None if is_protected else moment
