"""The open streams of one process, and the events on their way to them."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Hashable, Iterable, Sequence
from contextlib import asynccontextmanager
from time import monotonic

from chirrup.core import Core
from chirrup.model.accounts import Standing
from chirrup.model.errors import Forbidden, Invalid, NotFound, Unauthorized, Unavailable
from chirrup.model.events.accounts import (
    AccountDeleted,
    FiltersChanged,
    Related,
    SourcesChanged,
    StandingChanged,
    TokenRevoked,
    Unrelated,
)
from chirrup.model.events.base import CacheKey, Event, Reset
from chirrup.model.events.moderation import Reinstated, Withheld
from chirrup.model.events.notifications import Notified, RequestsAccepted
from chirrup.model.events.posts import Deleted, Edited, Posted, QuoteRevoked
from chirrup.model.posts import Visibility
from chirrup.model.relations import Tie
from chirrup.reads.live import delivery
from chirrup.reads.live.channels import USER, Channel, timeline_of
from chirrup.reads.live.directory import Directory
from chirrup.reads.live.stream import Ending, Message, Stream, Subscription
from chirrup.reads.oauth import BEARERS, Bearer, check_standing
from chirrup.reads.posts import POSTS
from chirrup.reads.viewers import VIEWERS
from chirrup.timelines.streams import PUBLIC_KEYS

MOST_STREAMS = 256  # of one account, in one process
MOST_SUBSCRIPTIONS = 100  # of one stream
_MOST_EVENTS_WAITING = 100_000
# Requests get their turn after this long. One event a turn would fall behind a busy server.
_SLICE_SECONDS = 0.01
_REMEMBERED = 10_000  # deliveries, at least, against events that come twice

log = logging.getLogger(__name__)


class Hub:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._directory = Directory()
        self._events: deque[Event] = deque()
        self._pump: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._is_listening = False
        self._is_closed = False
        self._recent: set[Hashable] = set()
        self._older: set[Hashable] = set()

    @asynccontextmanager
    async def opened(self, bearer: Bearer) -> AsyncIterator[Stream]:
        async with self._starting:
            if not self._is_listening:
                await self._core.live.listen(self._hear)
                self._is_listening = True
        stream = Stream(bearer)
        if self._is_closed:
            raise Unavailable("The server is stopping")
        if len(self._directory.by_account.get(stream.account_id, ())) >= MOST_STREAMS:
            raise Invalid(f"An account can have at most {MOST_STREAMS} open streams")
        self._directory.add(stream)
        try:
            # A revocation or suspension may have been heard just before the stream could be found.
            if not await self._core.load_one(BEARERS, bearer.digest):
                raise Unauthorized("The access token is invalid")
            if viewer := await self._core.load_one(VIEWERS, stream.account_id):
                check_standing(viewer.standing)
            yield stream
        finally:
            stream.end(Ending.LEFT)
            for channel in list(stream.subscriptions):
                self.unsubscribe(stream, channel)
            self._directory.remove(stream)

    async def subscribe(self, stream: Stream, channel: Channel) -> None:
        if channel.scope not in stream.bearer.scopes:
            raise Forbidden("This action is outside the authorized scopes")
        if channel in stream.subscriptions:
            return
        if len(stream.subscriptions) >= MOST_SUBSCRIPTIONS:
            raise Invalid(f"A stream can have at most {MOST_SUBSCRIPTIONS} subscriptions")
        subscription = stream.subscriptions[channel] = Subscription(stream, channel)
        try:
            await self._core.freshness.before_read()
            await self._aim(subscription)
        except Exception:
            self.unsubscribe(stream, channel)
            raise

    def unsubscribe(self, stream: Stream, channel: Channel) -> None:
        if subscription := stream.subscriptions.pop(channel, None):
            self._directory.point(subscription, None)

    def close(self) -> None:
        self._is_closed = True
        self._interrupt()
        if self._pump:
            self._pump.cancel()

    async def idle(self) -> None:
        """Returns once every event heard so far has been turned into messages."""
        while self._pump:
            await asyncio.wait([self._pump])

    async def _aim(self, subscription: Subscription) -> None:
        """Gives it its timeline as that is now. Of two calls at once, the later one counts."""
        stream, channel = subscription.stream, subscription.channel
        turn = subscription.aims = subscription.aims + 1
        if not (viewer := await self._core.load_one(VIEWERS, stream.account_id)):
            raise NotFound
        timeline = await timeline_of(self._core, viewer, channel)
        if subscription.aims == turn and stream.subscriptions.get(channel) is subscription:
            self._directory.point(subscription, timeline)

    def _hear(self, events: Sequence[Event]) -> None:
        if not self._directory.by_account or self._is_closed:
            return
        self._events += events
        if len(self._events) > _MOST_EVENTS_WAITING:
            self._interrupt()
        elif self._pump is None:
            self._pump = asyncio.create_task(self._handle_all())
            self._pump.add_done_callback(self._after_pump)

    def _after_pump(self, pump: asyncio.Task[None]) -> None:
        self._pump = None
        if self._events:
            self._hear(())

    async def _handle_all(self) -> None:
        began = monotonic()
        while self._events:
            if monotonic() - began > _SLICE_SECONDS:
                await asyncio.sleep(0)
                began = monotonic()
                continue
            try:
                await self._handle(self._events.popleft())
            except Exception:
                log.exception("A live update was lost, so open streams are told to reconnect")
                self._interrupt()

    async def _handle(self, event: Event) -> None:
        core, directory = self._core, self._directory
        match event:
            case Posted():
                if self._has_audience(event) and self._is_first(event.post_id):
                    await self._send_new(event.post_id)
            case Edited() | QuoteRevoked():
                post = await core.load_one(POSTS, event.post_id)
                if post and self._is_first((post.id, post.edited_at, post.quote_revoked)):
                    await delivery.send_post(core, directory, post, is_edit=True)
            case Deleted() if self._is_first(-event.post_id):
                await delivery.send_deletion(core, directory, event)
            case Withheld() if self._is_first(event.id):
                await delivery.send_withholding(core, directory, event.was)
            case Reinstated() if self._is_first(event.id):
                await self._send_new(event.post_id)
                if post := await core.load_one(POSTS, event.post_id):
                    await delivery.send_post(core, directory, post, is_edit=True)
            case Notified():
                fresh = defaultdict(set)
                for account_id, id in zip(event.account_ids, event.ids, strict=True):
                    if account_id in directory.by_account and self._is_first((account_id, id)):
                        fresh[account_id].add(id)
                await delivery.send_notifications(core, directory, fresh)
            case Related(kind=Tie.FOLLOW) | Unrelated(kind=Tie.FOLLOW) | SourcesChanged():
                for subscription in directory.of_accounts((event.account_id,), USER, "list"):
                    try:
                        await self._aim(subscription)
                    except NotFound:  # a deleted list just falls silent
                        self.unsubscribe(subscription.stream, subscription.channel)
            case FiltersChanged():
                _signal(directory.of_accounts((event.account_id,), USER), "filters_changed")
            case RequestsAccepted():
                hearing = delivery.hearing_notifications(directory, (event.account_id,))
                _signal(hearing, "notifications_merged", b"1")
            case TokenRevoked():
                own = (each for each in directory.streams() if each.bearer.digest == event.digest)
                _end(own, Ending.REVOKED)
            case AccountDeleted() | StandingChanged(standing=Standing.SUSPENDED):
                _end(directory.by_account.get(event.account_id, ()), Ending.REVOKED)
            case Reset():
                self._interrupt()

    def _has_audience(self, event: Posted) -> bool:
        """Without loading the post."""
        sources: list[CacheKey] = [event.account_id, *event.tags]
        sources += PUBLIC_KEYS if event.listed else ()
        return event.visibility == Visibility.DIRECT or self._directory.has_any(sources)

    async def _send_new(self, post_id: int) -> None:
        if post := await self._core.load_one(POSTS, post_id):
            await delivery.send_post(self._core, self._directory, post, is_edit=False)
            if post.visibility == Visibility.DIRECT:
                await delivery.send_conversation(self._core, self._directory, post)

    def _is_first(self, key: Hashable) -> bool:
        if key in self._recent or key in self._older:
            return False
        if len(self._recent) >= _REMEMBERED:
            self._older, self._recent = self._recent, set()
        self._recent.add(key)
        return True

    def _interrupt(self) -> None:
        """A client that reconnects fetches what it missed. One left with a gap would not."""
        self._events.clear()
        _end(self._directory.streams(), Ending.INTERRUPTED)


def _signal(subscriptions: list[Subscription], event: str, payload: bytes | None = None) -> None:
    for subscription in subscriptions:
        subscription.stream.put(Message(subscription.channel, event, payload))


def _end(streams: Iterable[Stream], ending: Ending) -> None:
    for stream in streams:
        stream.end(ending)


def _open_hub(core: Core) -> Hub:
    hub = Hub(core)
    core.closing.callback(hub.close)
    return hub


def hub_of(core: Core) -> Hub:
    return core.own(_open_hub, core)
