"""A server in the test's own process, and people who use it through the API."""

from contextlib import AsyncExitStack

import httpx
from falcon.asgi import App

from chirrup.actions.accounts import create_account
from chirrup.actions.security.oauth import issue_token
from chirrup.cli.asgi import add_doors
from chirrup.cli.wiring import deployed
from chirrup.model.oauth import MEMBER_SCOPES
from chirrup.model.settings import Settings

URL = "http://chirrup.test"
ROOMY = {"rate_limit_scale": 1000}  # the limiter does its work, and refuses no ordinary test


class Server:
    """Consumers run only in `settle`, so a test also shows what holds without them."""

    def __init__(self, **settings):
        self.settings = {"url": URL, "registrations": "open", "link_cards": False}
        self.settings |= ROOMY | settings
        self.anonymous = Person(self, None, None, None)

    async def start(self):
        self._stack = AsyncExitStack()
        deployment = await self._stack.enter_async_context(deployed(Settings(**self.settings)))
        self.core, self.worker = deployment.core, deployment.worker
        self.app = App()
        add_doors(self.app, self.core)
        client = httpx.AsyncClient(transport=httpx.ASGITransport(self.app), base_url=URL)
        self.http = await self._stack.enter_async_context(client)
        return self

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **settings):
        await self.stop()
        self.settings |= settings
        await self.start()

    async def settle(self):
        """Lets the consumers catch up: notifications, and in a cluster also fan-out."""
        await self.worker.drain()

    async def run_jobs(self):
        await self.worker.run_jobs()
        await self.settle()

    async def person(self, name, scopes=MEMBER_SCOPES, **options):
        id = await create_account(self.core, name, **options)
        token, _ = await issue_token(self.core, id, None, tuple(scopes))
        return Person(self, str(id), name, token)

    async def people(self, names):
        return [await self.person(name) for name in names.split()]


class Person:
    """Paths are under `/api/v1/` unless they start with a slash or a scheme."""

    def __init__(self, server, id, name, token):
        self.server, self.id, self.name, self.token = server, id, name, token

    def on(self, server):
        """The same person, calling another process."""
        return Person(server, self.id, self.name, self.token)

    async def request(self, method, path, headers=None, **options):
        if not path.startswith(("/", "http")):
            path = f"/api/v1/{path}"
        authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers = authorization | (headers or {})
        return await self.server.http.request(method, path, headers=headers, **options)

    async def call(self, method, path, /, **params):
        """The response, whatever its status."""
        if method != "GET":
            return await self.request(method, path, json=params)
        query = {f"{k}[]" if isinstance(v, list) else k: v for k, v in params.items()}
        return await self.request(method, path, params=query or None)

    async def ok(self, method, path, /, **params):
        response = await self.call(method, path, **params)
        assert response.status_code == 200, response.text
        return response.json()

    async def get(self, path, /, **params):
        return await self.ok("GET", path, **params)

    async def do(self, path, /, **params):
        return await self.ok("POST", path, **params)

    async def post(self, text="hello", **params):
        return await self.do("statuses", status=text, **params)

    async def reply(self, status, text="a reply", **params):
        return await self.post(text, in_reply_to_id=status["id"], **params)

    async def delete(self, status):
        return await self.ok("DELETE", f"statuses/{status['id']}")

    async def act(self, verb, target, **params):
        """`act("follow", bob)`, `act("favourite", status)` and their like."""
        if isinstance(target, Person):
            return await self.do(f"accounts/{target.id}/{verb}", **params)
        return await self.do(f"statuses/{target['id']}/{verb}", **params)

    async def follow(self, *others):
        for other in others:
            await self.act("follow", other)

    async def scroll(self, path, /, **params):
        """Every item, following `next` links to the end."""
        items = []
        response = await self.call("GET", path, **params)
        while True:
            assert response.status_code == 200, response.text
            items += response.json()
            if "next" not in response.links:
                return items
            response = await self.request("GET", response.links["next"]["url"])

    async def home(self, **params):
        await self.server.settle()
        return await self.get("timelines/home", **params)


def ids(items):
    return [item["id"] for item in items]
