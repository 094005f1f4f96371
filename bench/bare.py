"""The unit of cost: a plain ASGI app that answers with a fixed 27 KB, about one home page."""

_START = {
    "type": "http.response.start",
    "status": 200,
    "headers": [(b"content-type", b"application/json")],
}
_BODY = {"type": "http.response.body", "body": b'"' + b"x" * 26_998 + b'"'}


async def app(scope, receive, send):
    await send(_START)
    await send(_BODY)
