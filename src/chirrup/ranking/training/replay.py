"""Goes through a history in order, and stops at engagements to see what ranking knew then.

An engagement is applied only after its stop, and nothing later has been read, so no feature can
look into the future.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import merge
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup.model.ids import time_of
from chirrup.model.ranking import Weights
from chirrup.ranking import rows as columns
from chirrup.ranking.features import Candidates
from chirrup.ranking.prediction import ACTIONS
from chirrup.ranking.rows import POSTS_PER_AUTHOR, ROW, Facts, Rows
from chirrup.ranking.taste import MOST_INTERACTIONS, Interaction, Taste, peer_posts, remembered

LIKE, REPLY, BOOST = range(len(ACTIONS))
CANDIDATES = 200


class Engagement(NamedTuple):
    id: int
    account_id: int
    post_id: int
    action: int
    is_counted: bool = True  # a followers-only reply is not
    is_open: bool = True  # whether others may know who it was


class History(NamedTuple):
    posts: Sequence[Facts]  # by rising id, as they were when written
    engagements: Sequence[Engagement]  # by rising id, each with one of those posts
    # For each reader, whom they follow. Without it, everyone reads everyone.
    following: Mapping[int, Collection[int]] | None = None
    # For each reader, the id from which each mutual follow has stood.
    mutual_since: Mapping[int, Mapping[int, int]] = {}


class Visit(NamedTuple):
    """The newest posts that a reader had yet to engage with, when they engaged with one."""

    engagement: Engagement
    posts: Candidates  # oldest first
    chosen: int  # its place among them


def visits(history: History, stops: Collection[int]) -> Iterator[Visit]:
    """`stops` are places among the engagements. One with too old a post yields nothing."""
    past = _Past(history)
    for place, engagement in enumerate(history.engagements[: max(stops, default=-1) + 1]):
        past.advance_to(engagement.id)
        if place in stops and (visit := past.visit(engagement)):
            yield visit
        past.apply(engagement)


class _Past:
    def __init__(self, history: History) -> None:
        self._history = history
        self._posts: list[Facts] = []
        self._places: dict[int, int] = {}
        self._by_author: dict[int, list[int]] = defaultdict(list)
        self._interactions: dict[int, list[Interaction]] = defaultdict(list)
        self._values: dict[int, tuple[object, ...]] = {}  # by place, until the post changes
        self._author_values: dict[int, tuple[object, ...]] = {}

    def advance_to(self, id: int) -> None:
        due, posts = self._history.posts, self._posts
        while len(posts) < len(due) and (post := due[len(posts)]).id < id:
            self._places[post.id] = len(posts)
            self._by_author[post.author].append(len(posts))
            self._author_values.pop(post.author, None)
            posts.append(Facts(post.id, post.author, post.subject, post.answers, post.content))

    def apply(self, engagement: Engagement) -> None:
        id, account_id, post_id, action, is_counted, is_open = engagement
        if (place := self._places.get(post_id)) is None:
            return
        post = self._posts[place]
        if is_counted:
            post.likes += action == LIKE
            post.replies += action == REPLY
            post.boosts += action == BOOST
        if is_open:
            post.latest.append((id, account_id))
        self._values.pop(place, None)
        self._author_values.pop(post.author, None)
        if account_id != post.author:
            self._interactions[account_id].append(
                Interaction(id, post_id, post.author, post.content)
            )

    def visit(self, engagement: Engagement) -> Visit | None:
        reader, now = engagement.account_id, time_of(engagement.id)
        places = list(islice(self._unread(reader), CANDIDATES))[::-1]
        subjects = [self._posts[place].subject for place in places]
        if len(places) < 2 or engagement.post_id not in subjects:
            return None
        posts = Candidates(self.rows(places), self.taste(reader, engagement.id), now)
        return Visit(engagement, posts, subjects.index(engagement.post_id))

    def rows(self, places: Sequence[int]) -> Rows:
        rows = []
        for place in places:
            post = self._posts[place]
            values = self._values_of(place)
            if post.subject != post.id and post.subject in self._places:
                entry = len(values) - len(columns.SUBJECT_FIELDS)
                values = values[:entry] + self._values_of(self._places[post.subject])[entry:]
            rows.append((*values, *self._author_values_of(post.author), 0))
        return np.array(rows, ROW)

    def taste(self, reader: int, id: int) -> Taste:
        interactions = remembered(
            self._interactions[reader][: -MOST_INTERACTIONS - 1 : -1], time_of(id)
        )
        shared = [self._values_of(self._places[id])[-1] for id in peer_posts(interactions)]
        engagers: NDArray[np.uint16] = np.array(shared, np.uint16)
        since = self._history.mutual_since.get(reader, {})
        mutuals = {other for other, began in since.items() if began < id}
        return Taste(reader, interactions, engagers, mutuals, {}, Weights())

    def _unread(self, reader: int) -> Iterator[int]:
        """Newest first, each subject once, and without the replies that home leaves out."""
        seen = {each.post_id for each in self._interactions[reader]}
        places: Iterator[int] = reversed(range(len(self._posts)))
        if (following := self._history.following) is not None:
            followed = following.get(reader, ())
            known = {0, reader, *followed}
            places = merge(
                *(reversed(self._by_author.get(id, [])) for id in followed), reverse=True
            )
            places = (place for place in places if self._posts[place].answers in known)
        for place in places:
            post = self._posts[place]
            if post.author != reader and post.subject not in seen:
                seen.add(post.subject)
                yield place

    def _values_of(self, place: int) -> tuple[object, ...]:
        if place not in self._values:
            self._values[place] = columns.post_values(self._posts[place])
        return self._values[place]

    def _author_values_of(self, author: int) -> tuple[object, ...]:
        if author not in self._author_values:
            places = self._by_author[author][: -POSTS_PER_AUTHOR - 1 : -1]
            self._author_values[author] = columns.author_values([self._posts[n] for n in places])
        return self._author_values[author]
