"""A browser without a script, in the test's own process: it keeps cookies and sends forms."""

from html.parser import HTMLParser

import httpx

from chirrup.actions.security.oauth import issue_token
from chirrup.model.web_app import WEB_APP
from chirrup.web.visit import SESSION_COOKIE


async def session_of(person):
    token, _ = await issue_token(person.server.core, int(person.id), WEB_APP.id, WEB_APP.scopes)
    return token


async def browser_of(person):
    """Logged in as this person, or a visitor's for `server.anonymous`."""
    browser = Browser(person.server)
    if person.id:
        host = browser.http.base_url.host
        browser.http.cookies.set(SESSION_COOKIE, await session_of(person), host)
    return browser


class Browser:
    def __init__(self, server):
        self.http = httpx.AsyncClient(
            transport=httpx.ASGITransport(server.app),
            base_url=server.settings["url"],
            headers={"accept": "text/html"},
            follow_redirects=True,
        )
        self.page = None

    async def open(self, address, status=200, **params):
        return self._arrive(await self.http.get(address, params=params or None), status)

    async def press(self, label, fields=None, /, *, files=None, status=200, **more):
        """Presses the open page's first button with this text, after filling in its form."""
        address, values = self.page.submission(label)
        values |= (fields or {}) | more
        return self._arrive(await self.http.post(address, data=values, files=files), status)

    async def post(self, address, fields=None, /, *, files=None, status=200, **more):
        """Posts with a good token, whether or not any page has such a form."""
        values = {"csrf": await self.token()} | (fields or {}) | more
        return self._arrive(await self.http.post(address, data=values, files=files), status)

    async def token(self):
        return Page(await self.http.get("/login")).token

    def _arrive(self, response, status):
        self.page = Page(response)
        assert status in (None, response.status_code), (response.status_code, self.page.text)
        return self.page


class Page(HTMLParser):
    """`"words" in page` looks at the text that it shows; `html` is its source."""

    def __init__(self, response):
        super().__init__()
        self.response, self.html, self.status = response, response.text, response.status_code
        self.path = response.url.path
        self.links, self.buttons, self.token = [], [], None
        self._words, self._actions, self._controls = [], {}, []
        self._form = self._open = None
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<{self.status} {self.path}: {self.text}>"

    def value(self, name):
        """What the first field of this name would send."""
        return next((c["value"] for c in self._sent() if c["name"] == name), None)

    def submission(self, label):
        named = [b for b in self.buttons if label in (b["text"].strip(), b.get("aria-label"))]
        named = named or [b for b in self.buttons if b["text"].strip().startswith(label)]
        assert named, f"no button {label!r} among {[b['text'].strip() for b in self.buttons]}"
        button, values = named[0], {}
        for control in (*self._sent(), *[button] * ("name" in button)):
            if control["form"] == button["form"]:
                name, value = control["name"], control.get("value", "")
                values[name] = [*values.get(name, ()), value] if "[]" in name else value
        return button.get("formaction") or self._actions[button["form"]], values

    def _sent(self):
        return [
            control
            for control in self._controls
            if "name" in control
            and "disabled" not in control
            and control.get("type") != "file"
            and (control.get("type") not in ("checkbox", "radio") or "checked" in control)
        ]

    def handle_starttag(self, tag, attributes):
        given = {"form": self._form} | dict(attributes)
        if tag not in ("a", "b", "bdi", "span", "time"):
            self._words.append(" ")
        if tag == "a":
            self.links.append(given.get("href"))
        elif tag == "form":
            self._form = given.get("id") or len(self._actions)
            self._actions[self._form] = given.get("action") or str(self.response.url)
        elif tag == "button":
            self._open = given | {"text": ""}
            self.buttons.append(self._open)
        elif tag in ("input", "select", "textarea"):
            self._controls.append({"value": None if tag == "select" else ""} | given)
            self._open = self._controls[-1] | {"text": ""} if tag == "textarea" else None
            if given.get("name") == "csrf":
                self.token = given["value"]
        elif tag == "option" and ("selected" in given or self._controls[-1]["value"] is None):
            self._controls[-1]["value"] = given.get("value")

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif tag == "textarea":
            self._controls[-1]["value"] = self._open["text"].removeprefix("\n")
        if tag in ("button", "textarea"):
            self._open = None

    def handle_data(self, data):
        self._words.append(data)
        if self._open:
            self._open["text"] += data
