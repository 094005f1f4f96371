"""Admins' rules for content: words, patterns, domains and links."""

import msgspec
from msgspec.structs import asdict

from chirrup.actions.moderation import content_rules as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.entities.content_rules import AdminContentRule, AdminRuleImport, AdminRuleTrial
from chirrup.model.errors import Invalid
from chirrup.model.ids import time_of
from chirrup.model.moderation.content_rules import ContentRule, RuleAction, RuleKind
from chirrup.model.moderation.ranks import check_staff
from chirrup.reads.moderation import content_rules as reads
from chirrup.reads.presenter import each_status_json

_PATH = "/api/v1/chirrup/admin/content_rules"


class RuleSearch(Paging, frozen=True):
    kind: RuleKind | None = None
    q: str = ""


class RuleEffect(Params, frozen=True, kw_only=True):
    kind: RuleKind
    action: RuleAction = RuleAction.REPORT
    notice: str = ""
    enabled: bool = True
    direct_messages: bool = False

    def rule(self, value: str = "") -> ContentRule:
        return ContentRule(
            0, self.kind, value, self.action, self.notice, self.enabled, self.direct_messages
        )


class NewRule(RuleEffect, frozen=True, kw_only=True):
    value: str


class RuleList(RuleEffect, frozen=True, kw_only=True):
    list: str


class RuleChanges(Params, frozen=True):
    value: str | None = None
    action: RuleAction | None = None
    notice: str | None = None
    enabled: bool | None = None
    direct_messages: bool | None = None

    def given(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}


class RuleIds(Params, frozen=True):
    id: tuple[Id, ...]


class TriedRules(Params, frozen=True):
    kind: RuleKind
    value: str | None = None
    list: str | None = None


@route("GET", _PATH, "admin:read")
async def content_rules(call: Call, params: RuleSearch) -> list[AdminContentRule]:
    _admin(call)
    page = await reads.rules_page(call.core, params.span(100), params.kind, params.q)
    link_pages(call, page)
    return [_entity(rule) for rule in page.items]


@route("POST", _PATH, "admin:write")
async def create_content_rule(call: Call, params: NewRule) -> AdminContentRule:
    return _entity(await actions.add_rule(call.core, _admin(call), params.rule(params.value)))


@route("POST", f"{_PATH}/import", "admin:write")
async def import_content_rules(call: Call, params: RuleList) -> AdminRuleImport:
    """Adds a rule for each value in `list`: one a line, CSV with a header, or a hosts file."""
    staff_id = _admin(call)
    rules = await actions.rules_from_list(params.rule(), params.list)
    added = await actions.add_rules(call.core, staff_id, rules)
    return AdminRuleImport(len(added.rules), added.duplicates)


@route("POST", f"{_PATH}/trial", "admin:read", returns=AdminRuleTrial)
async def try_content_rules(call: Call, params: TriedRules) -> bytes:
    """Which recent public and unlisted posts a `value` or a `list` would match. Stores nothing."""
    _admin(call)
    rule = ContentRule(0, params.kind, params.value or "")
    if (params.value is None) == (params.list is None):
        raise Invalid("Give either a value or a list")
    rules = (
        [actions.checked(rule)]
        if params.list is None
        else await actions.rules_from_list(rule, params.list)
    )
    scene = call.scene()
    trial = await reads.try_rules(call.core, scene, rules)
    statuses = await each_status_json(scene, [post for post, _ in trial.samples])
    samples = [
        {"excerpt": excerpt, "status": msgspec.Raw(status)}
        for (_, excerpt), status in zip(trial.samples, statuses, strict=True)
    ]
    return msgspec.json.encode(trial._asdict() | {"samples": samples})


@route("GET", f"{_PATH}/{{id}}", "admin:read")
async def content_rule(call: Call, id: int) -> AdminContentRule:
    _admin(call)
    return _entity(await reads.rule_by_id(call.core, id))


@route("PATCH", f"{_PATH}/{{id}}", "admin:write")
async def update_content_rule(call: Call, params: RuleChanges, id: int) -> AdminContentRule:
    return _entity(await actions.change_rule(call.core, _admin(call), id, params.given()))


@route("DELETE", f"{_PATH}/{{id}}", "admin:write")
async def delete_content_rule(call: Call, id: int) -> dict[str, str]:
    await actions.remove_rules(call.core, _admin(call), [id])
    return {}


@route("DELETE", _PATH, "admin:write")
async def delete_content_rules(call: Call, params: RuleIds) -> dict[str, str]:
    await actions.remove_rules(call.core, _admin(call), params.id)
    return {}


def _admin(call: Call) -> int:
    check_staff(call.viewer, Role.ADMIN)
    return call.viewer.id


def _entity(rule: ContentRule) -> AdminContentRule:
    fields = asdict(rule)
    fields["id"] = str(rule.id)
    del fields["key"]
    return AdminContentRule(**fields, created_at=clock.iso(time_of(rule.id)))
