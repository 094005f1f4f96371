"""The notification policy, and the requests that it holds back."""

from typing import Annotated

import msgspec
from msgspec import Meta

from chirrup.actions import notifications as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model.entities import notifications as entities
from chirrup.model.notifications import VERDICT_NAMES, Verdict, VerdictName
from chirrup.model.paging import Span
from chirrup.reads.notifications import requests

_READ, _WRITE = "read:notifications", "write:notifications"
_REQUESTS = "/api/v1/notifications/requests"


class PolicyChange(Params, frozen=True):
    for_not_following: VerdictName | None = None
    for_not_followers: VerdictName | None = None
    for_new_accounts: VerdictName | None = None
    for_private_mentions: VerdictName | None = None
    for_limited_accounts: VerdictName | None = None

    def verdicts(self) -> dict[str, Verdict]:
        given = msgspec.structs.asdict(self)
        return {name: Verdict[verdict.upper()] for name, verdict in given.items() if verdict}


class V1PolicyChange(Params, frozen=True):
    filter_not_following: bool | None = None
    filter_not_followers: bool | None = None
    filter_new_accounts: bool | None = None
    filter_private_mentions: bool | None = None


class RequestIds(Params, frozen=True):
    id: Annotated[tuple[Id, ...], Meta(max_length=200)] = ()


@route("GET", "/api/v2/notifications/policy", _READ)
async def get_policy(call: Call) -> entities.NotificationPolicy:
    policy = await requests.policy_of(call.scene())
    waiting = (await requests.read_requests(call.scene(), Span(requests.MOST_COUNTED))).items
    return entities.NotificationPolicy(
        **{name: VERDICT_NAMES[getattr(policy, name)] for name in PolicyChange.__struct_fields__},
        summary=entities.PolicySummary(len(waiting), sum(map(len, waiting))),
    )


@route("PATCH", "/api/v2/notifications/policy", _WRITE)
@route("PUT", "/api/v2/notifications/policy", _WRITE)
async def change_policy(call: Call, params: PolicyChange) -> entities.NotificationPolicy:
    await actions.change_policy(call.core, call.viewer.id, params.verdicts())
    return await get_policy(call)


@route("GET", "/api/v1/notifications/policy", _READ)
async def get_v1_policy(call: Call) -> entities.V1NotificationPolicy:
    policy = await get_policy(call)
    return entities.V1NotificationPolicy(
        **{
            name: getattr(policy, _v2(name)) != "accept"
            for name in V1PolicyChange.__struct_fields__
        },
        summary=policy.summary,
    )


@route("PATCH", "/api/v1/notifications/policy", _WRITE)
@route("PUT", "/api/v1/notifications/policy", _WRITE)
async def change_v1_policy(call: Call, params: V1PolicyChange) -> entities.V1NotificationPolicy:
    changes = {
        _v2(name): Verdict.FILTER if is_on else Verdict.ACCEPT
        for name, is_on in msgspec.structs.asdict(params).items()
        if is_on is not None
    }
    await actions.change_policy(call.core, call.viewer.id, changes)
    return await get_v1_policy(call)


@route("GET", _REQUESTS, _READ, returns=list[entities.NotificationRequest])
async def list_requests(call: Call, params: Paging) -> list[msgspec.Raw]:
    scene = call.scene()
    page = await requests.read_requests(scene, params.span(40))
    link_pages(call, page)
    return await requests.each_request_json(scene, page.items)


@route("GET", f"{_REQUESTS}/{{id}}", _READ, returns=entities.NotificationRequest)
async def get_request(call: Call, id: int) -> msgspec.Raw:
    scene = call.scene()
    return (await requests.each_request_json(scene, [await requests.one_request(scene, id)]))[0]


@route("GET", f"{_REQUESTS}/merged", _READ)
async def requests_merged(call: Call) -> entities.Merged:
    """Accepting a request is done by the time that it is answered."""
    return entities.Merged(True)


@route("POST", f"{_REQUESTS}/accept", _WRITE)
async def accept_requests(call: Call, params: RequestIds) -> dict[str, str]:
    await actions.accept_requests(call.core, call.viewer.id, params.id)
    return {}


@route("POST", f"{_REQUESTS}/dismiss", _WRITE)
async def dismiss_requests(call: Call, params: RequestIds) -> dict[str, str]:
    await actions.dismiss_requests(call.core, call.viewer.id, params.id)
    return {}


@route("POST", f"{_REQUESTS}/{{id}}/accept", _WRITE)
async def accept_request(call: Call, id: int) -> dict[str, str]:
    await requests.one_request(call.scene(), id)
    return await accept_requests(call, RequestIds(id=(id,)))


@route("POST", f"{_REQUESTS}/{{id}}/dismiss", _WRITE)
async def dismiss_request(call: Call, id: int) -> dict[str, str]:
    await requests.one_request(call.scene(), id)
    return await dismiss_requests(call, RequestIds(id=(id,)))


def _v2(name: str) -> str:
    return name.replace("filter_", "for_")
