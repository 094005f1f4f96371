"""Logs in as apps and browsers do."""

from html.parser import HTMLParser

from tests.support.mail import totp
from tests.support.server import Person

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
            self.action = self.action or attributes.get("action")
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


async def sign_up(server, name, email, **more):
    """Through an app. Returns the response, and the new person if there is one."""
    grant = {"grant_type": "client_credentials", "scope": APP_SCOPES} | await register(server)
    token = await server.anonymous.do("/oauth/token", **grant)
    fields = {"username": name, "email": email, "password": PASSWORD, "agreement": True} | more
    response = await Person(server, None, None, token["access_token"]).call(
        "POST", "accounts", **fields
    )
    return response, Person(server, None, name, response.json().get("access_token"))


async def switch_on_totp(person):
    """Returns the secret and the recovery codes. The current code is used up."""
    secret = (await person.do("chirrup/account/totp", password=PASSWORD))["secret"]
    answer = await person.do("chirrup/account/totp/confirm", password=PASSWORD, code=totp(secret))
    return secret, answer["recovery_codes"]
