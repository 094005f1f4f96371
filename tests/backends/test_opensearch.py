"""What is said to OpenSearch. tests/search runs against a real one, which has no passwords."""

from base64 import b64decode
from urllib.parse import quote

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from chirrup.backends.opensearch import OpenSearchIndex


@pytest.mark.parametrize("password", ["p@ss/w:rd#%", "pässword", "пароль"])
async def test_a_password_is_sent_as_utf_8(password):
    heard = []

    async def answer(request):
        login = b64decode(request.headers["Authorization"].removeprefix("Basic "))
        heard.append((request.path, login.decode()))
        return web.json_response([])

    async with RawTestServer(answer) as server:
        url = f"http://me:{quote(password, safe='')}@127.0.0.1:{server.port}/search/"
        index = OpenSearchIndex(url, "own-")
        await index.sizes()
        await index.close()

    assert heard == [("/search/_cat/indices/own-*", f"me:{password}")]
