"""What rules and spam signals cost, and how often the signals are wrong. It needs no network."""

import asyncio
import gc
import random
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from bench.network import data_rows, real_texts
from bench.report import print_row
from chirrup.actions.moderation.content_rules import add_rules, checked
from chirrup.actions.publishing import publish
from chirrup.cli.wiring import deployed
from chirrup.derived.registry import CONSUMERS
from chirrup.derived.spam_signals import watch_for_spam
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.moderation.content_rules import ContentRule, RuleKind
from chirrup.model.posts import Post
from chirrup.model.settings import Settings
from chirrup.moderation.floods import Floods, Sighting, sketch_of
from chirrup.reads.moderation.content_rules import check_post, rulebook
from chirrup.worker.consuming import Cursor

_POSTS = 20_000
_MIX = {RuleKind.WORD: 6000, RuleKind.DOMAIN: 2500, RuleKind.LINK: 1000, RuleKind.PATTERN: 500}


def rules(bench=None):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_speed(Settings(data=Path(folder))))
    _false_alarms()


def _mixed_rules(texts, chance):
    """Made of the posts' own words, so that there are near misses and a few matches."""
    counts = Counter(word for text in texts for word in text.lower().split() if word.isalpha())
    rare = [word for word, count in counts.items() if count == 1 and len(word) > 3]
    usual = [word for word, _ in counts.most_common(3000)]
    shapes = {
        RuleKind.WORD: ("{rare}", "{rare}", "{usual} {rare}", "{rare}*"),
        RuleKind.DOMAIN: ("{rare}.com", "{usual}-{rare}.net"),
        RuleKind.LINK: ("t.co/{rare}", "{usual}.com/{rare}?id=7"),
        RuleKind.PATTERN: ("{usual}.{{0,20}}{rare}", r"\b{rare}\d+", "({usual}|free) +{rare}s?"),
    }
    for kind, count in _MIX.items():
        values = [
            chance.choice(shapes[kind]).format(rare=word, usual=chance.choice(usual))
            for word in chance.sample(rare, count)
        ]
        yield [checked(ContentRule(0, kind, value)) for value in values]


async def _speed(settings):
    chance, texts = random.Random(1), real_texts()
    english = chance.sample(texts, _POSTS)
    others = [row[-1] for row in data_rows("posts_multilingual_xlmt/posts.tsv.gz")]
    print("\n### Rules and spam signals\n")
    print_row(["Step", "CPU µs a post", "Posts matched", "Limit"])
    print_row(["---", "--:", "--:", "--:"])
    async with deployed(settings) as deployment:
        core = deployment.core
        await _check(core, "No rules", english)
        for of_kind in _mixed_rules(texts, chance):
            await add_rules(core, 0, of_kind)
        started = time.process_time()
        await rulebook(core)
        compiling = time.process_time() - started
        await _check(core, "10,000 rules, English", english, 30)
        await _check(core, "10,000 rules, eight languages", others, 30)
        cursor = Cursor(core, next(each for each in CONSUMERS if each.handle is watch_for_spam))
        await cursor.assign({0})
        for percent in (0, 5, 100):
            await _signals(core, cursor, chance.sample(texts, _POSTS), percent)
    print(f"\nLoading and compiling the rules took {compiling * 1000:.0f} ms.")


async def _check(core, name, texts, limit=""):
    posts = [Post(0, 1, text=text) for text in texts]
    started = time.process_time()
    matched = sum([bool(await check_post(core, post)) for post in posts])
    cost = (time.process_time() - started) / len(posts) * 1e6
    print_row([name, f"{cost:.1f}", f"{matched / len(posts):.1%}", str(limit)])


async def _signals(core, cursor, texts, percent_new):
    """The whole consumer: reading the log, looking at posts, and its writes."""

    async def store(number, tx):
        age = clock.HOUR if number % 100 < percent_new else 100 * clock.DAY
        post = Post(tx.new_id(), first_id_at(clock.now() - age - number), text=texts[number])
        await publish(tx, post, (), pulled=True)

    for start in range(0, len(texts), 500):
        await asyncio.gather(*(core.write(0, partial(store, n)) for n in range(start, start + 500)))
    await core.write(0, lambda tx: tx.execute("DELETE FROM flood_sightings"))
    gc.collect()  # of the posting above
    started = time.process_time()
    await cursor.catch_up()
    cost = (time.process_time() - started) / len(texts) * 1e6
    print_row([f"Signals, {percent_new}% of posts by new accounts", f"{cost:.1f}", "", ""])


def _false_alarms():
    """Every post is by another account, and those without a time all come within one hour."""
    crises = data_rows("trends_crisislex/t6_stream.tsv.gz")
    comments = list(data_rows("spam_youtube/all.tsv.gz"))
    languages = data_rows("posts_multilingual_xlmt/posts.tsv.gz")
    sets = {
        "English tweets": [(0, text) for text in real_texts()],
        "Tweets in eight languages": [(0, row[-1]) for row in languages],
        # A retweet by hand is a boost here.
        "Tweets in six disasters, by their times": sorted(
            (int(float(row[0])), row[-1]) for row in crises if "RT @" not in row[-1]
        ),
        "YouTube comments, not spam": [(0, row[-1]) for row in comments if row[-2] == "0"],
        "YouTube comments, spam": [(0, row[-1]) for row in comments if row[-2] == "1"],
    }
    print()
    print_row(["Taken for a flood", "Posts", "All by new accounts", "One in 20"])
    print_row(["---", "--:", "--:", "--:"])
    for name, posts in sets.items():
        counts = [len(flagged_among(posts[::step])) for step in (1, 20)]
        print_row([name, f"{len(posts):,}", *(f"{n:,} ({n / len(posts):.2%})" for n in counts)])
    caught = [len(flagged_among(flood)) for flood in _made_up_floods(comments)]
    print(f"\nOf {len(caught)} floods of 20 varied copies, {sum(map(bool, caught))} were noticed.")


def _made_up_floods(comments):
    """Each copy of a real spam comment mentions someone else, and has a random word put in."""
    chance = random.Random(1)
    for words in sorted({tuple(row[-1].split()) for row in comments if row[-2] == "1"}):
        copies = []
        for number in range(20):
            copy = [f"@person{number}", *words]
            copy.insert(chance.randint(1, len(copy)), chance.randbytes(3).hex())
            copies.append((0, " ".join(copy)))
        yield copies


def flagged_among(posts):
    floods, flagged, oldest = Floods(), [], 0
    sketches = [sketch_of(text) for _, text in posts]
    for number, (second, _) in enumerate(posts):
        while posts[oldest][0] < second - 3600:
            for key in sketches[oldest]:
                floods.by_key.get(key, {}).pop(oldest, None)
            oldest += 1
        if sketches[number]:
            copies, _ = floods.add(Sighting(number, number, number, sketches[number]))
            flagged += [posts[each.post_id][1] for each in copies]
    return flagged


if __name__ == "__main__":
    rules()
