"""Direct conversations, and the timeline of direct posts."""

from chirrup.actions.conversations import delete_conversation, mark_conversation
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages, posts_page
from chirrup.api.routing import route
from chirrup.model.entities.notifications import Conversation
from chirrup.model.entities.statuses import Status
from chirrup.reads import conversations

_WRITE = "write:conversations"


@route("GET", "/api/v1/conversations", "read:statuses", returns=list[Conversation])
async def list_conversations(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    page = await conversations.read_conversations(scene, params.span())
    link_pages(call, page)
    return b"[%b]" % b",".join(await conversations.each_conversation_json(scene, page.items))


@route("POST", "/api/v1/conversations/{id}/read", _WRITE, returns=Conversation)
async def read_conversation(call: Call, id: int) -> bytes:
    return await _mark(call, id, is_read=True)


@route("POST", "/api/v1/conversations/{id}/unread", _WRITE, returns=Conversation)
async def unread_conversation(call: Call, id: int) -> bytes:
    return await _mark(call, id, is_read=False)


@route("DELETE", "/api/v1/conversations/{id}", _WRITE)
async def remove_conversation(call: Call, id: int) -> dict[str, str]:
    await delete_conversation(call.core, call.viewer.id, id)
    return {}


@route("GET", "/api/v1/timelines/direct", "read:statuses", returns=list[Status])
async def direct(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    return await posts_page(call, scene, await conversations.direct_timeline(scene, params.span()))


async def _mark(call: Call, id: int, *, is_read: bool) -> bytes:
    await mark_conversation(call.core, call.viewer.id, id, is_read=is_read)
    scene = call.scene()
    conversation = await conversations.one_conversation(scene, id)
    return (await conversations.each_conversation_json(scene, [conversation]))[0]
