"""The most common requests. Each scenario yields rows: a name, a result and a limit."""

from bench.load import Request
from bench.session import HOME


def first_home(session):
    yield "Home page, a reader's first", session.once(session.reads(HOME)), 40


def home(session):
    yield "Home page of 20, warm", session.warm(session.reads(HOME)), 4


def account(session):
    def has_a_full_page(pair):
        token, author = pair
        return len(session.call(token, f"accounts/{author}/statuses")) == 20

    pairs = [(token, author) for token, page in session.seen.items() for _, author in page[:3]]
    full = session.for_each(has_a_full_page, pairs)
    requests = [
        Request(f"/api/v1/accounts/{author}/statuses", token)
        for (token, author), is_full in zip(pairs, full, strict=True)
        if is_full
    ]
    yield "Account page of 20", session.warm(requests[: len(session.tokens)]), 4


def mixed(session):
    requests = session.mix(session.seconds * 8000)
    session.once(session.reads(HOME))
    yield "Home, with 5% posts and likes", session.once(requests), None


def like(session):
    yield "Like", session.once(session.likes(session.seconds * 5000)), 5


def post(session):
    requests = session.posts(session.seconds * 4000)
    yield "Post, durable and delivered", session.once(requests), 10


SCENARIOS = (first_home, home, account, mixed, like, post)
