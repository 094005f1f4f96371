"""Real clients on a real server with two processes."""

import itertools
import json
import queue
import socket
import time
from contextlib import ExitStack

import httpx
import psutil
import pytest
from mastodon import CallbackStreamListener, Mastodon
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.process import Process

WAIT = 15
_names = (f"person{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def process(request, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    settings = {"data": data, "registrations": "open", "max_characters": 60_000}
    if request.config.getoption("--cluster"):
        settings["database_url"] = request.getfixturevalue("postgres").create_database("streaming")
        settings["valkey_url"] = request.getfixturevalue("valkey").url
    with Process(settings, "--workers", 2) as process:
        yield process
    assert "Traceback" not in process.output()


class Person:
    def __init__(self, process):
        self.name, self.url = next(_names), process.url
        self.http = httpx.Client(base_url=f"{self.url}/api/v1/", timeout=WAIT)
        app = {"client_name": "test", "redirect_uris": "app://done", "scopes": "read write"}
        app = self.do("apps", **app)
        self.app = {name: app[name] for name in ("client_id", "client_secret")}
        grant = {"grant_type": "client_credentials", "scope": "read write", **self.app}
        self.token = self.app_token = self.do(f"{self.url}/oauth/token", **grant)["access_token"]
        self.http.headers.update(self.header)
        details = {"email": f"{self.name}@example.org", "password": "correct horse battery"}
        details |= {"username": self.name, "agreement": True, "locale": "en"}
        self.token = self.do("accounts", **details)["access_token"]
        self.http.headers.update(self.header)

    @property
    def header(self):
        return {"Authorization": f"Bearer {self.token}"}

    def do(self, path, /, **params):
        return self.http.post(path, json=params).raise_for_status().json()

    def post(self, text="hello"):
        return self.do("statuses", status=text)

    def socket(self, query="", **options):
        options = options or {"additional_headers": self.header}
        return connect(f"ws{self.url[4:]}/api/v1/streaming{query}", proxy=None, **options)


@pytest.fixture(scope="module")
def ann(process):
    return Person(process)


@pytest.fixture(scope="module")
def bob(process):
    return Person(process)


def receive(connection):
    return json.loads(connection.recv(WAIT))


def command(connection, **members):
    """Returns once it is obeyed, which is before the bad command after it is refused."""
    connection.send(json.dumps(members))
    connection.send("?")
    assert receive(connection)["status"] == 400


def closing_code(connection):
    with pytest.raises(ConnectionClosed) as closed:
        connection.recv(WAIT)
    return closed.value.rcvd.code


def test_one_socket_carries_several_channels(ann, bob):
    with ann.socket() as connection:
        command(connection, type="subscribe", stream="hashtag", tag="Cats")
        command(connection, type="subscribe", stream="user:notification")
        post = bob.post(f"#cats @{ann.name}")
        update, notification = sorted((receive(connection), receive(connection)), key=str)
        assert (update["stream"], update["event"]) == (["hashtag", "Cats"], "update")
        assert json.loads(update["payload"])["id"] == post["id"]
        assert notification["stream"] == ["user:notification"]
        assert json.loads(notification["payload"])["type"] == "mention"
        bob.http.delete(f"statuses/{post['id']}")
        deletion = {"stream": ["hashtag", "Cats"], "event": "delete", "payload": post["id"]}
        assert receive(connection) == deletion

        command(connection, type="unsubscribe", stream="hashtag", tag="Cats")
        bob.post(f"#cats @{ann.name}")
        assert receive(connection)["event"] == "notification"


def test_a_post_reaches_the_sockets_of_every_process(process, ann, bob):
    children = psutil.Process(process.process.pid).children()
    workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    assert len(workers) == 2
    with ExitStack() as stack:
        connections = []
        for worker in workers:
            worker.suspend()  # so that the other takes the connection
            try:
                connections.append(stack.enter_context(ann.socket("?stream=hashtag&tag=all")))
            finally:
                worker.resume()
        post = bob.post("#all")
        for connection in connections:
            assert json.loads(receive(connection)["payload"])["id"] == post["id"]


def test_the_token_may_come_in_the_query_or_as_a_subprotocol(ann):
    with (
        ann.socket(f"/?stream=user&access_token={ann.token}", compression=None) as by_query,
        ann.socket("?stream=user", subprotocols=[ann.token]) as by_protocol,
    ):
        assert by_protocol.subprotocol == ann.token
        ann.post()
        assert receive(by_query) == receive(by_protocol)
    for token in ("", "wrong", ann.app_token):
        with pytest.raises(InvalidStatus), ann.socket(f"?access_token={token}", compression=None):
            pass


def test_bad_commands_are_answered(ann):
    with ann.socket("?stream=nonsense") as connection:
        assert receive(connection) == {"error": "Unknown stream type", "status": 400}
        for text, status in (
            ('{"type":"subscribe","stream":"hashtag"}', 400),
            ('{"type":"subscribe","stream":"list","list":7}', 404),
            ('{"type":"subscribe","stream":"list","list":"x"}', 404),
            ('{"x":' + "[" * 4000, 400),
            ("[]", 400),
        ):
            connection.send(text)
            assert receive(connection)["status"] == status
        connection.send("x" * 5000)
        assert closing_code(connection) == 1009
    with ann.socket() as connection:
        connection.send(b"bytes")
        assert closing_code(connection) == 1003


def test_refusals_of_server_sent_events(process, ann):
    assert ann.http.get("streaming/health").text == "OK"
    assert httpx.get(f"{process.url}/api/v1/streaming/public").status_code == 401
    assert ann.http.get("streaming/hashtag").status_code == 400
    assert ann.http.get("streaming/list?list=7").status_code == 404
    assert ann.http.head("streaming/user").status_code == 200


def test_mastodon_py_reads_server_sent_events(ann, bob):
    heard = queue.Queue()
    listener = CallbackStreamListener(
        update_handler=lambda status: heard.put(status.id),
        delete_handler=lambda id: heard.put(f"deleted {id}"),
        notification_handler=lambda notification: heard.put(notification.type),
        filters_changed_handler=lambda: heard.put("filters"),
    )
    client = Mastodon(api_base_url=ann.url, access_token=ann.token)
    # It ends with the server, as closing it would wait for a heartbeat.
    client.stream_user(listener, run_async=True)
    # The client does not say when it has subscribed.
    for _ in range(100):
        post = ann.post()
        time.sleep(0.1)
        if not heard.empty():
            break
    while heard.get(timeout=WAIT) != post["id"]:
        pass
    bob.do(f"statuses/{post['id']}/favourite")
    assert heard.get(timeout=WAIT) == "favourite"
    ann.http.delete(f"statuses/{post['id']}")
    assert heard.get(timeout=WAIT) == f"deleted {post['id']}"
    ann.do(f"{ann.url}/api/v2/filters", title="quiet", context=["home"])
    assert heard.get(timeout=WAIT) == "filters"


def test_revoking_a_token_closes_its_streams(process, ann):
    cy = Person(process)
    with (
        cy.socket("?stream=hashtag&tag=after") as revoked,
        ann.socket("?stream=hashtag&tag=after") as bystander,
        cy.http.stream("GET", "streaming/hashtag?tag=after") as events,
    ):
        cy.do(f"{cy.url}/oauth/revoke", token=cy.token, **cy.app)
        ann.post("#after")
        assert closing_code(revoked) == 1008
        assert b"data" not in events.read()
        assert receive(bystander)["event"] == "update"


def test_a_reader_that_stops_reading_is_dropped(process, ann, bob):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    narrow.connect(("127.0.0.1", process.port))
    options = {"additional_headers": ann.header, "max_queue": 1}
    with ann.socket(sock=narrow, **options) as slow, ann.socket() as quick:
        # Each post is sent once for each tag: 18 MB in all, which no buffer on the way holds.
        tags = [f"flood{number}" for number in range(10)]
        for tag in tags:
            command(slow, type="subscribe", stream="hashtag", tag=tag)
        command(quick, type="subscribe", stream="hashtag", tag=tags[0])
        for _ in range(30):
            bob.post(f"#{' #'.join(tags)} {'x' * 59_000}")
            assert receive(quick)["event"] == "update"
        received = []
        with pytest.raises(ConnectionClosed) as closed:
            received.extend(iter(lambda: slow.recv(WAIT), None))
        assert closed.value.rcvd.code == 1013
        assert len(received) < 300


def test_the_server_stops_cleanly_with_streams_open(new_store):
    with Process(new_store() | {"registrations": "open"}) as process:
        ann = Person(process)
        with (
            ann.socket("?stream=user") as connection,
            ann.http.stream("GET", "streaming/user") as sse,
        ):
            process.process.terminate()
            assert closing_code(connection) == 1012
            assert sse.read() == b": thump\n\n"
            assert process.process.wait(WAIT) == 0
    assert not any(word in process.output() for word in ("ERROR", "Traceback"))
