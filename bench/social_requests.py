"""Lists, hashtags, filters, search and suggestions."""

import re
from collections import Counter
from contextlib import contextmanager
from urllib.parse import quote

from bench.load import Request
from bench.session import HOME

_READERS = 100


def _words(session, pattern):
    """Those of the real texts, the commonest first."""
    counts = Counter(re.findall(pattern, " ".join(session.texts).lower()))
    return [word for word, _ in counts.most_common()]


def _followed(session, token):
    path = f"accounts/{session.ids[token]}/following?limit=80"
    return [account["id"] for account in session.call(token, path)]


@contextmanager
def _choosy_readers(session, keywords):
    """Each has a filter, 10 blocks and 10 followed tags, which are taken away afterwards."""
    words, tags = _words(session, r"\b[a-z]{5,}\b")[500:], _words(session, r"#([a-z]+)\b")[:300]
    tokens, strangers = session.tokens[:_READERS], session.tokens[-10:]
    undoing = []
    for token in tokens:
        chosen = [
            {"keyword": word, "whole_word": number % 4 > 0}
            for number, word in enumerate(session.random.sample(words, keywords))
        ]
        body = {"title": "Words", "context": ["home"], "keywords_attributes": chosen}
        made = session.call(token, "../v2/filters", "POST", **body)
        undoing.append((token, f"../v2/filters/{made['id']}", "DELETE"))
        choices = [(f"tags/{tag}", "follow") for tag in session.random.sample(tags, 10)]
        choices += [(f"accounts/{session.ids[other]}", "block") for other in strangers]
        session.for_each(
            lambda each, token=token: session.call(token, "/".join(each), "POST"), choices
        )
        undoing += [(token, f"{path}/un{verb}", "POST") for path, verb in choices]
    yield tokens
    session.for_each(lambda each: session.call(*each), undoing)


def filtered_home(session):
    for keywords in (20, 300):
        with _choosy_readers(session, keywords) as tokens:
            result = session.warm([Request(HOME, token) for token in tokens])
            yield f"Home with {keywords} keywords, blocks and tags", result, 4


def lists(session):
    def make(token):
        id = session.call(token, "lists", "POST", title="Some")["id"]
        session.call(token, f"lists/{id}/accounts", "POST", account_ids=_followed(session, token))
        return token, id

    made = session.for_each(make, session.tokens[:_READERS])
    for name, path in [("List page of 20", "timelines/list/{}"), ("Members", "lists/{}/accounts")]:
        requests = [Request(f"/api/v1/{path.format(id)}", token) for token, id in made]
        yield name, session.warm(requests), 10


def discovery(session):
    tokens = session.tokens[:_READERS]
    authors = [session.seen[token][0][1] for token in tokens]
    accounts = [session.call(tokens[0], f"accounts/{id}") for id in authors]
    tags = _words(session, r"#([a-z]{3,})\b")[:_READERS]
    rows = {
        "Account search": ("v1/accounts/search?q={}", [a["username"][:3] for a in accounts]),
        "Hashtag search": ("v2/search?type=hashtags&q={}", [tag[:3] for tag in tags]),
        "A hashtag's history": ("v1/tags/{}", tags),
        "Familiar followers": ("v1/accounts/familiar_followers?id[]={}", authors),
        "Who to follow": ("v2/suggestions?limit={}", ["40"] * _READERS),
        "Directory": ("v1/directory?order={}", ["active", "new"] * (_READERS // 2)),
    }
    for name, (path, values) in rows.items():
        pairs = zip(values, tokens, strict=True)
        requests = [Request(f"/api/{path.format(quote(value))}", token) for value, token in pairs]
        yield name, session.warm(requests), 20


def follow(session):
    pairs = [session.random.sample(session.tokens, 2) for _ in range(session.seconds * 1000)]
    requests = [
        Request(f"/api/v1/accounts/{session.ids[other]}/follow", token, "POST")
        for token, other in pairs
    ]
    yield "Follow", session.once(requests), None


SCENARIOS = (filtered_home, lists, discovery, follow)
