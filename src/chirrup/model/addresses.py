"""Network addresses: whose request it is, and which addresses count as one sender."""

from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from chirrup.model.errors import Invalid

Address = IPv4Address | IPv6Address

_MOST_HOPS = 16
_UNKNOWN = "unknown"


@cache
def parse_proxies(setting: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(each, strict=False) for each in setting.replace(",", " ").split())
    except ValueError as error:
        raise Invalid(
            f"CHIRRUP_TRUSTED_PROXIES cannot be {setting!r}: "
            "use addresses or networks, such as 127.0.0.1,10.0.0.0/8"
        ) from error


def parse_address(text: str) -> Address | None:
    """Some proxies add the port."""
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_proxy(address: Address, proxies: str) -> bool:
    return any(address in network for network in parse_proxies(proxies))


def origin(peer: str, forwarded_for: str, proxies: str) -> str:
    """The nearest hop that is not a trusted proxy: all before it is that hop's own claim."""
    address = parse_address(peer)
    if address is None:
        return _UNKNOWN
    for hop in reversed(forwarded_for.split(",")[-_MOST_HOPS:]):
        if not is_proxy(address, proxies) or (earlier := parse_address(hop)) is None:
            break
        address = earlier
    return str(address)


def sender(origin: str) -> str:
    """An IPv6 address stands for its /64, as one subscriber has at least that many."""
    return str(ip_network((origin, 64), strict=False)) if ":" in origin else origin


def neighbourhood(sender: str) -> str:
    """The /24 or /48 around a sender, which one party can easily hold."""
    address = parse_address(sender.partition("/")[0])
    if address is None:
        return sender
    return str(ip_network((address, 24 if address.version == 4 else 48), strict=False))
