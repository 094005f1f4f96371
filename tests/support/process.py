"""The real `chirrup` command, and real servers on loopback."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import httpx

from bench.services.service import free_port
from tests.support.server import ROOMY

COMMAND = [sys.executable, "-m", "chirrup"]
_SOURCE = Path(__file__).parents[2] / "src"


def environment(settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CHIRRUP_")}
    own = {f"CHIRRUP_{name.upper()}": str(value) for name, value in (ROOMY | settings).items()}
    return inherited | own | {"PYTHONPATH": str(_SOURCE), "CHIRRUP_LINK_CARDS": "off"}


def chirrup(settings, *arguments, check=True):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(settings),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


class Process:
    """`chirrup serve`, for a `with` block. In a cluster, a `chirrup worker` runs beside it."""

    def __init__(self, settings, *arguments, command="serve", with_worker=True):
        self.settings = settings
        needs_worker = with_worker and command == "serve" and "database_url" in settings
        self.worker = Process(settings, command="worker") if needs_worker else None
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._arguments = [command, "--port", str(self.port), *map(str, arguments)]

    def __enter__(self):
        return self.launch().wait_until_ready()

    def launch(self):
        if self.worker:
            self.worker.launch()
        self._output = Path(self.settings["data"]) / f"output-{self.port}.txt"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [*COMMAND, *self._arguments],
                env=environment(self.settings),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self

    def wait_until_ready(self):
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            # Not httpx, which loads every certificate for each new client.
            with (
                contextlib.suppress(OSError),
                contextlib.closing(HTTPConnection("127.0.0.1", self.port, 5)) as http,
            ):
                http.request("GET", "/health")
                # The greeting comes a moment after the first answer.
                if http.getresponse().status == 200 and self.output():
                    if self.worker:
                        self.worker.wait_until_ready()
                    return self
            time.sleep(0.05)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.output()}")

    def __exit__(self, *exception):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.kill()

    def kill(self):
        """`kill -9`, to every process of the server at once."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        if self.worker:
            self.worker.kill()

    def output(self):
        return self._output.read_text()

    def token(self, name, *options):
        """Makes an account."""
        chirrup(self.settings, "account", "create", name, *options)
        return chirrup(self.settings, "token", name).stdout.strip()

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=30)
