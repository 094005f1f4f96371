"""People who keep using a server, and remember what it acknowledged."""

import asyncio
import random
import time
from typing import NamedTuple

import httpx

_PAUSE_SECONDS = 0.03
_READS = ("timelines/home", "timelines/home", "timelines/public", "timelines/tag/drill")


class Outcome(NamedTuple):
    method: str
    status: int  # 0 if no answer came
    began: float
    ended: float
    headers: httpx.Headers


class Load:
    """Each person does one thing at a time, so the last answer says what must now be true."""

    def __init__(self, http, people):
        self.outcomes = []
        self.faults = []  # wrong answers, which no outage excuses
        # What must be in the store (True) and what must not. A failed write promises neither.
        self.posts, self.likes, self.follows = {}, {}, {}
        self._deleted_at = {}
        self._authors = {}
        self._http = http
        self._people = people
        self._is_running = True

    async def run(self, clients):
        await asyncio.gather(*(self._act(self._people[n::clients], n) for n in range(clients)))

    def stop(self):
        self._is_running = False

    async def _act(self, people, seed):
        chance = random.Random(seed)
        deeds = [self._read] * 4 + [self._post] * 3 + [self._like] * 2 + [self._delete, self._tie]
        while self._is_running:
            await chance.choice(deeds)(chance.choice(people), chance)
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _read(self, person, chance, path=None):
        began = time.monotonic()
        response = await self._call(person, "GET", path or chance.choice(_READS))
        ids = [post["id"] for post in response.json()] if response else None
        for id in ids or ():
            if self._deleted_at.get(id, began) < began:
                self.faults.append(f"{person.name} was shown the deleted post {id}")
        return ids

    async def _post(self, person, chance):
        visibility = chance.choice(["public", "public", "unlisted", "private"])
        body = {"status": "Still here #drill", "visibility": visibility}
        if response := await self._call(person, "POST", "statuses", json=body):
            id = response.json()["id"]
            self.posts[id], self._authors[id] = True, person
            ids = await self._read(person, chance, f"timelines/home?max_id={int(id) + 1}&limit=1")
            if ids is not None and ids != [id]:
                self.faults.append(f"{person.name} did not see their own post {id}")

    async def _delete(self, person, chance):
        own = [
            id for id, is_there in self.posts.items() if is_there and self._authors[id] is person
        ]
        if own:
            del self.posts[id := chance.choice(own[-3:])]
            if await self._call(person, "DELETE", f"statuses/{id}"):
                self.posts[id], self._deleted_at[id] = False, time.monotonic()

    async def _like(self, person, chance):
        if self.posts:
            id = chance.choice(list(self.posts)[-10:])
            await self._toggle(person, self.likes, "statuses", id, "favourite")

    async def _tie(self, person, chance):
        other = chance.choice([each for each in self._people if each is not person])
        await self._toggle(person, self.follows, "accounts", other.id, "follow")

    async def _toggle(self, person, ledger, kind, id, verb):
        wanted = not ledger.pop((person.id, id), False)
        if await self._call(person, "POST", f"{kind}/{id}/{'' if wanted else 'un'}{verb}"):
            ledger[person.id, id] = wanted

    async def _call(self, person, method, path, **options):
        """The response, if it is a 200."""
        began = time.monotonic()
        headers = {"Authorization": f"Bearer {person.token}"}
        try:
            response = await self._http.request(method, path, headers=headers, **options)
        except httpx.TransportError:
            response = httpx.Response(0)
        status = response.status_code
        # Somebody may like a post that is hidden from them, or has just been deleted.
        if not (status == 404 and path.endswith("favourite")):
            self.outcomes.append(Outcome(method, status, began, time.monotonic(), response.headers))
            if status not in (200, 503):
                self.faults.append(f"{method} {path} answered {status}: {response.text[:200]}")
        return response if status == 200 else None
