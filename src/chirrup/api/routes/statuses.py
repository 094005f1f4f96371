"""Writing, reading and deleting statuses."""

from typing import Annotated

import msgspec
from msgspec import Meta

from chirrup.actions import posts
from chirrup.api.call import Call
from chirrup.api.params import Id, Language, Params
from chirrup.api.routing import Access, route
from chirrup.model.entities.statuses import Context, Status
from chirrup.model.posts import Visibility, VisibilityName
from chirrup.reads.presenter import status_json, statuses_json
from chirrup.reads.threads import thread_around


class NewStatus(Params, frozen=True):
    status: str = ""
    spoiler_text: str = ""
    visibility: VisibilityName | None = None
    sensitive: bool | None = None
    language: Language | None = None
    in_reply_to_id: Id | None = None


class StatusIds(Params, frozen=True):
    id: Annotated[tuple[Id, ...], Meta(max_length=100)] = ()


async def current_status(call: Call, id: int) -> bytes:
    scene = call.scene()
    return await status_json(scene, await scene.one(id))


@route("POST", "/api/v1/statuses", "write:statuses", returns=Status)
async def create_status(call: Call, params: NewStatus) -> bytes:
    draft = posts.Draft(
        text=params.status,
        warning=params.spoiler_text,
        visibility=Visibility[params.visibility.upper()] if params.visibility else None,
        sensitive=params.sensitive,
        language=params.language,
        reply_to_id=params.in_reply_to_id,
        app_id=call.app_id,
    )
    key = call.request.get_header("idempotency-key")
    return await current_status(call, await posts.create_post(call.core, call.viewer, draft, key))


@route("GET", "/api/v1/statuses", "read:statuses", Access.ANYONE, list[Status])
async def get_statuses(call: Call, params: StatusIds) -> bytes:
    scene = call.scene()
    return await statuses_json(scene, await scene.visible(list(dict.fromkeys(params.id))))


@route("GET", "/api/v1/statuses/{id}", "read:statuses", Access.ANYONE, Status)
async def get_status(call: Call, id: int) -> bytes:
    return await current_status(call, id)


@route("DELETE", "/api/v1/statuses/{id}", "write:statuses", returns=Status)
async def delete_status(call: Call, id: int) -> bytes:
    scene = call.scene()
    post = await scene.one(id)
    status = await status_json(scene, post)
    await posts.delete_post(call.core, call.viewer, post)
    return b'%b,"text":%b}' % (status[:-1], msgspec.json.encode(post.text))


@route("GET", "/api/v1/statuses/{id}/context", "read:statuses", Access.ANYONE, Context)
async def get_context(call: Call, id: int) -> bytes:
    scene = call.scene()
    ancestors, descendants = await thread_around(scene, await scene.original(id))
    return b'{"ancestors":%b,"descendants":%b}' % (
        await statuses_json(scene, ancestors),
        await statuses_json(scene, descendants),
    )
