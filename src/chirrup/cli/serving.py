"""Starts the web processes. This one only watches them, so it imports little."""

import asyncio
import logging
import multiprocessing
import os
import shlex
import socket
import tempfile
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import Interfaces, Loops
from granian.log import LogLevels

from chirrup.model.errors import Invalid
from chirrup.model.settings import Settings

_MOST_CONNECTIONS = 20_000  # of one process; each open stream is one
_SHUTDOWN_SECONDS = 5


def address_of(host: str, port: int) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    address = _free_address(host, port)
    # A worker starts clean, with none of this process's connections or threads.
    multiprocessing.set_start_method("spawn", force=True)
    with tempfile.TemporaryDirectory(prefix="chirrup-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        Granian(
            "chirrup",
            address=address,
            port=port,
            interface=Interfaces.ASGI,
            loop=Loops.uvloop,
            workers=workers,
            backpressure=_MOST_CONNECTIONS,
            log_level=LogLevels.warning,
            respawn_failed_workers=True,
            workers_kill_timeout=_SHUTDOWN_SECONDS,
        ).serve(target_loader=partial(_load_app, settings), wrap_loader=False)


def prepare(settings: Settings) -> None:
    """Migrates before any worker starts, and tells a new server's owner what to do first."""
    if not asyncio.run(_has_admin(settings)):
        print(
            "This server has no admin yet. Make one with:\n"
            f"  chirrup account create NAME --admin --data {shlex.quote(str(settings.data))}",
            flush=True,
        )


async def _has_admin(settings: Settings) -> bool:
    from chirrup.cli.database import opened_database
    from chirrup.store.accounts import first_admin_id

    async with opened_database(settings) as db:
        return await first_admin_id(db) is not None


def _load_app(settings: Settings) -> Any:
    from chirrup.cli.asgi import create_app

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    return create_app(settings)


def _free_address(host: str, port: int) -> str:
    """Granian shares its port, so by itself it would start beside another server."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Invalid(f"Cannot listen on {host} port {port}: {reason}") from error
    return str(address[0])
