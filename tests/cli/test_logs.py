import json
import logging
import signal
import socket
import sys
import time

import pytest

from chirrup.cli.logs import start_logging
from chirrup.model.settings import Settings
from tests.support.process import Process, chirrup

log = logging.getLogger("chirrup.test")


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    yield lambda **settings: start_logging(Settings(data=tmp_path, **settings))
    logging.getLogger("chirrup").setLevel(logging.NOTSET)
    logging.captureWarnings(False)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_secret_is_logged(start, capsys, log_format):
    start(log_format=log_format, metrics_token="hush-one", s3_url="https://key:hush%2Ftwo@s3/b")
    try:
        raise ValueError(f"{'hush'}/two at smtp://me:{'hush'}3@mail/?access_token={'hush'}4&a=b")
    except ValueError:
        log.exception("Given %s, and Bearer %s", "hush-one", "hush" * 10)
    written = capsys.readouterr().err
    assert "ValueError: [hidden] at smtp://[hidden]@mail/?access_token=[hidden]&a=b" in written
    assert "Given [hidden], and Bearer [hidden]" in written


def test_text_from_outside_stays_text(start, capsys):
    start()
    log.info("A name: %s", "\x1b[2J\n2030-01-01 ERROR forged")
    assert capsys.readouterr().err.endswith("INFO A name: \\x1b[2J\n    2030-01-01 ERROR forged\n")


def test_one_trouble_is_told_now_and_then_with_a_count(start, capsys):
    start()
    for seconds in [*range(9), 11]:
        fields = {"levelno": logging.ERROR, "levelname": "ERROR", "created": 1000 + seconds}
        log.handle(logging.makeLogRecord({"msg": "Full", **fields}))
    lines = [line.partition(" ")[2] for line in capsys.readouterr().err.splitlines()]
    assert lines == ["ERROR Full", "ERROR Full (and 8 more times)"]


def test_a_server_writes_only_json_and_finishes_its_request_on_sigterm(new_store):
    with Process(new_store() | {"log_format": "json", "tilte": "Pond"}) as server:
        token, address = server.token("ada"), ("127.0.0.1", server.port)
        with socket.create_connection(address) as junk:
            junk.sendall(b"\0\r\n\r\n")
            assert b"400" in junk.recv(100)
        with socket.create_connection(address) as slow:
            slow.sendall(
                f"POST /api/v1/statuses HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {token}\r\n"
                "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 12\r\n"
                "Expect: 100-continue\r\n\r\n".encode()
            )
            assert b"100 Continue" in slow.recv(100)
            server.process.send_signal(signal.SIGTERM)
            while socket.socket().connect_ex(address) == 0:
                time.sleep(0.05)
            slow.sendall(b"status=Bye!!")
            assert b"200 OK" in slow.recv(100)
        assert server.process.wait(15) == 0
    for process in filter(None, [server, server.worker]):
        lines = [json.loads(line) for line in process.output().splitlines()]
        [line] = [each for each in lines if "Did you mean CHIRRUP_TITLE?" in each["message"]]
        assert line["level"] == "warning"
    assert "Invalid HTTP request" in server.output()
    assert token not in server.output()


def test_a_refusal_to_start_is_json_too(tmp_path):
    result = chirrup({"data": tmp_path, "log_format": "json"}, "worker", check=False)
    assert (result.returncode, json.loads(result.stderr)["level"]) == (1, "critical")
