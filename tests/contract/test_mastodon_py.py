"""Mastodon.py, unchanged, against a real server."""

import httpx
import pytest
from mastodon import Mastodon, StreamListener

from tests.support.login import PASSWORD, LoginPage
from tests.support.process import Process


def logged_in(url, name):
    """Signs up, then logs in as a person would: on the server's page, copying the code."""
    client_id, secret = Mastodon.create_app("Reader", api_base_url=url)
    app = Mastodon(client_id, secret, api_base_url=url)
    app.create_account(name, PASSWORD, f"{name}@example.com", agreement=True)
    with httpx.Client(base_url=url) as browser:
        page = LoginPage(browser.get(app.auth_request_url(allow_http=True)).text)
        code = LoginPage(browser.post(page.action, data=page.filled(name)).text).code
    app.log_in(code=code, allow_http=True)
    return app


class HeardAll(Exception):
    pass


class PostsOnceConnected(StreamListener):
    def __init__(self, author):
        self.author, self.posted, self.heard = author, [], []

    def handle_heartbeat(self):
        assert not self.posted, "a whole heartbeat passed, and posts are still missing"
        self.posted = [self.author.status_post(f"Number {number}").id for number in range(3)]

    def on_update(self, status):
        self.heard.append(status.id)
        if len(self.heard) == len(self.posted):
            raise HeardAll


def test_it_logs_in_pages_and_streams(new_store):
    with Process(new_store() | {"registrations": "open"}) as server:
        alice, bob = logged_in(server.url, "alice"), logged_in(server.url, "bob")
        assert alice.instance().configuration.statuses.max_characters == 500
        alice.account_follow(bob.me())

        listener = PostsOnceConnected(bob)
        with pytest.raises(HeardAll):
            alice.stream_user(listener)
        assert listener.heard == listener.posted

        first = alice.timeline_home(limit=2)
        assert [status.id for status in alice.fetch_remaining(first)] == listener.posted[::-1]
