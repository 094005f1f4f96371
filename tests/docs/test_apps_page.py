import asyncio
import os
import re
import sys
from pathlib import Path

from tests.support.process import Process
from tests.support.waiting import until

DOCS = Path(__file__).parents[2] / "docs"
BOT = DOCS / "examples" / "dice_bot.py"


def test_the_page_shows_the_example_as_it_is():
    assert BOT.read_text().partition("\n\n")[2] in (DOCS / "apps.md").read_text()


async def test_the_bot_answers_a_mention_as_privately_as_it_was_asked(server):
    ada, dice, eve = await server.people("ada dice eve")
    question = await ada.post("@dice roll", visibility="direct")
    await server.settle()

    async def is_dealt_with():
        return await dice.get("notifications") == []

    with Process(server.settings, with_worker=False) as process:
        variables = os.environ | {"TOKEN": dice.token, "NO_PROXY": "127.0.0.1"}
        bot = await asyncio.create_subprocess_exec(sys.executable, BOT, process.url, env=variables)
        try:
            await until(is_dealt_with, "the bot has answered")
        finally:
            bot.kill()
            await bot.wait()
    [reply] = (await ada.get(f"statuses/{question['id']}/context"))["descendants"]
    assert re.search("You rolled [1-6]", reply["content"])
    assert reply["account"]["bot"]
    assert (await eve.call("GET", f"statuses/{reply['id']}")).status_code == 404
