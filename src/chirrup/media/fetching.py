"""Fetches what a link names, from public addresses only."""

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from chirrup import __version__

MAX_PAGE_BYTES = 2**20  # the rest is not read
MAX_IMAGE_BYTES = 8 * 2**20
MAX_REDIRECTS = 5

_REDIRECTS = (301, 302, 303, 307, 308)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NOT_ROUTED = tuple(map(ipaddress.ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23")))
_PLATFORM = ipaddress.ip_address("168.63.129.16")  # looks public, but is Azure's own


class Unfetchable(Exception):
    pass


class Page(NamedTuple):
    url: URL  # after redirects
    content: bytes
    charset: str | None


def is_public(text: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is not, as that one may be private."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address) and (
        address not in _GLOBAL_UNICAST or address.sixtofour
    ):
        return False
    is_special = address == _PLATFORM or any(address in network for network in _NOT_ROUTED)
    return address.is_global and not (address.is_multicast or is_special)


async def system_addresses(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@dataclass(frozen=True)
class Fetcher:
    resolve: Callable[[str], Awaitable[list[str]]] = system_addresses
    is_allowed: Callable[[str], bool] = is_public
    seconds: float = 10  # for one page or image, redirects included

    async def page(self, url: str) -> Page:
        async with self._get(URL(), url, "text/html") as response:
            if response.content_type not in _PAGE_TYPES:
                raise Unfetchable("It is not a web page")
            content = bytearray()
            while chunk := await response.content.read(MAX_PAGE_BYTES - len(content)):
                content += chunk
            return Page(response.url, bytes(content), response.charset)

    async def image(self, page: Page, url: str, path: Path) -> None:
        async with self._get(page.url, url, "image/*") as response:
            with path.open("wb") as file:
                async for chunk in response.content.iter_chunked(2**16):
                    if file.tell() + len(chunk) > MAX_IMAGE_BYTES:
                        raise Unfetchable("The image is too large")
                    file.write(chunk)

    @asynccontextmanager
    async def _get(
        self, base: URL, link: str, accept: str
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"User-Agent": f"Chirrup/{__version__} (link preview bot)", "Accept": accept}
        connector = aiohttp.TCPConnector(
            resolver=_Resolver(self.resolve), socket_factory=self._checked_socket
        )
        try:
            async with (
                aiohttp.ClientSession(connector=connector, headers=headers) as session,
                asyncio.timeout(self.seconds),
            ):
                for _ in range(MAX_REDIRECTS + 1):
                    base = base.join(URL(link))
                    if base.scheme not in ("http", "https") or base.user or base.password:
                        raise Unfetchable("It is not a plain web address")
                    async with session.get(base, allow_redirects=False) as response:
                        if response.status == 200:
                            yield response
                            return
                        if response.status not in _REDIRECTS:
                            raise Unfetchable(f"The answer was {response.status}")
                        link = response.headers.get("Location", "")
                raise Unfetchable("There are too many redirects")
        except TimeoutError as error:
            raise Unfetchable("It took too long") from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Unfetchable(str(error)) from error

    def _checked_socket(self, target: aiohttp.AddrInfoType) -> socket.socket:
        """Every connection is made here, to this very address, however the link spelled it."""
        family, kind, protocol, _, address = target
        if not self.is_allowed(address[0]):
            raise PermissionError(0, "The address is not public")
        return socket.socket(family, kind, protocol)


class _Resolver(AbstractResolver):
    def __init__(self, addresses: Callable[[str], Awaitable[list[str]]]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._addresses(host)
        ]

    async def close(self) -> None:
        pass


FETCHER = Fetcher()
