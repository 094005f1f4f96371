"""Makes `format-N.zip`, a small data folder, and `format-N.json`, what its API answered.

Run it once for each format, with the code that was released with that format:

    cd THAT_CHECKOUT && PYTHONPATH=src:. python PATH/TO/make_fixture.py
"""

import asyncio
import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path

from chirrup.model import clock
from chirrup.store.schema import CURRENT_VERSION
from tests.support.login import PASSWORD, register
from tests.support.media import picture, recording, send, upload
from tests.support.server import URL, Server
from tests.support.tour import Tour

SETTINGS = 'title = "The old pond"\nmax_characters = 1000\npassword_grant = true\n'
READS = """accounts/verify_credentials preferences timelines/home timelines/public notifications
    /api/v2/notifications notifications/requests /api/v2/notifications/policy conversations
    markers?timeline[]=home favourites bookmarks blocks mutes follow_requests endorsements lists
    followed_tags featured_tags /api/v2/filters filters scheduled_statuses announcements
    custom_emojis instance/rules instance/extended_description instance/privacy_policy
    chirrup/feeds/weights timelines/tag/cats /api/v2/search?q=cats&type=statuses"""


async def fill(server):
    tour = await Tour(server).build()
    alice, bob = tour.alice, tour.bob
    files = {name: (name, picture()) for name in ("avatar", "header")}
    await bob.request("PATCH", "accounts/update_credentials", files=files)
    await bob.post("A film", media_ids=[(await upload(bob, recording()))["id"]])
    await bob.post("For followers: naïve 猫 🐈", visibility="private")
    await bob.delete(await bob.post("A post that was deleted"))
    await alice.ok("PUT", "chirrup/feeds/weights", recency=0.5)
    app = await register(server)
    await server.run_jobs()
    # No consumer sees these.
    late = await tour.carol.post("@alice late news of #cats")
    await bob.act("favourite", late)
    await tour.dave.act("favourite", tour.own)
    queued = (await send(bob, recording())).json()["id"]
    return tour, {"app": app, "password": PASSWORD, "queued_upload": queued}


async def answers(server, tour):
    alice, bob, found = tour.alice.on(server), tour.bob.on(server), {}
    paths = [*READS.split(), tour.upload, tour.list, f"{tour.list}/accounts"]
    paths += [f"timelines/list/{tour.list_id}", f"accounts/relationships?id[]={bob.id}"]
    for person in alice, bob:
        paths += [f"accounts/{person.id}/{each}" for each in ("statuses", "followers", "following")]
    for status in tour.own, tour.theirs:
        parts = ("", "/context", "/history", "/favourited_by", "/reblogged_by")
        paths += [f"statuses/{status['id']}{part}" for part in parts]
    found["alice"] = {path: await alice.get(path) for path in paths}
    found["bob"] = {path: await bob.get(path) for path in ("timelines/home", "notifications")}
    return found


async def main():
    target = Path(__file__).with_name(f"format-{CURRENT_VERSION}")
    with tempfile.TemporaryDirectory() as scratch:
        data, copy = Path(scratch, "data"), Path(scratch, "copy")
        server = await Server(data=data).start()
        tour, facts = await fill(server)
        await server.stop()
        (data / "chirrup.toml").write_text(SETTINGS)
        shutil.make_archive(str(target), "zip", data)
        facts |= {
            "made_at": clock.now(),
            "tokens": {"alice": tour.alice.token, "bob": tour.bob.token},
        }

        server = await Server(data=shutil.copytree(data, copy)).start()
        await server.settle()
        facts["answers"] = await answers(server, tour)
        urls = set(re.findall(rf'"({URL}/(?:media|emoji)/[^"]+)"', json.dumps(facts["answers"])))
        facts["files"] = {
            url: hashlib.sha256((await server.http.get(url)).raise_for_status().content).hexdigest()
            for url in sorted(urls)
        }
        await server.stop()
    target.with_suffix(".json").write_text(json.dumps(facts) + "\n")


asyncio.run(main())
