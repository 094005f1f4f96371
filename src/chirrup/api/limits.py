"""Counts each request against its sender's limits, and says in headers what is left."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from math import floor

from falcon.asgi import Request, Response

from chirrup.backends.buckets import Bucket, Buckets
from chirrup.core import Core
from chirrup.model import addresses, clock, limits
from chirrup.model.limits import LIMIT_HEADER, REMAINING_HEADER, RESET_HEADER, Limit, Throttled
from chirrup.reads.oauth import Bearer

# Raises `Throttled`. A WebSocket has no response.
Gate = Callable[[Request, Response | None, Bearer | None], None]

_TIGHTER = {
    "POST /api/v1/accounts": limits.SIGN_UP,
    "POST /api/v1/apps": limits.NEW_APP,
    "POST /api/v1/statuses": limits.POSTING,
    "PUT /api/v1/statuses/{id}": limits.POSTING,
    "POST /api/v1/media": limits.UPLOAD,
    "POST /api/v2/media": limits.UPLOAD,
    "PATCH /api/v1/accounts/update_credentials": limits.UPLOAD,
    "PATCH /api/v1/profile": limits.UPLOAD,
}
_UNLIMITED = ("GET /health", "GET /api/v1/streaming/health")
_REMEMBERED = 20_000  # senders whose buckets need not be looked for again
_SPELLED = [str(number) for number in range(2000)]
_LONGEST_FORWARDED = 400  # characters, of which the last are the proxies' own

log = logging.getLogger(__name__)

_open_streams: Counter[str] = Counter()


class _Gates(dict[Limit | None, Gate]):
    """By their tighter limit."""


def route_gate(core: Core, route_name: str) -> Gate | None:
    return None if route_name in _UNLIMITED else gate(core, _TIGHTER.get(route_name))


def gate(core: Core, tighter: Limit | None = None) -> Gate | None:
    """Counts by token and account, or else by address; and against `tighter`. None if off."""
    if core.buckets is None:
        return None
    made = core.own(_Gates)
    if tighter not in made:
        made[tighter] = _new_gate(core, core.buckets, tighter)
    return made[tighter]


def _new_gate(core: Core, table: Buckets, tighter: Limit | None) -> Gate:
    remembered: dict[object, tuple[Bucket, ...]] = {}
    resets: dict[int, str] = {}
    take = table.take
    by_address = bool(tighter and tighter.by_address)

    def remember(key: object, request: Request, bearer: Bearer | None) -> tuple[Bucket, ...]:
        if len(remembered) >= _REMEMBERED:
            remembered.clear()
        # The narrowest first, so that an app gone wild leaves the account's others their share.
        owner = bearer.account_id if bearer else sender_of(core, request)
        wanted = [(limits.TOKEN, key), (limits.ACCOUNT, owner)] if bearer else []
        wanted = wanted or [(limits.ADDRESS, owner)]
        if tighter:
            wanted.append((tighter, owner))
        remembered[key] = tuple(table.bucket(*each) for each in wanted)
        return remembered[key]

    def spell(second: int) -> str:
        if len(resets) >= _REMEMBERED:
            resets.clear()
        resets[second] = clock.iso((second + 1) * clock.SECOND)
        return resets[second]

    def admit(request: Request, response: Response | None, bearer: Bearer | None) -> None:
        key: object
        # Anyone can make an app's own token, so that counts as no token.
        if bearer is None or bearer.account_id is None or by_address:
            key, bearer = _hops(request), None
        else:
            key = bearer.digest
        bucket, left, full_at = take(remembered.get(key) or remember(key, request, bearer))
        if response is not None:
            second = floor(full_at * 0.001)
            headers = response._headers  # `set_headers` would cost as much as all the rest
            headers[LIMIT_HEADER] = bucket.size_text
            headers[REMAINING_HEADER] = _SPELLED[floor(left)] if left < 2000.0 else str(floor(left))
            headers[RESET_HEADER] = resets.get(second) or spell(second)

    return admit


def address_of(core: Core, request: Request) -> str:
    return _resolve(*_hops(request), core.settings.trusted_proxies)[0]


def sender_of(core: Core, request: Request) -> str:
    """The address, or for IPv6 the network, that a request counts against."""
    return _resolve(*_hops(request), core.settings.trusted_proxies)[1]


def _hops(request: Request) -> tuple[str, bytes]:
    peer = request.scope.get("client") or ("",)
    forwarded = request._asgi_headers.get(b"x-forwarded-for", b"")  # a tenth of `get_header`'s cost
    return peer[0], forwarded[-_LONGEST_FORWARDED:]


@lru_cache(maxsize=_REMEMBERED)
def _resolve(peer: str, forwarded_for: bytes, proxies: str) -> tuple[str, str]:
    address = addresses.parse_address(peer)
    if forwarded_for and not proxies and address and address.is_private:
        _advise_once()
    origin = addresses.origin(peer, forwarded_for.decode("latin-1"), proxies)
    return origin, addresses.sender(origin)


@cache
def _advise_once() -> None:
    log.warning(
        "Requests come through a proxy, so all visitors share its rate limits. "
        "Set CHIRRUP_TRUSTED_PROXIES to the proxy's address."
    )


@contextmanager
def counted_stream(core: Core, request: Request) -> Iterator[None]:
    """Bounds the streams that one address holds open. The hub bounds an account's."""
    sender = sender_of(core, request)
    most = round(limits.STREAMS_OF_ADDRESS * core.settings.rate_limit_scale)
    if core.buckets and _open_streams[sender] >= most:
        raise Throttled("open streams from this address", most, 30 * clock.SECOND)
    _open_streams[sender] += 1
    try:
        yield
    finally:
        _open_streams[sender] -= 1
        if not _open_streams[sender]:
            del _open_streams[sender]
