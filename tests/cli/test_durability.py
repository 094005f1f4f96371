"""Real servers with two workers."""

import contextlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from tests.support.process import Process
from tests.support.server import ids

WRITERS = 6
POSTS_BEFORE_KILL = 60


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


class Writer:
    """Posts and likes until the server dies. Each post's text is also its idempotency key."""

    def __init__(self, name):
        self.texts = (f"{name}-{number}" for number in itertools.count())
        self.posted, self.liked = {}, set()

    def send(self, client):
        headers = {"Idempotency-Key": self.text}
        id = ok(client.post("statuses", data={"status": self.text}, headers=headers))["id"]
        assert self.posted.setdefault(self.text, id) == id
        ok(client.post(f"statuses/{id}/favourite"))
        self.liked.add(id)

    def run(self, client, progress):
        with client, contextlib.suppress(httpx.TransportError):
            while True:
                self.text = next(self.texts)
                self.send(client)
                progress.release()


def everything(client):
    posts = []
    while page := ok(client.get("timelines/home", params={"max_id": ids(posts)[-1:]})):
        posts += page
    return posts


def kill_in_mid_write(server, token, writers):
    progress = threading.Semaphore(0)
    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(writer.run, server.client(token), progress) for writer in writers]
        was_busy = all(progress.acquire(timeout=30) for _ in range(POSTS_BEFORE_KILL))
        server.kill()
    for each in running:
        each.result()
    assert was_busy


def check_and_retry(client, writers):
    survivors = {post["id"]: post for post in everything(client)}
    for writer in writers:
        assert set(writer.posted.values()) <= survivors.keys()
        assert all(survivors[id]["favourited"] for id in writer.liked)
        writer.send(client)
    posts = everything(client)
    sent = [(id, f"<p>{text}</p>") for writer in writers for text, id in writer.posted.items()]
    assert sorted((post["id"], post["content"]) for post in posts) == sorted(sent)
    assert {post["favourites_count"] for post in posts} == {1}
    assert posts[0]["account"]["statuses_count"] == len(posts)


def test_kill_9_loses_no_acknowledged_write_and_counts_nothing_twice(new_store):
    settings = new_store() | {"rate_limits": "off"}
    writers = [Writer(number) for number in range(WRITERS)]
    with Process(settings, "--workers", 2) as server:
        token = server.token("ada")
        kill_in_mid_write(server, token, writers)
    with Process(settings) as server, server.client(token) as client:
        check_and_retry(client, writers)


def worker_of(server, client):
    """The process at the other end of the client's connection."""
    stream = client.get(f"{server.url}/health").extensions["network_stream"]
    _, port = stream.get_extra_info("client_addr")
    [pid] = [
        child.pid
        for child in psutil.Process(server.process.pid).children(recursive=True)
        if any(link.raddr and link.raddr.port == port for link in child.net_connections("tcp"))
    ]
    return pid


def client_of_another_worker(server, token, pid):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        client = server.client(token)
        if worker_of(server, client) != pid:
            return client
        client.close()
        time.sleep(0.05)
    raise AssertionError("Only one worker answers")


def test_each_worker_sees_the_others_write_on_the_very_next_request(new_store):
    with Process(new_store() | {"rate_limits": "off"}, "--workers", 2) as server:
        token = server.token("ada")
        one = server.client(token)
        other = client_of_another_worker(server, token, worker_of(server, one))
        with contextlib.closing(one), contextlib.closing(other):
            for writer, reader in [(one, other), (other, one)] * 10:
                id = ok(writer.post("statuses", data={"status": "hello"}))["id"]
                assert ids(ok(reader.get("timelines/home"))) == [id]
                ok(writer.post(f"statuses/{id}/favourite"))
                [seen] = ok(reader.get("timelines/home"))
                assert (seen["favourited"], seen["favourites_count"]) == (True, 1)
                ok(writer.delete(f"statuses/{id}"))
                assert ok(reader.get("timelines/home")) == []
            assert worker_of(server, one) != worker_of(server, other)
