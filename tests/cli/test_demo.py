import asyncio

import pytest

from chirrup.actions.accounts import create_account
from chirrup.actions.follows import follow
from chirrup.actions.relations import block
from chirrup.cli.demo.living import Town
from chirrup.cli.demo.script import Line, read_script
from chirrup.cli.demo.stage import Stage
from chirrup.cli.wiring import deployed
from chirrup.model.paging import Span
from chirrup.model.settings import Settings
from chirrup.reads.scene import Scene
from chirrup.reads.timelines import home_timeline

SCRIPT = read_script()


def test_nothing_is_said_twice_and_every_picture_is_described():
    lines = SCRIPT.posts + SCRIPT.later + SCRIPT.replies
    assert len({line.text for line in lines}) == len(lines)
    assert all(picture.alt for line in lines for picture in line.pictures)


@pytest.mark.parametrize("lines", [SCRIPT.posts, SCRIPT.later])
def test_answers_and_quotes_follow_their_posts(lines):
    said = {None}
    for line in lines:
        assert {line.answers, line.quotes} <= said
        said.add(line.key)


def test_the_town_goes_on_where_it_stopped_and_answers_the_visitor(tmp_path):
    async def story():
        async with deployed(Settings(data=tmp_path, link_cards=False)) as (core, _, _):
            stage = Stage(core, {})
            visitor, *others = [await create_account(core, each.name) for each in SCRIPT.accounts]
            for other in others:
                await follow(core, visitor, other)

            async def run(beats, *said):
                town = Town(core)
                for text in said:
                    await stage.post(Line("demo", text))
                for _ in range(beats):
                    await town.beat()
                page = await home_timeline(Scene(core, await stage.viewer("demo")), Span(40))
                return [post.text for post in reversed(page.items) if post.text]

            first, second, third = (line.text for line in SCRIPT.later[:3])
            answer = f"@demo {SCRIPT.replies[0].text}"
            assert await run(4, "Anyone in?") == ["Anyone in?", answer, first]
            assert (await run(9))[3:] == [second, third]
            await block(core, visitor, await stage.id_of(SCRIPT.replies[1].by))
            assert (await run(1, "Quiet, please"))[-1] == "Quiet, please"

    asyncio.run(story())
