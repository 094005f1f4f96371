"""One client's open stream: its subscriptions, and the messages that it has yet to take."""

import asyncio
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import msgspec

from chirrup.reads.live.channels import Channel
from chirrup.reads.oauth import Bearer
from chirrup.reads.timelines import Timeline

MOST_WAITING_BYTES = 2 * 2**20
_MESSAGE_BYTES = 200  # what one weighs without its payload


class Ending(Enum):
    LEFT = "The client left"
    REVOKED = "The access token is no longer valid"
    TOO_SLOW = "The client reads too slowly"
    INTERRUPTED = "Reconnect, and fetch what was missed"


@dataclass
class Message:
    """Streams that are due the same message share it, so that it is encoded once."""

    channel: Channel
    event: str
    payload: bytes | None = None

    @cached_property
    def text(self) -> str:
        """With its channel and event, as Mastodon's WebSocket clients expect it."""
        members = {"stream": [part for part in self.channel if part], "event": self.event}
        payload = {} if self.payload is None else {"payload": self.payload.decode()}
        return msgspec.json.encode(members | payload).decode()


@dataclass(eq=False, slots=True)
class Subscription:
    stream: "Stream"
    channel: Channel
    timeline: Timeline | None = None
    aims: int = 0  # how often its timeline has been looked up


class Stream:
    __slots__ = (
        "_arrival",
        "_waiting",
        "_weight",
        "account_id",
        "bearer",
        "ending",
        "subscriptions",
    )

    def __init__(self, bearer: Bearer) -> None:
        self.bearer = bearer
        self.account_id = bearer.account_id or 0
        self.subscriptions: dict[Channel, Subscription] = {}
        self.ending: Ending | None = None
        self._waiting: list[Message] = []  # an empty deque would weigh ten times as much
        self._weight = 0
        self._arrival: asyncio.Future[None] | None = None

    def put(self, message: Message) -> None:
        """Never waits. A client that falls too far behind is dropped."""
        if self._weight > MOST_WAITING_BYTES:
            self.end(Ending.TOO_SLOW)
        elif not self.ending:
            self._waiting.append(message)
            self._weight += _weigh(message)
            self._wake()

    async def take(self) -> Message | None:
        """None once the stream has ended."""
        while not self._waiting:
            if self.ending:
                return None
            self._arrival = asyncio.get_running_loop().create_future()
            await self._arrival
        message = self._waiting.pop(0)
        self._weight -= _weigh(message)
        return message

    def end(self, ending: Ending) -> None:
        """What was waiting is never sent."""
        if not self.ending:
            self.ending = ending
            self._waiting.clear()
            self._wake()

    def _wake(self) -> None:
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)


def _weigh(message: Message) -> int:
    return _MESSAGE_BYTES + len(message.payload or b"")
