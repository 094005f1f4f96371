import json
import re

import pytest

from chirrup.api.body import MAX_BODY
from chirrup.api.routing import all_routes

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=b"


def part(value, headers=b'Content-Disposition: form-data; name="status"'):
    return b"--b\r\n%b\r\n\r\n%b\r\n--b--\r\n" % (headers, value)


def status_with(**params):
    return json.dumps({"status": "hi"} | params).encode()


BAD_BODIES = [
    (JSON, b'{"status": "hi"', 400, "not valid JSON"),
    (JSON, b'["hi"]', 400, "must be an object"),
    (JSON, b'{"status": "\xff"}', 400, "not valid JSON"),
    (JSON, rb'{"status": "\ud800"}', 400, "not valid JSON"),
    (JSON, b'{"a":' * 9 + b"1" + b"}" * 9, 400, "nested"),
    (JSON, b'{"a":' + b"[" * 100_000, 400, "nested"),
    (JSON, b'{"status": %b}' % (b"9" * 5000), 400, "not valid JSON"),
    (JSON, status_with(status="a" * MAX_BODY), 413, "1 MiB"),
    (JSON, status_with(status="#é " * 100_000), 422, "limit"),
    (JSON, status_with(status="a\0b"), 422, "NUL"),
    (JSON, status_with(status=["hi"]), 422, "status"),
    (JSON, status_with(spoiler_text={"a": 1}), 422, "spoiler_text"),
    (JSON, status_with(sensitive=[]), 422, "sensitive"),
    (JSON, status_with(visibility="secret"), 422, "visibility"),
    (JSON, status_with(language="en\n"), 422, "language"),
    (JSON, status_with(in_reply_to_id=2**63), 422, "in_reply_to_id"),
    (JSON, status_with(in_reply_to_id="9" * 5000), 422, "in_reply_to_id"),
    (JSON, status_with(in_reply_to_id=-1), 422, "in_reply_to_id"),
    (JSON, status_with(in_reply_to_id=1.5), 422, "in_reply_to_id"),
    (JSON, status_with(in_reply_to_id=str(2**63 - 1)), 404, "not found"),
    (FORM, b"status=%ff", 400, "UTF-8"),
    (FORM, b"status=\xff", 400, "UTF-8"),
    (FORM, b"status=a%00", 422, "NUL"),
    (FORM, b"a" + b"[a]" * 9 + b"=1", 400, "nested"),
    (FORM, b"a=1&a[b]=2", 400, "conflicts"),
    (FORM, b"a[]=1&a[b]=2", 400, "conflicts"),
    (FORM, b"a=1&" * 5001, 400, "5000 parameters"),
    (MULTIPART, part(b"\xff"), 400, "UTF-8"),
    (MULTIPART, part(b"a" * (MAX_BODY + 1)), 413, "1 MiB"),
    (MULTIPART, part(b"hi")[:-9], 400, ""),
    (MULTIPART, part(b"hi", b"Content-Disposition: form-data; filename*=no''%ff"), 400, ""),
    (MULTIPART, part(b"hi", b'Content-Disposition: form-data; name="\xff"'), 400, "UTF-8"),
    (MULTIPART, part(b"hi", b"X: y"), 422, "blank"),
    ("multipart/form-data", part(b"hi"), 400, "boundary"),
    ("multipart/form-data; boundary=é".encode(), part(b"hi"), 400, ""),
    ("text/xml", b"<status/>", 415, "JSON"),
]


def check_refused(response, status, cause=""):
    assert response.status_code == status, (response.request.url, response.text[:200])
    assert response.headers["content-type"].startswith(JSON)
    assert cause in response.json()["error"]
    assert 0 < len(response.json()["error"]) < 300


@pytest.mark.parametrize(
    ("kind", "body", "status", "cause"), BAD_BODIES, ids=range(len(BAD_BODIES))
)
async def test_a_bad_body_is_refused_with_its_cause(server, kind, body, status, cause):
    ada = await server.person("ada")
    check_refused(
        await ada.request("POST", "statuses", {"Content-Type": kind}, content=body), status, cause
    )
    assert await ada.home() == []


async def test_a_body_of_no_stated_length_is_cut_off(server):
    async def chunks():
        for _ in range(40):
            yield b"a" * (MAX_BODY // 16)

    ada = await server.person("ada")
    check_refused(await ada.request("POST", "statuses", content=chunks()), 413)


async def test_bad_queries_and_tokens(server):
    ada = await server.person("ada")
    for query, status, cause in [
        ("limit=0", 422, "limit"),
        ("limit=many", 422, "limit"),
        ("limit[]=1", 422, "limit"),
        ("max_id=-1", 422, "max_id"),
        ("min_id=١", 422, "min_id"),
        (f"since_id={'9' * 5000}", 422, "since_id"),
        ("max_id=%ff", 400, "UTF-8"),
    ]:
        check_refused(await ada.request("GET", f"timelines/home?{query}"), status, cause)
    for header in (b"", b"Bearer", b"Bearer wrong", b"Bearer \xff", b"Basic YTpi"):
        check_refused(await ada.request("GET", "timelines/home", {"Authorization": header}), 401)
    for query in ("access_token=%ff", "access_token=a&access_token=b", "access_token=%00"):
        check_refused(await server.anonymous.request("GET", f"timelines/home?{query}"), 401)
    check_refused(await ada.request("GET", "nothing"), 404)
    check_refused(await ada.request("PUT", "timelines/home"), 405)


async def test_cursors_and_limits_beyond_any_id_are_clamped(server):
    ada = await server.person("ada")
    await ada.post()
    assert len(await ada.home(max_id="9" * 30, limit=10**6)) == 1
    assert await ada.home(min_id="9" * 30) == []


async def test_no_route_fails_on_a_strange_path(server):
    ada = await server.person("ada")
    for route in all_routes():
        for value in (
            ("0", str(2**63 - 1), str(2**63), "%00", "%ff", "²") if route.path_fields else ()
        ):
            path = re.sub(r"\{\w+\}", value, route.path)
            assert (await ada.request(route.method, path)).status_code < 500, (route.method, path)


@pytest.mark.parametrize(
    ("word", "meaning"), [("0", False), ("OFF", False), ("F", False), ("no", True)]
)
async def test_query_form_json_and_multipart_mean_the_same(server, word, meaning):
    ada = await server.person("ada")
    parent = await ada.post()
    params = {
        "status": "a+b & c=%20 あ",
        "visibility": "unlisted",
        "sensitive": word,
        "language": "",
        "in_reply_to_id": parent["id"],
    }
    parts = {name: (None, value) for name, value in params.items()}
    for way in [{"params": params}, {"data": params}, {"json": params}, {"files": parts}]:
        status = (await ada.request("POST", "statuses", **way)).json()
        assert status["content"] == "<p>a+b &amp; c=%20 あ</p>"
        assert [status[name] for name in list(params)[1:]] == [
            "unlisted",
            meaning,
            None,
            parent["id"],
        ]
