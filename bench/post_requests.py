"""Threads, boosts, edits, polls, quotes, bookmarks and scheduled posts."""

import time
from datetime import UTC, datetime

from bench.load import Request
from bench.session import HOME

_STATUSES = "/api/v1/statuses"
_WRITES = 3000


def _write(session, token=None, **params):
    body = {"status": session.random.choice(session.texts), **params}
    return Request(_STATUSES, token or session.random.choice(session.tokens), "POST", body)


def _post(session, token=None, **params):
    request = _write(session, token, **params)
    return session.call(request.token, "statuses", "POST", **request.body)["id"]


def _on_seen_posts(session, verb):
    pairs = sorted({(token, id) for token, page in session.seen.items() for id, _ in page})
    chosen = session.random.sample(pairs, _WRITES)
    return [Request(f"{_STATUSES}/{id}/{verb}", token, "POST") for token, id in chosen]


def _undoing(requests, verb):
    return [each._replace(path=each.path.replace(f"/{verb}", f"/un{verb}")) for each in requests]


def threads(session):
    roots = []
    for _ in range(20):
        ids = [_post(session)]
        for _ in range(49):
            ids.append(_post(session, in_reply_to_id=session.random.choice(ids)))
        roots.append(ids[0])
    readers = session.random.sample(session.tokens, 50)
    requests = [Request(f"{_STATUSES}/{id}/context", token) for id in roots for token in readers]
    yield "Thread of 50", session.warm(requests), 10
    viral = _post(session)
    replies = [_write(session, in_reply_to_id=viral) for _ in range(10_000)]
    yield "Reply", session.once(replies), None
    yield "Thread of 10,000", session.warm(session.reads(f"{_STATUSES}/{viral}/context")), None
    yield "One post", session.warm(session.reads(f"{_STATUSES}/{viral}")), None


def boosts(session):
    requests = _on_seen_posts(session, "reblog")
    yield "Boost", session.once(requests), None
    yield "Home page, nearly all boosts", session.warm(session.reads(HOME)), None
    yield "Undo a boost", session.once(_undoing(requests, "reblog")), None


def marks(session):
    yield "Bookmark", session.once(_on_seen_posts(session, "bookmark")), None
    yield "Bookmarks", session.warm(session.reads("/api/v1/bookmarks")), None
    path = f"{_STATUSES}/{_post(session)}"
    likes = [Request(f"{path}/favourite", token, "POST") for token in session.tokens]
    yield "Like, all of one post", session.once(likes), None
    yield "Who liked, page of 40", session.warm(session.reads(f"{path}/favourited_by")), None


def edits(session):
    ids = session.for_each(lambda token: _post(session, token), session.tokens)
    own = [(f"{_STATUSES}/{id}", token) for id, token in zip(ids, session.tokens, strict=True)]
    changes = [Request(*each, "PUT", _write(session).body) for _ in range(3) for each in own]
    yield "Edit", session.once(changes), None
    yield (
        "History of 4",
        session.warm([Request(f"{path}/history", token) for path, token in own]),
        None,
    )
    yield "Delete", session.once([Request(*each, "DELETE") for each in own]), None


def polls(session):
    poll = {"options": ["Yes", "No", "Perhaps"], "expires_in": 86_400}
    paths = [f"/api/v1/polls/{_post(session, poll=poll)}" for _ in range(3)]
    ballot = {"choices": [1]}
    votes = [
        Request(f"{path}/votes", token, "POST", ballot)
        for path in paths
        for token in session.tokens
    ]
    yield "Vote", session.once(votes), None
    yield "Poll", session.warm(session.reads(paths[0])), None


def quotes(session):
    id = _post(session)
    yield (
        "Quote",
        session.once([_write(session, quoted_status_id=id) for _ in range(_WRITES)]),
        None,
    )
    yield "Quotes, page of 20", session.warm(session.reads(f"{_STATUSES}/{id}/quotes")), None


def scheduled(session):
    tomorrow = datetime.fromtimestamp(time.time() + 86_400, UTC).isoformat()
    requests = [_write(session, scheduled_at=tomorrow) for _ in range(_WRITES)]
    yield "Schedule a post", session.once(requests), None
    yield "Scheduled posts", session.warm(session.reads("/api/v1/scheduled_statuses")), None


def open_timelines(session):
    yield "Public timeline", session.warm(session.reads("/api/v1/timelines/public")), None
    yield "Hashtag timeline", session.warm(session.reads("/api/v1/timelines/tag/love")), None


SCENARIOS = (open_timelines, boosts, marks, edits, polls, quotes, scheduled, threads)
