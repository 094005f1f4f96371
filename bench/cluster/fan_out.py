"""Deliveries per CPU-second and bytes per entry, beside a pipeline of ZADDs."""

import asyncio
import random
from array import array
from collections import defaultdict
from dataclasses import replace

import glide

from bench.network import real_texts
from bench.report import print_row
from chirrup.actions.posts import Draft, create_post
from chirrup.backends.caches import Delivery
from chirrup.backends.valkey.topology import Place, Topology
from chirrup.derived.shared_freshness import WINDOWS
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.relations import Tie
from chirrup.model.viewer import Viewer
from chirrup.model.windows import Window
from chirrup.timelines.streams import INBOX
from chirrup.worker.consuming import Cursor

_AUTHORS = 500
_POSTS = 5000
_FULL = 800
_TAIL = 96  # deliveries between two compactions of a window
_SORTED_SETS = 500


async def fan_out(rig, seed):
    print("\n### Fan-out, into full inboxes\n")
    columns = ["Deliveries per CPU-second", "Chirrup µs", "Valkey µs", "PostgreSQL µs"]
    print_row(["Way", *columns, "Bytes per entry"])
    print_row(["---", *["--:"] * 5])
    async with Topology(rig.settings["valkey_url"]).visiting(Place()) as client:
        async with rig.deployed() as (core, worker, _):
            await worker.drain()
            per_post = await _packed(rig, core, client, random.Random(seed))
            await core.caches.clear()  # the inboxes were made up
        await _sorted_sets(rig, client)
    print(f"\nA post went to {per_post:.0f} inboxes on average.")


async def _packed(rig, core, client, chance):
    """The whole consumer: it reads the log and the follows, expires, delivers and publishes."""
    followers = await _sample_followers(core.db, chance)
    readers = list({reader for own in followers.values() for reader in own})
    empty = await _memory(client)
    await _fill_inboxes(core, readers)
    authors, texts = chance.choices(list(followers), k=_POSTS), real_texts()

    async def write(own):
        for author in own:
            await core.freshness.before_read()
            await create_post(core, Viewer(author), Draft(text=chance.choice(texts)))

    before_posts = await _memory(client)
    await asyncio.gather(*(write(authors[n::8]) for n in range(8)))
    of_posts = await _memory(client) - before_posts

    cursor = Cursor(core, WINDOWS)
    await cursor.assign(set(range(core.db.partitions)))
    before = rig.cpu_seconds()
    handled = await cursor.catch_up()
    await cursor.save()
    after = rig.cpu_seconds()
    assert handled == _POSTS
    deliveries = sum(len(followers[author]) for author in authors)
    size = (await _memory(client) - empty - of_posts) / len(readers) / _FULL
    _print("Chirrup", deliveries, before, after, size)
    return deliveries / _POSTS


async def _sample_followers(db, chance):
    """Authors are drawn as the followees of random follows, so the popular ones post more."""
    sql = f"SELECT target_id FROM relations WHERE kind = {Tie.FOLLOW} ORDER BY id"
    authors = chance.sample(await db.column(sql), _AUTHORS)
    followers = defaultdict(list)
    for author, reader in await db.fetch(
        f"""SELECT target_id, account_id FROM relations
        WHERE kind = {Tie.FOLLOW} AND target_id = ANY($1)""",
        authors,
    ):
        followers[author].append(reader)
    return followers


async def _fill_inboxes(core, readers):
    """Each at another point between two compactions, as on a server that has run for long."""
    old = [first_id_at(clock.now() - clock.DAY + n) for n in range(_FULL + _TAIL)]

    async def load(core, keys):
        return dict.fromkeys(keys, Window(array("q", old[:_FULL]), 1))

    await core.load(replace(INBOX.windows, load=load), readers)
    later = enumerate(old[_FULL:])
    await core.caches.deliver(
        [Delivery(INBOX.windows, readers[: len(readers) * n // _TAIL], id) for n, id in later]
    )


async def _sorted_sets(rig, client):
    """The usual way: add and trim, pipelined. It is spared the log and the follows."""
    keys = [f"baseline:{n}" for n in range(_SORTED_SETS)]
    ids = [first_id_at(clock.now() + n) for n in range(_FULL + 100)]
    empty = await _memory(client)
    for key in keys:
        await client.zadd(key, {str(id): id for id in ids[:_FULL]})
    size = (await _memory(client) - empty) / len(keys) / _FULL
    before = rig.cpu_seconds()
    for id in ids[_FULL:]:
        batch, member = glide.Batch(is_atomic=False), str(id)
        for key in keys:
            batch.custom_command(["ZADD", key, member, member])
            batch.custom_command(["ZREMRANGEBYRANK", key, "0", f"-{_FULL + 1}"])
        await client.exec(batch, raise_on_error=True)
    _print("ZADD pipeline", len(keys) * len(ids[_FULL:]), before, rig.cpu_seconds(), size)
    await client.delete(keys)


async def _memory(client):
    lines = (await client.custom_command(["INFO", "memory"])).decode().split()
    return next(int(line.partition(":")[2]) for line in lines if line.startswith("used_memory:"))


def _print(way, deliveries, before, after, size):
    spent = [end - start for start, end in zip(before, after, strict=True)]
    parts = [f"{seconds / deliveries * 1e6:.2f}" for seconds in spent]
    print_row([way, f"{deliveries / sum(spent):,.0f}", *parts, f"{size:.1f}"])
