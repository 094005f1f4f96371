"""Live updates as server-sent events. The WebSocket shares the first of these paths."""

from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.api.streaming.events import MEDIA_TYPE, answer_with_events
from chirrup.api.streaming.sockets import STREAMING_PATH
from chirrup.reads.live.channels import Channel, channel_named


class StreamOptions(Params, frozen=True):
    tag: str | None = None
    list: str | None = None
    only_media: bool = False


class NamedStream(StreamOptions, frozen=True, kw_only=True):
    stream: str


@route("GET", STREAMING_PATH, returns=str, media_type=MEDIA_TYPE)
async def stream_named(call: Call, params: NamedStream) -> None:
    """With an upgrade to WebSocket, `stream` is optional, and commands subscribe to more."""
    await answer_with_events(call, _channel(params.stream, params))


@route("GET", f"{STREAMING_PATH}/health", None, Access.IGNORED, str, "text/plain")
async def streaming_health(call: Call) -> bytes:
    call.response.content_type = "text/plain"
    return b"OK"


def _serve(name: str) -> None:
    path = f"{STREAMING_PATH}/{name.replace(':', '/')}"

    @route("GET", path, Channel(name).scope, returns=str, media_type=MEDIA_TYPE)
    async def stream(call: Call, params: StreamOptions) -> None:
        await answer_with_events(call, _channel(name, params))


def _channel(name: str, options: StreamOptions) -> Channel:
    if options.only_media and name.startswith("public") and not name.endswith(":media"):
        name += ":media"
    return channel_named(name, options.tag, options.list)


for _name in (
    *("user", "user:notification", "direct", "list", "hashtag", "hashtag:local"),
    *("public", "public:local", "public:remote"),
):
    _serve(_name)
