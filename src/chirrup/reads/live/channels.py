"""What a stream can subscribe to. A channel shows the same timeline as its REST route."""

from typing import NamedTuple

from chirrup.core import Core
from chirrup.model.errors import Malformed, NotFound
from chirrup.model.ids import parse_id
from chirrup.model.viewer import Viewer
from chirrup.reads import timelines
from chirrup.reads.timelines import Timeline

USER = "user"
NOTIFICATIONS = "user:notification"
DIRECT = "direct"

_LOCAL = ("public", "public:media", "public:local", "public:local:media")
_REMOTE = ("public:remote", "public:remote:media")  # there is no federation, so they stay silent
_TAGGED = ("hashtag", "hashtag:local")
_LONGEST_ARGUMENT = 200


class Channel(NamedTuple):
    name: str
    argument: str | None = None  # a tag or a list's id, as the client spelled it

    @property
    def scope(self) -> str:
        return "read:notifications" if self.name == NOTIFICATIONS else "read:statuses"


def channel_named(name: str, tag: str | None = None, list_id: str | None = None) -> Channel:
    if name in (USER, NOTIFICATIONS, DIRECT, *_LOCAL, *_REMOTE):
        return Channel(name)
    if name != "list" and name not in _TAGGED:
        raise Malformed("Unknown stream type")
    parameter, argument = ("list", list_id) if name == "list" else ("tag", tag)
    if not argument or len(argument) > _LONGEST_ARGUMENT:
        raise Malformed(f"This stream needs a {parameter} of 1 to {_LONGEST_ARGUMENT} characters")
    return Channel(name, argument)


async def timeline_of(core: Core, viewer: Viewer, channel: Channel) -> Timeline | None:
    name, argument = channel.name, channel.argument or ""
    if name == USER:
        return timelines.home(viewer)
    if name in _LOCAL:
        return timelines.public(only_media=name.endswith(":media"))
    if name in _TAGGED:
        return timelines.tagged([argument])
    if name == "list":
        if (list_id := parse_id(argument)) is None:
            raise NotFound
        return await timelines.of_list(core, viewer, list_id)
    return None
