import asyncio

import pytest
from typer.testing import CliRunner

from chirrup.cli.commands.site import app
from chirrup.model.errors import Refusal
from tests.support.images import PIXEL_GIF
from tests.support.process import environment


@pytest.fixture
def command(server):
    """Runs a command with connections of its own, beside the running server."""

    async def run(*arguments):
        result = await asyncio.to_thread(
            CliRunner().invoke,
            app,
            list(map(str, arguments)),
            env=environment(server.settings),
            catch_exceptions=False,
        )
        assert result.exit_code == 0, result.output
        return result.output

    return run


async def test_rules_reach_the_running_server(server, command):
    assert await server.anonymous.get("instance/rules") == []
    await command("rule", "add", "Be kind", "--hint", "Even when wrong")
    await command("rule", "add", "No spam")
    kind, spam = await server.anonymous.get("instance/rules")
    assert (kind["text"], kind["hint"], spam["hint"]) == ("Be kind", "Even when wrong", "")

    await command("rule", "remove", kind["id"])
    assert await command("rule", "list") == f"{spam['id']}\tNo spam\n"
    assert (await server.anonymous.get("/api/v2/instance"))["rules"] == [spam]
    with pytest.raises(Refusal, match="There is no rule"):
        await command("rule", "remove", kind["id"])


async def test_a_document_comes_from_a_file(server, command, tmp_path):
    file = tmp_path / "privacy.txt"
    file.write_text("We keep little.\n", encoding="utf-8-sig")
    await command("document", "privacy", file)
    policy = await server.anonymous.get("instance/privacy_policy")
    assert policy["content"] == "<p>We keep little.</p>"
    file.write_bytes(PIXEL_GIF)
    with pytest.raises(Refusal, match="not text in UTF-8"):
        await command("document", "privacy", file)


async def test_an_emoji_is_named_after_its_file(server, command, tmp_path):
    (tmp_path / "wave.gif").write_bytes(PIXEL_GIF)
    await command("emoji", "add", tmp_path / "wave.gif", "--category", "Hands")
    assert await command("emoji", "list") == "wave\tHands\n"
    await command("emoji", "remove", ":wave:")
    assert await server.anonymous.get("custom_emojis") == []


async def test_announcements_come_and_go(server, command):
    alice = await server.person("alice")
    await command("announcement", "add", "Down\ntonight", "--days", 1)
    [announcement] = await alice.get("announcements")
    assert announcement["starts_at"] < announcement["ends_at"]
    assert await command("announcement", "list") == f"{announcement['id']}\tDown tonight\n"
    await command("announcement", "remove", announcement["id"])
    assert await alice.get("announcements") == []
