from itertools import product

import pytest

from chirrup.store import views
from tests.support.media import upload
from tests.support.server import ids


async def test_pages_below_the_window_are_what_the_window_would_give(start_server):
    server = await start_server()
    ada, fan, named, stranger = await server.people("ada fan named stranger")
    await fan.follow(ada)
    for visibility in ("public", "unlisted", "private", "direct"):
        other = await stranger.post()
        await ada.reply(await ada.post("#Café", visibility=visibility), visibility=visibility)
        await ada.reply(other, "@named #cafe", visibility=visibility)
        if visibility != "direct":
            await ada.act("reblog", other, visibility=visibility)
    readers = (ada, fan, named, stranger, server.anonymous)
    choices = ({}, {"exclude_replies": 1}, {"exclude_reblogs": 1}, {"tagged": "CAFÉ"})
    path = f"accounts/{ada.id}/statuses"
    expected = [ids(await who.get(path, **choice)) for who, choice in product(readers, choices)]
    assert [len(page) for page in expected[::4]] == [15, 12, 10, 8, 8]

    await server.restart(window_size=1)

    for (who, choice), page in zip(product(readers, choices), expected, strict=True):
        assert ids(await who.scroll(path, limit=3, **choice)) == page
        assert ids(await who.get(path, limit=3, min_id=1, **choice)) == page[-3:]


@pytest.mark.parametrize("only_media", [False, True])
async def test_hidden_and_unwanted_posts_are_not_loaded(start_server, monkeypatch, only_media):
    server = await start_server(window_size=1)
    ada = await server.person("ada")

    async def post(text, **params):
        media_ids = [(await upload(ada))["id"]] if only_media else []
        return await ada.post(text, media_ids=media_ids, **params)

    wanted = await post("#rare")
    hidden = {int((await post("hidden", visibility="private"))["id"]) for _ in range(12)}
    await server.settle()
    await server.core.caches.clear()
    loaded, load = set(), views.posts

    async def watched(db, post_ids, **options):
        loaded.update(post_ids)
        return await load(db, post_ids, **options)

    monkeypatch.setattr(views, "posts", watched)
    path = f"accounts/{ada.id}/statuses"

    assert ids(await server.anonymous.get(path, limit=2, only_media=only_media)) == [wanted["id"]]
    assert ids(await ada.get(path, tagged="rare", only_media=only_media)) == [wanted["id"]]
    in_window = set() if only_media else {max(hidden)}  # a sparse feed reads no window
    assert loaded & hidden == in_window
