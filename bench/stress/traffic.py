"""What the stress tests send."""

from itertools import cycle
from urllib.parse import urlsplit

from bench.load import Request
from bench.session import HOME


class Traffic:
    def __init__(self, session):
        self._session = session
        self._random = session.random
        seen = [(token, *item) for token, page in session.seen.items() for item in page]
        self._random.shuffle(seen)
        self._seen = seen

    def mix(self):
        """Endless: 60% home pages, 30% account pages, 5% posts, 5% likes or their undoing."""
        session, choose = self._session, self._random.choice
        likes = (
            Request(f"/api/v1/statuses/{id}/{verb}", token, "POST")
            for verb in cycle(("favourite", "unfavourite"))
            for token, id, _ in self._seen
        )
        while True:
            roll = self._random.random()
            if roll < 0.6:
                yield Request(HOME, choose(session.tokens))
            elif roll < 0.9:
                token, _, author = choose(self._seen)
                yield Request(f"/api/v1/accounts/{author}/statuses", token)
            elif roll < 0.95:
                yield from session.posts(1)
            else:
                yield next(likes)

    def viral(self, post_id, crowd):
        """Each of a crowd opens a post and likes it. Some boost it, answer, or read the answers."""
        path = f"/api/v1/statuses/{post_id}"
        for number, token in enumerate(crowd):
            yield Request(path, token)
            yield Request(f"{path}/favourite", token, "POST")
            if number % 5 == 0:
                yield Request(f"{path}/reblog", token, "POST")
            if number % 20 == 0:
                reply = {"status": self._random.choice(self._session.texts)}
                yield Request(
                    "/api/v1/statuses", token, "POST", reply | {"in_reply_to_id": post_id}
                )
                yield Request(f"{path}/context", token)


def encoded(target, requests):
    host = urlsplit(target.url).netloc
    return (request.encode(host) for request in requests)
