"""A walk through the web app after the tour. It finds pages by their links and their forms."""

from contextlib import suppress

import httpx

from chirrup.actions.security.credentials import set_password
from chirrup.model.accounts import Standing
from chirrup.web.routing import all_pages
from tests.support.login import PASSWORD
from tests.support.staff import sanction
from tests.support.survey import name_of
from tests.support.web import browser_of

_ENDLESS = "/live"
# What the walk types into the fields that are empty.
_TYPED = {"password": PASSWORD, "new_password": PASSWORD, "login": "alice", "name": "dave"}
_TYPED |= dict.fromkeys(("text", "title", "keywords", "list", "status", "follow", "what"), "walk")
_TYPED |= {"email": "walk@example.com", "username": "walker", "q": "ca", "word": "@ca"}
# These take away what other forms need, so they come last, and in this order.
_LAST = ("cancel", "remove", "delete", "clear", "end", "end_others", "password", "logout")
_NEVER = "POST /settings/delete"


async def walk_pages(tour, presses=True):
    alice, bob = tour.alice, tour.bob
    own, theirs = tour.own["id"], tour.theirs["id"]
    starts = [page.path for page in all_pages() if page.method == "GET" and "{" not in page.path]
    starts = [
        *("/@alice", "/@bob", "/@alice.rss", "/tags/cats", "/search?q=cats"),
        *(f"/@alice/{own}", f"/@bob/{theirs}", f"/report?account={bob.id}"),
        *(f"/posts/{id}/{page}" for id in (own, theirs) for page in ("menu", "why", "quotes")),
        *starts,
    ]
    if presses:
        await _leave_work_for_staff(tour.server, alice)
        await set_password(tour.server.core, int(alice.id), PASSWORD)  # which ends her tokens
    browser = await browser_of(alice)
    await browser.post("/compose/count", spoiler_text="Long")
    await _Walk(browser).go(starts, presses)
    await _Walk(await browser_of(tour.server.anonymous)).go(["/login", "/signup"], presses)


async def _leave_work_for_staff(server, admin):
    await server.person("hopeful", standing=Standing.PENDING)
    warned = await server.person("warned")
    await sanction(admin, warned, "none", text="Mind")
    [strike] = await warned.get("chirrup/strikes")
    await warned.do(f"chirrup/strikes/{strike['id']}/appeal", text="Unfair")


class _Walk:
    def __init__(self, browser):
        self._browser = browser
        self._pages = {page.name for page in all_pages()} - {f"GET {_ENDLESS}", _NEVER}
        self._links, self._forms, self._seen = [], {}, set()

    async def go(self, starts, presses):
        self._links += [address for address in starts if self._is_new("GET", address) is not None]
        while self._links or (presses and self._forms):
            if self._links:
                page = await self._browser.open(self._links.pop(0), status=None)
            else:
                address, values = self._forms.pop(min(self._forms, key=_lateness))
                page = await self._browser.post(address, values, status=None)
            assert page.status < 500, page
            self._note(page)

    def _note(self, page):
        self._links += [link for link in page.links if link and self._is_new("GET", link)]
        for button in page.buttons:
            with suppress(KeyError):  # a button of no form
                address, values = page.submission(
                    button.get("aria-label") or button["text"].strip()
                )
                if self._is_new("POST", address):
                    typed = {name: value or _TYPED.get(name, "") for name, value in values.items()}
                    self._forms[httpx.URL(address).path] = address, typed | {"agreement": "1"}

    def _is_new(self, method, address):
        """None for what is no page."""
        url = self._browser.http.base_url.join(address)
        name = name_of(method, url.path)
        if name not in self._pages or url.host != self._browser.http.base_url.host:
            return None
        kind = name, *sorted(url.params), url.params.get("show"), url.params.get("state")
        is_new = kind not in self._seen
        self._seen.add(kind)
        return is_new


def _lateness(path):
    verb = path.rpartition("/")[2]
    return _LAST.index(verb) if verb in _LAST else -1
