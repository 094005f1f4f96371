"""Serves in this process, or starts several and watches them, importing little itself."""

import asyncio
import contextlib
import ipaddress
import logging
import multiprocessing
import os
import resource
import shlex
import signal
import socket
import sys
import tempfile
import threading
import time
from functools import partial
from typing import Any, NamedTuple

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from chirrup.cli.logs import announce, start_logging
from chirrup.cli.media import media_advice
from chirrup.model.errors import Invalid
from chirrup.model.settings import Settings, mistyped_variables

_LARGEST_MESSAGE = 64 * 1024  # that a WebSocket's client may send
_SHUTDOWN_SECONDS = 5
_ACCEPTS_PER_TURN = 16  # more than a turn begins, so that a queue forms where it can be seen
# Loopback's own segments hold a whole page, which a proxy then acknowledges late, from its core.
# The kernel's buffers pile up there, and this core must keep taking new memory.
_SEGMENT_BYTES = 8960  # as in a jumbo frame, so that ordinary networks are unaffected
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Place(NamedTuple):
    address: str
    port: int
    url: str


def free_place(host: str, port: int) -> Place:
    """Port 0 is any. Asked before the store opens, as the address is part of the settings."""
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


def serve(settings: Settings, place: Place, workers: int, greeting: str, *advice: str) -> None:
    """The greeting is printed once a worker is listening."""
    start_logging(settings)
    _allow_many_connections()
    config = uvicorn.Config(
        partial(_load_app, settings),
        factory=True,
        host=place.address,
        port=place.port,
        workers=workers,
        loop="uvloop",
        http="chirrup.cli.connection:LimitedConnection",
        ws="chirrup.cli.socket_connection:LeanSocket",
        ws_per_message_deflate=False,
        ws_max_size=_LARGEST_MESSAGE,
        lifespan="on",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        backlog=4096,
        timeout_keep_alive=75,  # longer than a proxy's, so that the proxy is the one to close
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=60,
    )
    threading.Thread(target=_greet, args=(place, greeting, *advice), daemon=True).start()
    if workers == 1:
        _serve_here(config)
    else:
        _supervise(config)


def _serve_here(config: uvicorn.Config) -> None:
    server = uvicorn.Server(config)

    def stop(*details: object) -> None:
        server.should_exit = True

    # Uvicorn raises the signal again once it has stopped, which would end in a failure's status.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, stop)
    server.run(_listeners(config))


def _supervise(config: uvicorn.Config) -> None:
    with tempfile.TemporaryDirectory(prefix="chirrup-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        supervisor = Multiprocess(config, sockets=_listeners(config))
        supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        sys.exit(STARTUP_FAILURE)


def _listeners(config: uvicorn.Config) -> list[socket.socket]:
    """One socket under several descriptors, as the loop accepts from each only once a turn."""
    bound = config.bind_socket()
    if sys.platform == "linux":
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, _SEGMENT_BYTES)
    return [bound, *(bound.dup() for _ in range(_ACCEPTS_PER_TURN - 1))]


def _allow_many_connections() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):  # macOS names a limit that it then refuses
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def prepare(settings: Settings, place: Place) -> list[str]:
    """Migrates before any worker starts. Returns what the server's owner has yet to do."""
    from chirrup.cli.search_index import search_advice

    advice = search_advice(settings)
    if not asyncio.run(_has_admin(settings)):
        advice.append(
            "This server has no admin yet. Make one with:\n"
            f"  chirrup account create NAME --admin --data {shlex.quote(str(settings.data))}"
        )
    if settings.valkey_url:
        from chirrup.backends.valkey.topology import Topology

        Topology(settings.valkey_url)  # refused here, it is one line and not a worker's traceback
    advice += media_advice(settings)
    if settings.url == place.url and not ipaddress.ip_address(place.address).is_loopback:
        advice.append(f"Links will point to {place.url}. Set CHIRRUP_URL to the public address.")
    if settings.rate_limits and settings.url.startswith("https:") and not settings.trusted_proxies:
        advice.append(
            "All visitors will share the proxy's rate limits. Name it, for instance with "
            "CHIRRUP_TRUSTED_PROXIES=127.0.0.1"
        )
    return advice + mistyped_variables()


async def _has_admin(settings: Settings) -> bool:
    from chirrup.cli.database import opened_database
    from chirrup.cli.folder_errors import explained
    from chirrup.store.accounts import first_admin_id

    with explained(settings.data):
        async with opened_database(settings) as db:
            return await first_admin_id(db) is not None


def _greet(place: Place, *lines: str) -> None:
    while True:
        time.sleep(0.05)
        try:
            address = _LOOPBACK_OF.get(place.address, place.address)
            socket.create_connection((address, place.port), timeout=1).close()
        except OSError:
            continue
        return announce(*lines)


def _load_app(settings: Settings) -> Any:
    start_logging(settings)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        from chirrup.cli.asgi import create_app
    except Exception:
        logging.exception("Chirrup cannot be loaded")
        sys.exit(STARTUP_FAILURE)  # with any other status, the worker is started again for ever
    return create_app(settings)


def _stop_with_parent() -> None:
    """A worker that outlived a killed `serve` would keep the port from the next one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_SHUTDOWN_SECONDS)
        os._exit(1)
