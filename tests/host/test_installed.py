"""Chirrup as a user installs it: outside the checkout, and with no extras."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import process
from tests.support.media import picture
from tests.support.process import Process, chirrup

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "src", folder / "src")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "All"]:
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Shared, so that the dependencies are installed once."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def installed(request, repository, venv, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    source, pip = f"git+{repository.as_uri()}", [*PIP, "--python", venv / "bin" / "python"]
    if request.param == "wheel":
        run(*PIP, "wheel", "--no-deps", repository)
        [source] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "requirements.lock", source)
    monkeypatch.setattr(process, "COMMAND", [venv / "bin" / "chirrup"])
    monkeypatch.setattr(process, "_SOURCE", "")
    yield venv
    run(*pip, "uninstall", "--yes", "chirrup")


def assert_page_is_whole(url, text):
    with httpx.Client(trust_env=False) as browser:
        page = browser.get(url).raise_for_status()
        assert text in page.text
        parts = set(re.findall(r'<(?:link|script|img)[^>]* (?:href|src)="([^"]+)"', page.text))
        assert any(".css" in part for part in parts)
        for part in parts:
            browser.get(page.url.join(part)).raise_for_status()


def test_serve_and_demo_work_and_an_extra_is_named(installed, tmp_path):
    settings = {"data": tmp_path / "data"}
    settings["data"].mkdir()
    with Process(settings) as server, server.client(server.token("ada")) as ada:
        media = ada.post("media", files={"file": picture()}).json()
        status = ada.post("statuses", json={"status": "A heron", "media_ids": [media["id"]]}).json()
        assert_page_is_whole(status["url"], "A heron")
        assert "Problems: 0" in chirrup(settings, "doctor").stdout
    with Process(settings, "--data", tmp_path / "demo", command="demo") as demo:
        assert_page_is_whole(demo.url, "made-up network")
    assert "Traceback" not in server.output() + demo.output()

    refusal = chirrup(settings | {"s3_url": "bucket"}, "doctor", check=False).stdout
    python, _, _, _, *packages = shlex.split(re.search("Install it with: (.*)", refusal)[1])
    assert Path(python).parents[1] == installed
    assert {re.match(r"[\w-]+", each)[0] for each in packages} >= {"asyncpg", "obstore"}
    assert not [each for each in packages if "chirrup" in each]
