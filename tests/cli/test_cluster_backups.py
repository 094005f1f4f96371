"""The way that docs/hosting.md describes, with the Valkey that the old data was cached in."""

import pytest

from tests.support.checks import differences
from tests.support.server import ids


@pytest.fixture(params=["into a new database", "over the same one"])
def restore(request, postgres, new_cluster_store):
    def restore(file, url):
        options = ["--no-owner", "--single-transaction"]
        if request.param == "over the same one":
            options += ["--clean", "--if-exists"]
        else:
            url = new_cluster_store()["database_url"]
            postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public", url)
        postgres.run("pg_restore", *options, f"--dbname={url}", file)
        return url

    return restore


async def test_a_dump_brings_back_that_moment_and_nothing_later(server, postgres, restore):
    ada, bob = await server.people("ada bob")
    await bob.follow(ada)
    old = await ada.post("A heron")
    await server.settle()
    unhandled = await ada.post("@bob no worker has seen this")
    url = server.settings["database_url"]
    postgres.run("pg_dump", "--format=custom", "--file=dump", url)

    later, eve = await ada.post("Too late"), await server.person("eve")
    await ada.delete(old)
    await bob.act("favourite", unhandled)
    assert (
        ids(await bob.home()) == ids(await eve.get("timelines/public")) == ids([later, unhandled])
    )
    await server.stop()
    await server.restart(database_url=restore("dump", url))

    assert (await eve.call("GET", "timelines/home")).status_code == 401
    assert (await bob.call("GET", f"statuses/{later['id']}")).status_code == 404
    new = await ada.post("@bob again")
    home = await bob.home()
    assert ids(home) == ids([new, unhandled, old])
    assert not home[1]["favourited"]
    assert [each["status"]["id"] for each in await bob.get("notifications")] == ids(home[:2])
    assert await differences(server) == []
