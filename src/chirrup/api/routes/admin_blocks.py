"""Mastodon's admin API for blocks on signing up: by e-mail domain, e-mail address and network."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions.moderation.sign_up_blocks import remove_block, save_block
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Params, Seconds
from chirrup.api.routes.admin_reports import staff_id
from chirrup.api.routing import route
from chirrup.model import clock
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.moderation import (
    AdminCanonicalEmailBlock,
    AdminEmailDomainBlock,
    AdminIpBlock,
    IpSeverity,
)
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.ids import time_of
from chirrup.model.moderation.ranks import check_staff
from chirrup.model.moderation.sign_up_blocks import (
    BlockKind,
    SignUpBlock,
    checked_domain,
    checked_network,
    email_hash,
)
from chirrup.reads.moderation.paging import page_by_id
from chirrup.store.moderation import sign_up_blocks as store

_DOMAINS, _EMAILS, _IPS = "email_domain_blocks", "canonical_email_blocks", "ip_blocks"
_PATH = "/api/v1/admin"


class NewDomainBlock(Params, frozen=True):
    domain: str
    allow_with_approval: bool = False


class NewEmailBlock(Params, frozen=True):
    email: str = ""
    canonical_email_hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")] | None = None


class EmailTest(Params, frozen=True):
    email: str


class IpBlockChange(Params, frozen=True):
    ip: str = ""
    severity: IpSeverity | None = None
    comment: str | None = None
    expires_in: Seconds | None = None


@route("GET", f"{_PATH}/{_DOMAINS}", f"admin:read:{_DOMAINS}")
async def email_domain_blocks(call: Call, params: Paging) -> list[AdminEmailDomainBlock]:
    return list(map(_domain_entity, await _page(call, params, BlockKind.DOMAIN)))


@route("GET", f"{_PATH}/{_DOMAINS}/{{id}}", f"admin:read:{_DOMAINS}")
async def email_domain_block(call: Call, id: int) -> AdminEmailDomainBlock:
    return _domain_entity(await _one(call, BlockKind.DOMAIN, id))


@route("POST", f"{_PATH}/{_DOMAINS}", f"admin:write:{_DOMAINS}")
async def block_email_domain(call: Call, params: NewDomainBlock) -> AdminEmailDomainBlock:
    """With its subdomains."""
    by, domain = staff_id(call), checked_domain(params.domain)
    block = SignUpBlock(0, BlockKind.DOMAIN, domain, params.allow_with_approval)
    return _domain_entity(await save_block(call.core, by, block))


@route("DELETE", f"{_PATH}/{_DOMAINS}/{{id}}", f"admin:write:{_DOMAINS}")
async def unblock_email_domain(call: Call, id: int) -> Empty:
    await remove_block(call.core, staff_id(call), BlockKind.DOMAIN, id)
    return {}


@route("GET", f"{_PATH}/{_EMAILS}", f"admin:read:{_EMAILS}")
async def email_blocks(call: Call, params: Paging) -> list[AdminCanonicalEmailBlock]:
    return list(map(_email_entity, await _page(call, params, BlockKind.EMAIL)))


@route("GET", f"{_PATH}/{_EMAILS}/{{id}}", f"admin:read:{_EMAILS}")
async def email_block(call: Call, id: int) -> AdminCanonicalEmailBlock:
    return _email_entity(await _one(call, BlockKind.EMAIL, id))


@route("POST", f"{_PATH}/{_EMAILS}/test", f"admin:read:{_EMAILS}")
async def blocks_on_email(call: Call, params: EmailTest) -> list[AdminCanonicalEmailBlock]:
    check_staff(call.viewer)
    return list(map(_email_entity, await store.in_force(call.core.db, [email_hash(params.email)])))


@route("POST", f"{_PATH}/{_EMAILS}", f"admin:write:{_EMAILS}")
async def block_email(call: Call, params: NewEmailBlock) -> AdminCanonicalEmailBlock:
    """Only a hash is kept. Case, dots and a `+suffix` in the name make no difference."""
    by = staff_id(call)
    if not (value := email_hash(params.email) if params.email else params.canonical_email_hash):
        raise Invalid("Send an email, or a canonical_email_hash")
    return _email_entity(await save_block(call.core, by, SignUpBlock(0, BlockKind.EMAIL, value)))


@route("DELETE", f"{_PATH}/{_EMAILS}/{{id}}", f"admin:write:{_EMAILS}")
async def unblock_email(call: Call, id: int) -> Empty:
    await remove_block(call.core, staff_id(call), BlockKind.EMAIL, id)
    return {}


@route("GET", f"{_PATH}/{_IPS}", f"admin:read:{_IPS}")
async def ip_blocks(call: Call, params: Paging) -> list[AdminIpBlock]:
    return list(map(_ip_entity, await _page(call, params, BlockKind.NETWORK)))


@route("GET", f"{_PATH}/{_IPS}/{{id}}", f"admin:read:{_IPS}")
async def ip_block(call: Call, id: int) -> AdminIpBlock:
    return _ip_entity(await _one(call, BlockKind.NETWORK, id))


@route("POST", f"{_PATH}/{_IPS}", f"admin:write:{_IPS}")
async def block_ip(call: Call, params: IpBlockChange) -> AdminIpBlock:
    """For sign-ups only: Mastodon's `no_access` belongs in the firewall or the proxy."""
    check_staff(call.viewer)
    if not params.severity:
        raise Invalid("Missing parameter severity")
    return await _save_ip_block(call, SignUpBlock(0, BlockKind.NETWORK, ""), params)


