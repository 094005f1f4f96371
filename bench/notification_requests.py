"""Pages of notifications and conversations. Each scenario yields rows, as in `core_requests`."""

from bench.load import Request

_READERS = 100


def notifications(session):
    """Each reader has about 40: 20 likes of 5 posts, 10 mentions, 5 boosts and up to 5 follows."""
    readers = session.tokens[:_READERS]

    def set_scene(token):
        name = session.call(token, "accounts/verify_credentials")["username"]
        requests = session.posts(5, [token])
        ids = [session.call(token, "statuses", "POST", **each.body)["id"] for each in requests]
        others = session.random.sample([each for each in session.tokens if each != token], 40)
        deeds = [(f"statuses/{id}/favourite", None) for id in ids * 4]
        deeds += [(f"statuses/{id}/reblog", None) for id in ids]
        deeds += [(f"accounts/{session.ids[token]}/follow", None)] * 5
        texts = session.random.choices(session.texts, k=10)
        deeds += [("statuses", {"status": f"@{name} {text}"}) for text in texts]
        return [
            Request(f"/api/v1/{path}", other, "POST", body)
            for other, (path, body) in zip(others, deeds, strict=True)
        ]

    deeds = [request for token in readers for request in set_scene(token)]
    session.random.shuffle(deeds)
    session.once(deeds)
    for name, path in (
        ("Notifications, page of 20", "v1/notifications?limit=20"),
        ("Notifications, page of 40", "v1/notifications"),
        ("Notifications, 40 in groups", "v2/notifications"),
        ("Unread count of 40", "v1/notifications/unread_count"),
    ):
        yield name, session.warm([Request(f"/api/{path}", token) for token in readers]), 10


def viral(session):
    author, *fans = session.tokens[::-1]
    id = session.call(author, "statuses", "POST", status="Everybody likes this")["id"]
    session.once([Request(f"/api/v1/statuses/{id}/favourite", fan, "POST") for fan in fans])
    page = [Request("/api/v2/notifications?types[]=favourite&limit=1", author)] * 64
    yield f"A group of {len(fans):,} likes", session.warm(page), 10


def conversations(session):
    readers = session.tokens[:_READERS]
    names = [session.call(token, "accounts/verify_credentials")["username"] for token in readers]
    session.once(
        [
            Request("/api/v1/statuses", token, "POST", {"status": text, "visibility": "direct"})
            for name in names
            for token in session.random.sample(session.tokens[_READERS:], 20)
            for text in [f"@{name} {session.random.choice(session.texts)}"]
        ]
    )
    pages = [Request("/api/v1/conversations", token) for token in readers]
    yield "Conversations, page of 20", session.warm(pages), 10


SCENARIOS = (notifications, viral, conversations)
