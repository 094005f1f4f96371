"""The CPU that trends take for each post and like: reading the log, counting, storing, ranking."""

import asyncio
import random
from functools import partial
from time import process_time

from bench.network import real_texts
from bench.report import print_row
from bench.trends.events import crisis_texts
from bench.trends.people import ACCOUNT_IDS, add_accounts
from chirrup.actions.publishing import publish
from chirrup.derived.registry import CONSUMERS
from chirrup.derived.trends import CONSUMER, rank_trends
from chirrup.model.events.posts import Marked
from chirrup.model.posts import Mark, Post
from chirrup.model.text import find_entities, tags_in
from chirrup.store import marks
from chirrup.worker.consuming import Cursor

_ROUNDS = 4
_SECONDS_A_ROUND = 4  # as between two rankings
_WRITES_A_SECOND = 4000
_AT_ONCE = 100


async def run(core, options):
    chance = random.Random(options.seed)
    await add_accounts(core)
    cursor = Cursor(core, next(each for each in CONSUMERS if each.name == CONSUMER))
    await cursor.assign({0})
    posts = []

    async def post(texts, tx):
        made = Post(tx.new_id(), chance.choice(ACCOUNT_IDS), text=chance.choice(texts))
        posts.append(made)
        await publish(tx, made, tuple(tags_in(find_entities(made.text))), pulled=True)

    async def like(tx):
        liked = posts[int(len(posts) ** chance.random()) - 1]  # a few posts get most of them
        account_id = chance.choice(ACCOUNT_IDS)
        if await marks.add(tx, account_id, liked.id, Mark.LIKE, tx.new_id()):
            tx.emit(Marked(Mark.LIKE, account_id, liked.id, liked.account_id))

    print("\n### Trends: CPU, with reading the log and all SQL\n")
    print_row(["Writes", "Counting µs", "Ranking µs", "Per CPU-second"])
    print_row(["---", "--:", "--:", "--:"])
    for name, write in (
        ("Ordinary posts", partial(post, real_texts())),
        ("Posts about crises, rich in links", partial(post, crisis_texts())),
        ("Likes", like),
    ):
        handled = counting = ranking = 0
        for _ in range(_ROUNDS):
            for _ in range(_SECONDS_A_ROUND):
                for _ in range(_WRITES_A_SECOND // _AT_ONCE):
                    await asyncio.gather(*(core.write(0, write) for _ in range(_AT_ONCE)))
                started = process_time()
                handled += await cursor.catch_up()
                counting += process_time() - started
            started = process_time()
            await rank_trends(core)
            ranking += process_time() - started
        costs = (f"{seconds / handled * 1e6:.1f}" for seconds in (counting, ranking))
        print_row([name, *costs, f"{handled / (counting + ranking):,.0f}"])
