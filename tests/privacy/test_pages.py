"""Every visibility, by every relation, by every page of the web app."""

import asyncio
import re
from collections import defaultdict

import pytest

from chirrup.web.routing import Access, all_pages
from tests.privacy.pages import (
    CITING_POSTS,
    FINDING_POSTS,
    IGNORING_BLOCKS,
    SHOWING_NO_WORDS,
    STREAMING_POSTS,
    TAKING_A_POST,
    WITHOUT_POSTS,
)
from tests.privacy.test_matrix import MISSING
from tests.privacy.world import KINDS, MAY_SEE, World, kinds_shown
from tests.support.web import browser_of


@pytest.fixture
async def world(server):
    world = await World(server).build()
    for reader in world.readers.values():
        reader.browser = await browser_of(reader.person)
        reader.token = await reader.browser.token()
    return world


def may_see(name, relation):
    return MAY_SEE[relation] | (MAY_SEE["logged_out"] if name in IGNORING_BLOCKS else set())


def for_the_staff():
    return [page for page in all_pages() if page.access >= Access.MODERATOR]


async def send(reader, method, address, fields):
    if method == "GET":
        return await reader.browser.http.get(address)
    return await reader.browser.http.post(address, data={"csrf": reader.token} | fields)


def test_every_page_is_classified():
    with_posts = {*TAKING_A_POST, *FINDING_POSTS, *STREAMING_POSTS, *CITING_POSTS}
    names = {page.name for page in all_pages()} - {page.name for page in for_the_staff()}
    assert names == with_posts | WITHOUT_POSTS, "bring tests/privacy/pages.py up to date"
    assert not with_posts & WITHOUT_POSTS


async def test_no_page_finds_a_hidden_post(world):
    async def sweep(relations, doors):
        shown = defaultdict(set)

        async def open_every_page(relation):
            reader = world.readers[relation]
            for name, door in doors.items():
                for address in door(world, reader):
                    response = await send(reader, "GET", address, {})
                    assert response.status_code < 500, address
                    shown[name, relation] |= kinds_shown(response.text)

        await asyncio.gather(*map(open_every_page, relations))
        return shown

    # This fills the caches, and shows that each page does lead to the posts.
    before = await sweep(("self", "blocked", "screening", "logged_out"), FINDING_POSTS)
    leading = {name for (name, _), kinds in before.items() if kinds}
    assert leading >= FINDING_POSTS.keys() - SHOWING_NO_WORDS

    await world.break_ties()
    after = await sweep(MAY_SEE, FINDING_POSTS)
    leaks = {key: kinds - may_see(*key) for key, kinds in after.items()}
    assert {key: kinds for key, kinds in leaks.items() if kinds} == {}
    assert {relation: after["GET /@{name}", relation] for relation in MAY_SEE} == MAY_SEE

    for method, path in map(str.split, WITHOUT_POSTS):
        if method == "GET" and "{" not in path:
            http = world.readers["mentioned"].browser.http
            assert not kinds_shown((await http.get(path, follow_redirects=False)).text), path


async def test_a_hidden_post_answers_as_a_missing_one(world):
    await world.break_ties()
    own_view = await world.as_the_author_sees_them()

    async def outcomes(reader, name, id):
        method, door = name.split()[0], TAKING_A_POST[name]
        responses = [await send(reader, method, *each) for each in door(world, id)]
        # A page repeats its own address, and the composer has a new key each time.
        return [
            (each.status_code, re.sub(rf'{id}|"key" value="\w+"', "", each.text))
            for each in responses
        ]

    async def try_every_page(relation):
        reader = world.readers[relation]
        for name in TAKING_A_POST:
            missing = await outcomes(reader, name, MISSING)
            for kind in set(KINDS) - may_see(name, relation):
                hidden = await outcomes(reader, name, world.posts[kind]["id"])
                assert hidden == missing, (name, relation, kind)

    await asyncio.gather(*map(try_every_page, ("follower", "removed", "blocked", "logged_out")))
    assert await world.as_the_author_sees_them() == own_view
    # So each of those requests is one that can succeed.
    for name in TAKING_A_POST:
        reader = world.readers["follower" if "report" in name or "vote" in name else "self"]
        found = await outcomes(reader, name, world.posts["public"]["id"])
        assert {status for status, _ in found} == {200}, name


async def test_the_staffs_pages_refuse_members_and_every_form_needs_its_token(server):
    browser = await browser_of(await server.person("ada"))
    token = await browser.token()
    for page in all_pages():
        address = re.sub(r"\{\w+\}", "1", page.path)
        if page.access >= Access.MODERATOR:
            response = await browser.http.request(page.method, address, params={"csrf": token})
            assert (response.status_code, "page is for" in response.text) == (403, True), page.name
        elif page.method == "POST" and page.name != "POST /oauth/authorize":
            response = await browser.http.post(address)
            assert (response.status_code, "another site" in response.text) == (403, True), page.name
