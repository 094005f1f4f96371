import asyncio

import pytest
from typer.testing import CliRunner

from chirrup.cli.commands.site import app
from chirrup.model.errors import Refusal
from tests.support.images import PIXEL_GIF
from tests.support.process import environment
from tests.support.server import Server


@pytest.fixture
def site(new_store):
    """A server that stays open, with its caches, while commands run beside it."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        server = runner.run(Server(**new_store()).start())
        yield Site(runner, server)
        runner.run(server.stop())


class Site:
    def __init__(self, runner, server):
        self._runner, self._environment = runner, environment(server.settings)
        self._alice = runner.run(server.person("alice"))

    def get(self, path):
        return self._runner.run(self._alice.get(path))

    def command(self, *arguments):
        words = list(map(str, arguments))
        result = CliRunner().invoke(app, words, env=self._environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output


def test_rules_reach_the_running_server(site):
    assert site.get("instance/rules") == []
    site.command("rule", "add", "Be kind", "--hint", "Even when wrong")
    site.command("rule", "add", "No spam")
    kind, spam = site.get("instance/rules")
    assert (kind["text"], kind["hint"], spam["hint"]) == ("Be kind", "Even when wrong", "")

    site.command("rule", "remove", kind["id"])
    assert site.command("rule", "list") == f"{spam['id']}\tNo spam\n"
    assert site.get("/api/v2/instance")["rules"] == [spam]
    with pytest.raises(Refusal, match="There is no rule"):
        site.command("rule", "remove", kind["id"])


def test_a_document_comes_from_a_file(site, tmp_path):
    file = tmp_path / "privacy.txt"
    file.write_text("We keep little.\n", encoding="utf-8-sig")
    site.command("document", "privacy", file)
    assert site.get("instance/privacy_policy")["content"] == "<p>We keep little.</p>"
    file.write_bytes(PIXEL_GIF)
    with pytest.raises(Refusal, match="not text in UTF-8"):
        site.command("document", "privacy", file)


def test_an_emoji_is_named_after_its_file(site, tmp_path):
    (tmp_path / "wave.gif").write_bytes(PIXEL_GIF)
    site.command("emoji", "add", tmp_path / "wave.gif", "--category", "Hands")
    assert site.command("emoji", "list") == "wave\tHands\n"
    assert len(site.get("custom_emojis")) == 1
    site.command("emoji", "remove", ":wave:")
    assert site.get("custom_emojis") == []


def test_announcements_come_and_go(site):
    site.command("announcement", "add", "Down\ntonight", "--days", 1)
    [announcement] = site.get("announcements")
    assert announcement["starts_at"] < announcement["ends_at"]
    assert site.command("announcement", "list") == f"{announcement['id']}\tDown tonight\n"
    site.command("announcement", "remove", announcement["id"])
    assert site.get("announcements") == []
