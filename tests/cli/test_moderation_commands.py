import asyncio

from tests.support.process import chirrup
from tests.support.trends import all_like, all_post, trending

LINK = "https://news.example/story"


async def run(server, *arguments, check=True):
    return await asyncio.to_thread(chirrup, server.settings, *arguments, check=check)


async def test_trends_are_hidden_and_restored_beside_a_running_server(server):
    ann, *fans = people = await server.people("ann bob cy di")
    [status, *_] = await all_post(people, f"#Café {LINK}")
    await all_like(fans, status)
    assert await trending(ann) == ["Café"]

    hidden = ("#CAFE", f"{LINK}?utm_source=x", status["url"])
    await asyncio.gather(*(run(server, "trend", "hide", what) for what in hidden))
    for kind in ("tags", "links", "statuses"):
        assert await ann.get(f"trends/{kind}") == []
    await run(server, "trend", "restore", "cafe")
    assert (await run(server, "trend", "list")).stdout.splitlines() == [
        "tag\tcafe\t4 accounts\tusually 0",
        f"post\t{status['id']}\t3 accounts\tusually 0\thidden",
        f"link\t{LINK}\t4 accounts\tusually 0\thidden",
    ]
    assert "not a hashtag" in (await run(server, "trend", "hide", "a b", check=False)).stderr


async def test_a_suspension_reaches_the_running_server(server):
    ann = await server.person("ann")
    await ann.post()
    await run(server, "account", "suspend", "@ann")
    assert (await ann.call("GET", "timelines/home")).status_code == 403
    await run(server, "account", "restore", "ann")
    assert len(await ann.home()) == 1


async def test_roles_and_invitations(server):
    ann = await server.person("ann")
    await run(server, "account", "role", "ann", "admin")
    link, refused = await asyncio.gather(
        run(server, "account", "invite", "ann", "--uses", "3"),
        run(server, "account", "role", "ann", "member", check=False),
    )
    assert "last admin" in refused.stderr
    [invitation] = await ann.get("chirrup/invitations")
    assert (invitation["url"], invitation["max_uses"]) == (link.stdout.strip(), 3)