@route("PUT", f"{_PATH}/{_IPS}/{{id}}", f"admin:write:{_IPS}")
async def update_ip_block(call: Call, params: IpBlockChange, id: int) -> AdminIpBlock:
    return await _save_ip_block(call, await _one(call, BlockKind.NETWORK, id), params)


@route("DELETE", f"{_PATH}/{_IPS}/{{id}}", f"admin:write:{_IPS}")
async def unblock_ip(call: Call, id: int) -> Empty:
    await remove_block(call.core, staff_id(call), BlockKind.NETWORK, id)
    return {}


async def _save_ip_block(call: Call, block: SignUpBlock, change: IpBlockChange) -> AdminIpBlock:
    block.value = checked_network(change.ip or block.value)
    if change.severity:
        block.only_asks_approval = change.severity == "sign_up_requires_approval"
    if change.comment is not None:
        block.comment = change.comment
    if change.expires_in:
        block.expires_at = clock.now() + change.expires_in * clock.SECOND
    return _ip_entity(await save_block(call.core, call.viewer.id, block))


async def _page(call: Call, params: Paging, kind: BlockKind) -> list[SignUpBlock]:
    check_staff(call.viewer)
    span = params.span(100)
    blocks = await store.page(call.core.db, kind, span)
    link_pages(call, page_by_id(blocks, span))
    return blocks


async def _one(call: Call, kind: BlockKind, id: int) -> SignUpBlock:
    check_staff(call.viewer)
    if block := await store.by_id(call.core.db, kind, id):
        return block
    raise NotFound


def _domain_entity(block: SignUpBlock) -> AdminEmailDomainBlock:
    return AdminEmailDomainBlock(
        id=str(block.id),
        domain=block.value,
        created_at=clock.iso(time_of(block.id)),
        allow_with_approval=block.only_asks_approval,
    )


def _email_entity(block: SignUpBlock) -> AdminCanonicalEmailBlock:
    return AdminCanonicalEmailBlock(str(block.id), block.value)


def _ip_entity(block: SignUpBlock) -> AdminIpBlock:
    return AdminIpBlock(
        id=str(block.id),
        ip=block.value,
        severity="sign_up_requires_approval" if block.only_asks_approval else "sign_up_block",
        comment=block.comment,
        created_at=clock.iso(time_of(block.id)),
        expires_at=clock.iso(block.expires_at) if block.expires_at else None,
    )
