"""The files in deploy/, with the real nginx and systemd."""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from PIL import Image
from websockets.sync.client import connect

from bench.services.service import Service, find_program, free_port
from tests.support.media import encoded
from tests.support.process import Process

DEPLOY = Path(__file__).parents[2] / "deploy"


class Nginx(Service):
    """The example, with only its ports and paths changed."""

    def __init__(self, upstream_port, port):
        super().__init__()
        self.port, self.plain_port, folder = port, free_port(), self.folder
        folder.chmod(0o755)  # under root, its workers run as another user
        make = (
            "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=a"
        )
        command = ["openssl", *make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
        site = re.sub(r"listen \[::\].*", "", (DEPLOY / "nginx.conf").read_text())
        for real, own in {
            "127.0.0.1:3000": f"127.0.0.1:{upstream_port}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "/etc/letsencrypt/live/example.social": folder,
            "/var/log/nginx": folder,
        }.items():
            assert real in site
            site = site.replace(real, str(own))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log off; {paths}\n{site} }}"
        )

    def command(self):
        return [str(find_program("nginx")), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """nginx, and ada's client through it."""
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    settings = {"data": tmp_path_factory.mktemp("data"), "url": url, "trusted_proxies": "127.0.0.1"}
    with Process(settings | {"rate_limit_scale": 1}) as server, Nginx(server.port, port) as nginx:
        nginx.token = server.token("ada")
        headers = {"Authorization": f"Bearer {nginx.token}"}
        options = {"verify": nginx.trust, "trust_env": False, "timeout": 60}
        with httpx.Client(base_url=url, headers=headers, **options) as ada:
            yield nginx, ada


def test_pages_and_the_api_come_over_https(site):
    nginx, ada = site
    status = ada.post("/api/v1/statuses", data={"status": "Through the proxy"}).json()
    page = ada.get(status["url"])
    assert (page.url.scheme, "Through the proxy" in page.text) == ("https", True)
    assert "max-age" in page.headers["strict-transport-security"]
    assert ada.get("/api/v1/timelines/home").headers["content-encoding"] == "gzip"
    plain = httpx.get(f"http://127.0.0.1:{nginx.plain_port}/@ada", trust_env=False)
    assert plain.headers["location"] == "https://example.social/@ada"


def test_both_kinds_of_stream_pass_at_once_and_no_token_is_logged(site):
    nginx, ada = site
    address = (
        f"wss://127.0.0.1:{nginx.port}/api/v1/streaming?stream=user&access_token={nginx.token}"
    )
    with (
        connect(address, ssl=nginx.trust, proxy=None) as websocket,
        ada.stream("GET", "/api/v1/streaming/user", timeout=10) as events,
    ):
        id = ada.post("/api/v1/statuses", data={"status": "Live"}).json()["id"]
        assert any(id in line for line in events.iter_lines())
        assert any(id in json.loads(websocket.recv(10))["payload"] for _ in range(2))
    ada.get("/reset/a-secret-key")
    ada.get("/health", params={"access_token": nginx.token})
    ada.get("/health")
    logged = "".join(path.read_text() for path in nginx.folder.glob("*.log"))
    assert ('"/health" 200' in logged, '"/reset/-"' in logged) == (True, True)
    assert nginx.token not in logged


def test_a_big_upload_passes_and_an_endless_one_gets_chirrups_refusal(site):
    _, ada = site
    noise = encoded(Image.frombytes("RGB", (1700, 1700), os.urandom(3 * 1700**2)), "PNG")
    assert len(noise) > 8 * 2**20
    media = ada.post("/api/v2/media", files={"file": noise}).json()
    assert ada.get(media["url"], headers={"Range": "bytes=0-9"}).status_code == 206
    refused = ada.post("/api/v1/statuses", data={"status": "?" * 2**22})
    assert (refused.status_code, "error" in refused.json()) == (413, True)


def test_each_visitor_has_limits_of_their_own_and_cannot_forge_others(site):
    nginx, ada = site

    def left_for(address, **headers):
        transport = httpx.HTTPTransport(verify=nginx.trust, local_address=address)
        with httpx.Client(transport=transport, headers=headers, trust_env=False) as visitor:
            answer = visitor.get(ada.base_url.join("/api/v1/timelines/public"))
        return int(answer.headers["x-ratelimit-remaining"])

    first = left_for("127.0.0.2")
    forged = [left_for("127.0.0.2", **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(20)]
    assert forged[-1] < first
    assert left_for("127.0.0.3") == first


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "chirrup.service"
    text = (DEPLOY / unit.name).read_text()
    unit.write_text(text.replace("/opt/chirrup/bin/chirrup", sys.executable))
    analyze = find_program("systemd-analyze")
    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    scored = [analyze, "security", "--offline=yes", "--threshold=20", unit]
    subprocess.run(scored, check=True)
