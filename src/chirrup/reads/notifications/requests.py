"""A request is the filtered notifications of one sender. It has that sender's id."""

from collections import defaultdict
from functools import partial

import msgspec

from chirrup.model import clock
from chirrup.model.errors import NotFound
from chirrup.model.notifications import Notification, Policy, created_at
from chirrup.model.paging import Page, Span
from chirrup.reads.notifications.listing import shown, statuses_by_id
from chirrup.reads.paging import fill_page
from chirrup.reads.scene import Scene
from chirrup.store import notifications as store

MOST_COUNTED = 100  # requests in a summary, and notifications in a request

Request = list[Notification]  # newest first


async def policy_of(scene: Scene) -> Policy:
    id = scene.viewer.id
    return (await store.policies(scene.core.db, [id])).get(id, Policy(id))


async def read_requests(scene: Scene, span: Span) -> Page[Request]:
    async def select(batch: list[tuple[int, int]]) -> tuple[list[Request], list[int]]:
        requests = await _by_sender(scene, [sender for _, sender in batch])
        kept = [pair for pair in batch if pair[1] in requests]
        return [requests[sender] for _, sender in kept], [cursor for cursor, _ in kept]

    senders = partial(store.filtered_senders, scene.core.db, scene.viewer.id)
    return await fill_page(span, senders, lambda pair: pair[0], select)


async def one_request(scene: Scene, id: int) -> Request:
    if request := (await _by_sender(scene, [id])).get(id):
        return request
    raise NotFound


async def each_request_json(scene: Scene, requests: list[Request]) -> list[msgspec.Raw]:
    last_posts = [next((each[3] for each in request if each[3]), 0) for request in requests]
    statuses = await statuses_by_id(scene, last_posts)
    entities = [
        {
            "id": str(request[0][2]),
            "created_at": clock.iso(created_at(request[-1][0])),
            "updated_at": clock.iso(created_at(request[0][0])),
            "notifications_count": str(len(request)),
            "account": msgspec.Raw(scene.accounts[request[0][2]].json),
            "last_status": msgspec.Raw(statuses[post_id]) if post_id else None,
        }
        for request, post_id in zip(requests, last_posts, strict=True)
    ]
    return [msgspec.Raw(msgspec.json.encode(entity)) for entity in entities]


async def _by_sender(scene: Scene, sender_ids: list[int]) -> dict[int, Request]:
    requests = defaultdict(list)
    if sender_ids:
        rows = await store.filtered_from(scene.core.db, scene.viewer.id, sender_ids, MOST_COUNTED)
        for notification in await shown(scene, rows):
            requests[notification[2]].append(notification)
    return requests
