"""Reads `VALKEY_URL`, and finds the nodes that take writes now."""

from binascii import crc_hqx
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import glide

from chirrup.model.errors import Invalid

TIMEOUT_MILLISECONDS = 1000
_SLOTS = 16384
_TLS_OF_SCHEME = {"valkey": False, "redis": False, "valkeys": True, "rediss": True}
_PORT_OF_KIND = {"": 6379, "cluster": 6379, "sentinel": 26379}
_FORMS = (
    "valkey://[user:password@]host:port[/database], "
    "valkey+sentinel://host:port,host:port/name[/database] or valkey+cluster://host:port,host:port"
)

Address = tuple[str, int]


class Place(NamedTuple):
    """Where one shard lives. All its keys carry the tag, so one script call can reach them all."""

    tag: str = "0"
    address: Address | None = None  # None is the URL's own, which each machine may spell its way


class Topology:
    def __init__(self, url: str) -> None:
        try:
            self._parse(url)
        except (KeyError, ValueError):
            # Without the URL itself, which can hold a password.
            raise Invalid(f"CHIRRUP_VALKEY_URL must have the form {_FORMS}") from None
        glide.Logger.set_logger_config(glide.LogLevel.OFF)  # failures are logged where handled

    def _parse(self, url: str) -> None:
        parts = urlsplit(url.replace("[", "%5B").replace("]", "%5D"))
        scheme, _, self._kind = parts.scheme.partition("+")
        self._uses_tls = _TLS_OF_SCHEME[scheme]
        hosts = unquote(parts.netloc.rpartition("@")[2]).split(",")
        self.seeds = [_address(host, _PORT_OF_KIND[self._kind]) for host in hosts]
        path = [unquote(step) for step in parts.path.split("/") if step]
        if self._kind == "sentinel":
            self._name, *path = path
        if len(path) > (self._kind != "cluster") or (len(hosts) > 1 and not self._kind):
            raise ValueError
        self._database = int(path[0]) if path else 0
        self._login = _login(unquote(parts.password or ""), unquote(parts.username or ""))
        self._seed_login = self._login
        if self._kind == "sentinel":
            self._seed_login = _login(parse_qs(parts.query).get("sentinel_password", [""])[0])

    async def connect(self, place: Place, **options: Any) -> glide.GlideClient:
        """To one node, with no redirection: a shard is trusted only on the node it began on."""
        address = place.address or self.seeds[0]
        return await self._connect(address, self._login, database_id=self._database, **options)

    @asynccontextmanager
    async def visiting(self, place: Place) -> AsyncIterator[glide.GlideClient]:
        client = await self.connect(place)
        try:
            yield client
        finally:
            await client.close()

    async def places(self, tags: Sequence[str] = ()) -> list[Place]:
        """Where these tags live now; or, given none, a place on each primary."""
        if self._kind == "sentinel":
            host, port = await self._ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name)
            return [Place(address=(host.decode(), int(port)))]
        if self._kind != "cluster":
            return [Place()]
        owners: dict[int, Address] = {}
        for first, last, (host, port, *_), *_ in await self._ask("CLUSTER", "SLOTS"):
            address = (host.decode() if host else self.seeds[0][0], port)
            owners |= dict.fromkeys(range(first, last + 1), address)
        if tags:
            return [Place(tag, owners.get(_slot_of(tag))) for tag in tags]
        unplaced = set(owners.values())
        places = []
        numbers = count()
        while unplaced:
            tag = str(next(numbers))
            if (owner := owners.get(_slot_of(tag))) in unplaced:
                unplaced.remove(owner)
                places.append(Place(tag, owner))
        return places

    async def _ask(self, *command: str) -> Any:
        """The first seed that knows the answer."""
        failure = glide.GlideError(f"no answer to {' '.join(command)}")
        for seed in list(self.seeds):
            try:
                client = await self._connect(seed, self._seed_login)
                try:
                    if answer := await client.custom_command(list(command)):
                        return answer
                finally:
                    await client.close()
            except glide.GlideError as error:
                failure = error
            self.seeds.sort(key=seed.__eq__)  # ask it last from now on
        raise failure

    async def _connect(
        self, address: Address, login: glide.ServerCredentials | None, **options: Any
    ) -> glide.GlideClient:
        return await glide.GlideClient.create(
            glide.GlideClientConfiguration(
                [glide.NodeAddress(*address)],
                use_tls=self._uses_tls,
                credentials=login,
                request_timeout=TIMEOUT_MILLISECONDS,
                advanced_config=glide.AdvancedGlideClientConfiguration(TIMEOUT_MILLISECONDS),
                node_discovery_mode=glide.NodeDiscoveryMode.STATIC,
                **options,
            )
        )


def _address(host: str, default_port: int) -> Address:
    parts = urlsplit(f"//{host}")
    if not parts.hostname:
        raise ValueError
    return parts.hostname, parts.port or default_port


def _login(password: str, username: str = "") -> glide.ServerCredentials | None:
    return glide.ServerCredentials(password, username or None) if password else None


def _slot_of(tag: str) -> int:
    return crc_hqx(tag.encode(), 0) % _SLOTS
