"""Edits, and who may reply to or quote a status."""

from functools import partial

from chirrup.actions import edits
from chirrup.api.call import Call
from chirrup.api.drafts import Policies, StatusChanges
from chirrup.api.paging import Paging, posts_page
from chirrup.api.routes.statuses import current_status
from chirrup.api.routing import Access, route
from chirrup.model.entities.statuses import Status, StatusEdit, StatusSource
from chirrup.model.feed_rules import is_welcome
from chirrup.reads.paging import page_of_posts
from chirrup.reads.revisions import history_of
from chirrup.store import posts as store


@route("PUT", "/api/v1/statuses/{id}", "write:statuses", returns=Status)
async def edit_status(call: Call, params: StatusChanges, id: int) -> bytes:
    post = await call.scene().original(id)
    await edits.edit_post(call.core, call.viewer, post, params.edited_draft())
    return await current_status(call, post.id)


@route("GET", "/api/v1/statuses/{id}/history", "read:statuses", Access.ANYONE)
async def status_history(call: Call, id: int) -> list[StatusEdit]:
    return await history_of(call.scene(), id)


@route("GET", "/api/v1/statuses/{id}/source", "read:statuses")
async def status_source(call: Call, id: int) -> StatusSource:
    post = await call.scene().original(id)
    return StatusSource(str(post.id), post.text, post.warning)


@route("PUT", "/api/v1/statuses/{id}/interaction_policy", "write:statuses", returns=Status)
async def set_interaction_policy(call: Call, params: Policies, id: int) -> bytes:
    post = await call.scene().original(id)
    await edits.set_policies(call.core, call.viewer, post, params.replies(), params.quotes())
    return await current_status(call, post.id)


@route("GET", "/api/v1/statuses/{id}/quotes", "read:statuses", returns=list[Status])
async def status_quotes(call: Call, params: Paging, id: int) -> bytes:
    scene = call.scene()
    quotes = partial(store.quotes_of, call.core.db, (await scene.original(id)).id)
    return await posts_page(
        call, scene, await page_of_posts(scene, params.span(), quotes, is_welcome)
    )


@route("POST", "/api/v1/statuses/{id}/quotes/{quoting_id}/revoke", "write:statuses", returns=Status)
async def revoke_quote(call: Call, id: int, quoting_id: int) -> bytes:
    await edits.revoke_quote(call.core, call.viewer, await call.scene().original(id), quoting_id)
    return await current_status(call, quoting_id)
