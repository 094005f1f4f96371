"""Starts the web processes. This one only watches them, so it imports little."""

import asyncio
import ipaddress
import logging
import multiprocessing
import os
import shlex
import signal
import socket
import tempfile
import threading
import time
from functools import partial
from typing import Any, NamedTuple

from granian import Granian
from granian.constants import Interfaces, Loops
from granian.log import LogLevels

from chirrup.model.errors import Invalid
from chirrup.model.settings import ENV_PREFIX, Settings

_MOST_CONNECTIONS = 20_000  # of one process; each open stream is one
_SHUTDOWN_SECONDS = 5
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Place(NamedTuple):
    address: str
    port: int
    url: str


def free_place(host: str, port: int) -> Place:
    """Port 0 is any. Granian shares its port, so by itself it would start beside another server."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        with socket.create_server((str(address[0]), port), family=family) as probe:
            port = probe.getsockname()[1]
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else "No such host"
        raise Invalid(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port"
        ) from error
    name = "localhost" if host in _LOOPBACK_OF else f"[{host}]" if ":" in host else host
    return Place(str(address[0]), port, f"http://{name}:{port}")


def serve(settings: Settings, place: Place, workers: int, greeting: str) -> None:
    """The greeting is printed once a worker is listening."""
    # A worker starts clean, with none of this process's connections or threads.
    multiprocessing.set_start_method("spawn", force=True)
    threading.Thread(target=_greet, args=(place, greeting), daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="chirrup-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        Granian(
            "chirrup",
            address=place.address,
            port=place.port,
            interface=Interfaces.ASGI,
            loop=Loops.uvloop,
            workers=workers,
            backpressure=_MOST_CONNECTIONS,
            log_level=LogLevels.warning,
            respawn_failed_workers=True,
            workers_kill_timeout=_SHUTDOWN_SECONDS,
        ).serve(target_loader=partial(_load_app, settings), wrap_loader=False)


def prepare(settings: Settings, place: Place) -> list[str]:
    """Migrates before any worker starts. Returns what the server's owner has yet to do."""
    advice = []
    if not asyncio.run(_has_admin(settings)):
        advice.append(
            "This server has no admin yet. Make one with:\n"
            f"  chirrup account create NAME --admin --data {shlex.quote(str(settings.data))}"
        )
    if settings.url == place.url and not ipaddress.ip_address(place.address).is_loopback:
        advice.append(f"Links will point to {place.url}. Set CHIRRUP_URL to the public address.")
    known = {ENV_PREFIX + name.upper() for name in Settings.__struct_fields__}
    unknown = sorted(name for name in os.environ.keys() - known if name.startswith(ENV_PREFIX))
    return advice + [f"{name} is not a setting, and has no effect." for name in unknown]


async def _has_admin(settings: Settings) -> bool:
    from chirrup.cli.database import opened_database
    from chirrup.cli.trouble import explained
    from chirrup.store.accounts import first_admin_id

    with explained(settings.data):
        async with opened_database(settings) as db:
            return await first_admin_id(db) is not None


def _greet(place: Place, greeting: str) -> None:
    while True:
        time.sleep(0.05)
        try:
            address = _LOOPBACK_OF.get(place.address, place.address)
            socket.create_connection((address, place.port), timeout=1).close()
        except OSError:
            continue
        return print(greeting, flush=True)


def _load_app(settings: Settings) -> Any:
    from chirrup.cli.asgi import create_app

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return create_app(settings)


def _stop_with_parent() -> None:
    """A worker that outlived a killed `serve` would keep the port from the next one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_SHUTDOWN_SECONDS)
        os._exit(1)
