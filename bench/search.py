"""Search: its cost on 100,000 posts and on a million, and that of indexing."""

import asyncio
import random
import re
import shutil
import time
from urllib.parse import urlencode

from bench.load import Request, drive
from bench.network import data_rows, real_texts, write_table
from bench.processes import chirrup_server, run_chirrup
from bench.report import print_row
from bench.session import Session
from chirrup.backends.tantivy.index import TantivyIndex
from chirrup.cli.wiring import deployed
from chirrup.model.search import Part, Term
from chirrup.model.settings import Settings
from chirrup.search.building import complete
from chirrup.search.documents import CHUNK, documents_of
from chirrup.search.slices import note_gaps

_SIZES = (100_000, 1_000_000)
_POSTS_A_DAY = 33_333
_AUTHORS = 5000
_READERS = 200
_QUERIES = 300


def search(bench):
    texts = real_texts()
    for size in _SIZES:
        settings = _network(bench, size, texts)
        tokens = (settings["data"] / "tokens.txt").read_text().split()
        with chirrup_server(settings) as target:
            time.sleep(2.5)  # the checksums are read once, soon after the start
            target.settled_cpu_seconds()
            bench.report.heading(f"Search, on {size:,} posts")
            session = Session(target, tokens, bench.options.seconds, bench.options.seed)
            for name, queries, limit in _questions(session.random, texts):
                if not bench.options.only or name.split()[0].lower() in bench.options.only:
                    requests = _requests(session, queries)
                    drive(target, requests)
                    result = drive(target, requests, session.seconds, connections=4)
                    bench.report.row(name, result, limit)


def _questions(chance, texts):
    """Words are drawn as they occur in posts, or evenly from the vocabulary, mostly rare."""
    posts = [re.findall(r"[a-z]{2,}", text.lower()) for text in texts]
    running = [word for words in posts for word in words]
    common = chance.choices(running, k=_QUERIES)
    pairs = [" ".join(words[1:3]) for words in chance.sample(posts, _QUERIES) if len(words) > 2]
    for name, queries, limit in (
        ("One word", common, 20),
        ("One rare word", chance.sample(sorted(set(running)), _QUERIES), 20),
        ("One word that no post has", [f"zq{word}" for word in common], 20),
        ("Two words", pairs, None),
        ("Phrase", [f'"{pair}"' for pair in pairs], None),
        ("Relevance of one word", [f"{word} sort:relevance" for word in common], None),
    ):
        yield name, [{"q": query, "type": "statuses"} for query in queries], limit
    yield "One word, with accounts and hashtags", [{"q": word} for word in common], None


def _requests(session, queries):
    return [
        Request(f"/api/v2/search?{urlencode(query)}", session.random.choice(session.tokens))
        for query in queries
    ]


def _network(bench, size, texts):
    """The same traffic for 3 days, or for 30."""
    settings = {"data": bench.folder / f"search-{size}"}
    tokens = settings["data"] / "tokens.txt"
    if not tokens.exists():
        chance, now = random.Random(size), int(time.time()) - 60
        rows = (
            (n, f"author{n % _AUTHORS}", now - n * 86_400 // _POSTS_A_DAY, chance.choice(texts))
            for n in range(size)
        )
        bench.folder.mkdir(parents=True, exist_ok=True)
        path = write_table(bench.folder / "posts.tsv", "id author created_at text", rows)
        run_chirrup(settings, "import", "network", "--posts", path)
        tokens.write_text(run_chirrup(settings, "token", *(f"author{n}" for n in range(_READERS))))
    return settings


def indexing(bench):
    """In this process, Tantivy's threads included."""
    print("\n### Indexing\n")
    print_row(["Posts", "Per CPU-second"])
    print_row(["---", "--:"])
    data = _network(bench, _SIZES[-1], real_texts())["data"]
    print_row(["A million, from SQL", f"{_SIZES[-1] / asyncio.run(_rebuild(data)):,.0f}"])
    rows = [
        (id, 1, 0, text, "", False, language, None, None, None)
        for id, (language, _, text) in enumerate(
            data_rows("posts_multilingual_xlmt/posts.tsv.gz"), 1
        )
    ]
    rate = len(rows) / asyncio.run(_index(bench.folder / "run", rows))
    print_row(["24,000 in eight languages, without SQL", f"{rate:,.0f}"])


async def _rebuild(data):
    async with deployed(Settings(data=data)) as (core, *_):
        await core.write(0, note_gaps)
        started = time.process_time()
        await complete(core, core.search_index)
        return time.process_time() - started


async def _index(folder, rows):
    shutil.rmtree(folder, ignore_errors=True)
    started = time.process_time()
    await _fill(TantivyIndex(folder), "only", rows)
    return time.process_time() - started


async def _fill(index, name, rows):
    await index.create(name)
    async with index.writing(name) as writer:
        for start in range(0, len(rows), CHUNK):
            await writer.write(documents_of(rows[start : start + CHUNK], set()))


def slice_sizes(bench):
    print("\n### The newest 20 of 400,000 posts, in µs of the engine's CPU\n")
    print_row(["Posts in a slice", "`the`", "`eclipse`", "A word that no post has"])
    print_row(["--:"] * 4)
    texts = random.Random(1).choices(real_texts(), k=400_000)
    rows = [(id, 1, 0, text, "", False, None, None, None, None) for id, text in enumerate(texts, 1)]
    for size in (5000, 25_000, 400_000):
        shutil.rmtree(bench.folder / "run", ignore_errors=True)
        print_row([f"{size:,}", *asyncio.run(_costs(bench.folder / "run", rows, size))])


async def _costs(folder, rows, size):
    index, parts, costs = TantivyIndex(folder), [], []
    for start in range(0, len(rows), size):
        parts.insert(0, Part(str(start)))
        await _fill(index, str(start), rows[start : start + size])
    for word in ("the", "eclipse", "zqzq"):
        await index.newest(parts, Term("words", word), 20)
        started = time.process_time()
        for _ in range(_QUERIES):
            await index.newest(parts, Term("words", word), 20)
        costs.append(f"{(time.process_time() - started) / _QUERIES * 1e6:.0f}")
    return costs
