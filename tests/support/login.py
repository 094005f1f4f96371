"""Logs in as apps and browsers do."""

from html.parser import HTMLParser

PASSWORD = "correct horse"
CALLBACK = "mastodon://joinmastodon.org/oauth"
OUT_OF_BAND = "urn:ietf:wg:oauth:2.0:oob"
APP_SCOPES = "read write follow push"


class LoginPage(HTMLParser):
    """What a browser would submit from the page, and the code that it shows, if any."""

    def __init__(self, html):
        super().__init__()
        self.action, self.hidden, self.code, self._in_code = None, {}, None, False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._in_code = attributes.get("id") == "code"
        if tag == "form":
            self.action = attributes["action"]
        elif attributes.get("type") == "hidden":
            self.hidden[attributes["name"]] = attributes["value"]

    def handle_data(self, data):
        if self._in_code:
            self.code, self._in_code = data, False

    def filled(self, login, password=PASSWORD):
        return self.hidden | {"login": login, "password": password}


async def register(server, scopes=APP_SCOPES, name="Tusk"):
    """The new app's `client_id` and `client_secret`."""
    app = await server.anonymous.do(
        "apps", client_name=name, redirect_uris=[CALLBACK, OUT_OF_BAND], scopes=scopes
    )
    return {key: app[key] for key in ("client_id", "client_secret")}
