"""`python -m bench.search_conformance`: search against a plain scan, over real posts."""

import argparse
import asyncio
import random
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench.network import data_rows
from bench.plain_search import ScannedPost, random_question
from bench.services.opensearch import OpenSearch
from chirrup.actions.accounts import create_account
from chirrup.cli.wiring import deployed
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.posts import Post
from chirrup.model.settings import Settings
from chirrup.model.viewer import ANONYMOUS
from chirrup.reads.scene import Scene
from chirrup.reads.search import Narrowing, find_posts
from chirrup.search.building import complete
from chirrup.search.slices import note_gaps
from chirrup.store.posts import POSTS

_PAGE = 400
_MOST_COMPARED = 2000  # of one query's results, from the newest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=400, help="for each set of posts")
    parser.add_argument("--opensearch", action="store_true", help="start one, and check that")
    options = parser.parse_args()
    sets = {
        "English": [("en", text) for _, text in data_rows("posts_english_tweeteval/posts.tsv.gz")],
        "Eight languages": [row[::2] for row in data_rows("posts_multilingual_xlmt/posts.tsv.gz")],
    }
    differing = 0
    with ExitStack() as stack:
        url = stack.enter_context(OpenSearch()).url if options.opensearch else ""
        for name, rows in sets.items():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            settings = Settings(data=folder, opensearch_url=url)
            wrong, results = asyncio.run(_compare(settings, rows, options.queries))
            print(f"{name}: {len(rows):,} posts, {results:,} results, {wrong} queries differ")
            differing += wrong
    raise SystemExit(bool(differing))


async def _compare(settings, rows, queries):
    chance = random.Random(1)
    start = clock.now() - len(rows) * 10 * clock.SECOND
    ids = [first_id_at(start + number * 10 * clock.SECOND) for number in range(len(rows))]
    async with deployed(settings) as (core, *_):
        author_id = await create_account(core, "author")

        async def load(tx):
            posts = (
                POSTS.row(Post(id, author_id, text=text, language=language))
                for id, (language, text) in zip(ids, rows, strict=True)
            )
            await tx.copy(POSTS.name, POSTS.fields, posts)
            await note_gaps(tx)

        await core.write(0, load)
        await complete(core, core.search_index)
        scanned = [
            ScannedPost(id, text, language) for id, (language, text) in zip(ids, rows, strict=True)
        ][::-1]
        with_words = [post for post in scanned if post.spellings]
        wrong = results = 0
        for _ in range(queries):
            asked = random_question(chance, *chance.sample(with_words, 2))
            expected = [post.id for post in scanned if post.matches(asked)][:_MOST_COMPARED]
            found = await _search(core, asked.typed(), ids[-1] + 1)
            results += len(expected)
            if found != expected:
                wrong += 1
                print(f"{asked.typed()}: found {len(found)}, and the scan {len(expected)}")
        return wrong, results


async def _search(core, typed, below):
    found = []
    while len(found) < _MOST_COMPARED:
        narrowing = Narrowing(0, found[-1] if found else below, None, False)
        page = await find_posts(Scene(core, ANONYMOUS), typed, slice(0, _PAGE), narrowing)
        found += [post.id for post in page]
        if len(page) < _PAGE:
            break
    return found


main()
