"""Builds one network on any server, through the Mastodon API alone."""

import random

from bench.load import Request, drive

_ROUNDS = 10
_REPLIES = 0.15
_BOOSTS = 0.1
_CONNECTIONS = 8


def populate(session, network, seed):
    """The session's tokens stand for the network's accounts, in order.

    Everything is unlisted, as a public post costs some servers seconds.
    """
    chance = random.Random(seed)
    token_of = dict(zip(network.accounts, session.tokens, strict=True))
    authors = [token_of[name] for name in network.authors(network.post_count)]

    def post(plan):
        token, text, roll, earlier = plan
        if earlier and roll < _BOOSTS:
            session.call(token, f"statuses/{earlier}/reblog", "POST")
            return None
        reply = {"in_reply_to_id": earlier} if earlier and roll < _BOOSTS + _REPLIES else {}
        body = {"status": text, "visibility": "unlisted", **reply}
        return session.call(token, "statuses", "POST", **body)["id"]

    made = []
    for start in range(_ROUNDS):
        recent = made[-2000:] or [None]
        plans = [
            (token, chance.choice(session.texts), chance.random(), chance.choice(recent))
            for token in authors[start::_ROUNDS]
        ]
        made += filter(None, session.for_each(post, plans))

    # Follows come last, so that building the network delivers nothing.
    ids = session.ids
    follows = [
        Request(f"/api/v1/accounts/{ids[token_of[followee]]}/follow", token_of[follower], "POST")
        for follower, followee in network.follows()
    ]
    chance.shuffle(follows)
    for start in range(0, len(follows), 1000):
        drive(session.target, follows[start : start + 1000], connections=_CONNECTIONS)
