"""Finds the open streams that an event can concern, without looking at any other."""

from collections.abc import Iterable, Iterator

from chirrup.model.events.base import CacheKey
from chirrup.model.feed_rules import is_listed
from chirrup.model.posts import PostView, Visibility
from chirrup.reads.live.stream import Stream, Subscription
from chirrup.reads.timelines import Timeline
from chirrup.timelines.streams import PUBLIC_KEYS


class Directory:
    def __init__(self) -> None:
        self.by_account: dict[int, list[Stream]] = {}
        # By author's id, tag, or the public stream's key. Lists, not sets: there is an entry for
        # each follow of each connected reader, and one in a set weighs five times as much.
        self._by_source: dict[CacheKey, list[Subscription]] = {}

    def add(self, stream: Stream) -> None:
        self.by_account.setdefault(stream.account_id, []).append(stream)

    def remove(self, stream: Stream) -> None:
        own = self.by_account[stream.account_id]
        own.remove(stream)
        if not own:
            del self.by_account[stream.account_id]

    def streams(self) -> Iterator[Stream]:
        return (stream for own in self.by_account.values() for stream in own)

    def point(self, subscription: Subscription, timeline: Timeline | None) -> None:
        """Files it under the sources of this timeline, and no others."""
        before, after = _sources(subscription.timeline), _sources(timeline)
        subscription.timeline = timeline
        for source in before - after:
            readers = self._by_source[source]
            readers.remove(subscription)
            if not readers:
                del self._by_source[source]
        for source in after - before:
            self._by_source.setdefault(source, []).append(subscription)

    def has_any(self, sources: Iterable[CacheKey]) -> bool:
        return not self._by_source.keys().isdisjoint(sources)

    def reading(self, sources: Iterable[CacheKey]) -> set[Subscription]:
        return set().union(*(self._by_source.get(source, ()) for source in sources))

    def of_accounts(self, account_ids: Iterable[int], *names: str) -> list[Subscription]:
        """Their subscriptions to channels with these names."""
        return [
            subscription
            for id in account_ids
            for stream in self.by_account.get(id, ())
            for channel, subscription in stream.subscriptions.items()
            if channel.name in names
        ]


def sources_of(post: PostView) -> list[CacheKey]:
    tags = post.tags if post.visibility == Visibility.PUBLIC else ()
    return [post.account_id, *tags, *(PUBLIC_KEYS if is_listed(post) else ())]


def _sources(timeline: Timeline | None) -> set[CacheKey]:
    if timeline is None:
        return set()
    feed = timeline.feed
    authors = feed.authors.ids.tolist() if feed.authors else ()
    return {*authors, *(key for _, keys in feed.streams for key in keys)}
