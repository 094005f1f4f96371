import asyncio

import pytest

from tests.support.images import PIXEL_GIF
from tests.support.process import chirrup


@pytest.fixture
def command(server):
    """Runs a command beside the running server. Gives what it printed, or its refusal."""

    async def run(*arguments, check=True):
        result = await asyncio.to_thread(chirrup, server.settings, *arguments, check=check)
        return result.stderr if result.returncode else result.stdout

    return run


async def test_rules_reach_the_running_server(server, command):
    assert await server.anonymous.get("instance/rules") == []
    await command("rule", "add", "Be kind", "--hint", "Even when wrong")
    [rule] = (await server.anonymous.get("/api/v2/instance"))["rules"]
    assert (rule["text"], rule["hint"]) == ("Be kind", "Even when wrong")
    assert await command("rule", "list") == f"{rule['id']}\tBe kind\n"
    await command("rule", "remove", rule["id"])
    assert await server.anonymous.get("instance/rules") == []


async def test_a_document_comes_from_a_file(server, command, tmp_path):
    file = tmp_path / "privacy.txt"
    file.write_text("We keep little.\n", encoding="utf-8-sig")
    await command("document", "privacy", file)
    file.write_bytes(PIXEL_GIF)
    assert "not text in UTF-8" in await command("document", "privacy", file, check=False)
    policy = await server.anonymous.get("instance/privacy_policy")
    assert policy["content"] == "<p>We keep little.</p>"


async def test_an_emoji_is_named_after_its_file(server, command, tmp_path):
    (tmp_path / "wave.gif").write_bytes(PIXEL_GIF)
    await command("emoji", "add", tmp_path / "wave.gif", "--category", "Hands")
    assert await command("emoji", "list") == "wave\tHands\n"
    assert len(await server.anonymous.get("custom_emojis")) == 1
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
