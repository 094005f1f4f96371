"""Queries at the limits that the engines set."""

from chirrup.search.languages import _ALGORITHMS
from chirrup.search.parsing import MOST_TEXTS
from tests.support.search import found

WORDS = [f"{start}ationes" for start in "abcdefghijklmnop"]


async def test_the_longest_query_among_posts_in_every_language(server):
    ada = await server.person("ada")
    assert len(WORDS) == MOST_TEXTS
    posts = [await ada.post(" ".join(WORDS), language=language) for language in _ALGORITHMS]
    await server.settle()

    assert await found(ada, " ".join(WORDS), limit=40) == [post["id"] for post in posts[::-1]]
