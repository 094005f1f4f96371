"""Drives a server with wrk, and measures what each request costs it."""

import ipaddress
import json
import shutil
import signal
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

CONNECTIONS = 64
_LONGEST_RUN_SECONDS = 120
_SCRIPT = Path(__file__).with_name("replay.lua")


class Request(NamedTuple):
    path: str
    token: str | None = None
    method: str = "GET"
    body: dict | None = None

    def encode(self, host):
        lines = [
            f"{self.method} {self.path} HTTP/1.1",
            f"Host: {host}",
            "User-Agent: chirrup-bench",
        ]
        body = b"" if self.body is None else json.dumps(self.body, ensure_ascii=False).encode()
        if self.token:
            lines.append(f"Authorization: Bearer {self.token}")
        if body:
            lines.append("Content-Type: application/json")
        if self.method != "GET":
            lines.append(f"Content-Length: {len(body)}")
        return "\r\n".join([*lines, "", ""]).encode() + body


@dataclass
class Result:
    requests: int
    per_second: float
    p50_ms: float
    p99_ms: float
    kilobytes: float
    cpu_us: float  # of the server, per request, background work included
    megabytes: float


def drive(target, requests, seconds=None, connections=CONNECTIONS):
    """Cycles through the requests for some seconds; without those, sends each one once."""
    address = urlsplit(target.url)
    if not ipaddress.ip_address(socket.gethostbyname(address.hostname)).is_loopback:
        raise SystemExit("Load is sent to loopback addresses only")
    if not shutil.which("wrk"):
        raise SystemExit("The benchmark needs wrk: install it with your package manager")
    with tempfile.NamedTemporaryFile() as file:
        file.writelines(request.encode(address.netloc) + b"\0" for request in requests)
        file.flush()
        command = [
            *(
                "wrk",
                "-t1",
                f"-c{connections if seconds else min(connections, len(requests))}",
                "--timeout",
                "60s",
            ),
            *(f"-d{seconds or _LONGEST_RUN_SECONDS}s", "-s", _SCRIPT, target.url),
            *("--", file.name, "cycle" if seconds else "once"),
        ]
        cpu_before = target.cpu_seconds()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            for line in wrk.stdout:
                if line.startswith("finished"):
                    wrk.send_signal(signal.SIGINT)
                elif line.startswith("result"):
                    count, duration_us, size, failed, p50, p99 = map(int, line.split()[1:])
    if failed or not count:
        raise SystemExit(f"{failed} of {count} requests like {requests[0].path} failed")
    return Result(
        requests=count,
        per_second=count / duration_us * 1e6,
        p50_ms=p50 / 1000,
        p99_ms=p99 / 1000,
        kilobytes=size / count / 1000,
        cpu_us=(target.settled_cpu_seconds() - cpu_before) / count * 1e6,
        megabytes=target.largest_process_megabytes(),
    )
