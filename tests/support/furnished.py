"""A network with something on every page, and markup in every field that people can type into."""

import re
from urllib.parse import quote, urlsplit

from chirrup.actions.announcements import announce
from chirrup.actions.emoji import add_emoji
from chirrup.actions.site import add_rule, publish_document
from chirrup.model import clock
from chirrup.model.accounts import Role, Standing
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES
from chirrup.model.site import DocumentKind
from chirrup.web.routing import all_pages
from tests.support.images import PIXEL_GIF
from tests.support.login import OUT_OF_BAND, register
from tests.support.staff import QUEUE
from tests.support.web import browser_of

MARKUP = "\"'><x-typed onclick=x>"
_LONG = "Donaudampfschifffahrts" * 4
# Streams, downloads, feeds and pieces of other pages.
NOT_DOCUMENTS = {
    *("/live", "/live/unread", "/compose/complete", "/admin/vitals", "/@{name}.rss"),
    *("/settings/data/csv/{name}", "/settings/data/transfers/{id}/file"),
}


async def furnish(server):
    """Returns the person to open each address as, with one address or more for every page."""
    core = server.core
    host = await server.person("host", (*MEMBER_SCOPES, *ADMIN_SCOPES), role=Role.ADMIN)
    guest, asker, pest = await server.people("guest asker pest")
    waiting = await server.person("waiting", standing=Standing.PENDING)
    await add_emoji(core, {"dot": PIXEL_GIF})
    await add_rule(core, MARKUP, MARKUP)
    await announce(core, MARKUP)
    for kind in DocumentKind:
        await publish_document(core, kind, MARKUP)
    await host.follow(guest)
    await guest.follow(host)
    profile = {"display_name": f"{MARKUP} :dot: שלום", "note": f"{MARKUP} {_LONG}", "locked": True}
    for person in host, guest, asker, pest:
        fields = [{"name": MARKUP, "value": MARKUP}]
        await person.ok("PATCH", "accounts/update_credentials", fields_attributes=fields, **profile)
    await asker.follow(host)
    post = await _posts(host, guest)
    listed = await host.do("lists", title=MARKUP)
    await host.do(f"lists/{listed['id']}/accounts", account_ids=[guest.id])
    keywords = [{"keyword": MARKUP}]
    await host.do("/api/v2/filters", title=MARKUP, context=["public"], keywords_attributes=keywords)
    await host.act("mute", pest)
    await host.act("block", pest)
    await host.do("reports", account_id=guest.id, status_ids=[post["id"]], comment=MARKUP)
    browser = await browser_of(host)
    await browser.open("/admin/rules/new")
    await browser.press("Add", list=f"{MARKUP} rule")
    app = await register(server, name=MARKUP)
    await server.settle()

    typed = quote(MARKUP)
    [case, *_] = await host.get(QUEUE)
    unlinked = [
        f"/admin/queue/{case['id']}",
        *("/more", "/no/such/page", f"/search?q={typed}", f"/compose?text={typed}"),
        *(f"/posts/{post['id']}/history", f"/posts/{post['id']}/quotes"),
        *(f"/@guest/{post['id']}", f"/compose?quote={post['id']}"),
        f"/explore/links/posts?url=https://example.com/{typed}",
    ]
    logged_out = [
        *("/", "/login", "/login/code", "/signup", "/reset", "/reset/lapsed", "/confirm/lapsed"),
        f"/oauth/authorize?client_id={app['client_id']}&redirect_uri={OUT_OF_BAND}&state={typed}",
    ]
    plain = [path for path in _paths() if "{" not in path and path != "/report"]
    stops = dict.fromkeys(logged_out, server.anonymous) | {"/waiting": waiting}
    taken = set(map(path_of, [*stops, *unlinked]))
    stops |= dict.fromkeys([*unlinked, *(path for path in plain if path not in taken)], host)
    return await _with_linked(stops, host, browser)


async def _posts(host, guest):
    text = f"{MARKUP} @host #furnished https://example.com/{_LONG} :dot: {_LONG}\n\nשלום עולם"
    files = {"file": ("dot.gif", PIXEL_GIF)}
    picture = await guest.request("POST", "media", files=files, data={"description": MARKUP})
    await guest.post(text, media_ids=[picture.json()["id"]])
    poll = {"options": [MARKUP, "No"], "expires_in": 3600}
    await guest.post(text, spoiler_text=MARKUP, poll=poll)
    await guest.post(f"@host {MARKUP}", visibility="direct")
    post = await guest.post("First version")
    await guest.ok("PUT", f"statuses/{post['id']}", status=text, poll=poll)
    own = await host.reply(post, MARKUP, quoted_status_id=post["id"])
    await guest.act("favourite", own)
    for verb in "favourite", "reblog", "bookmark":
        await host.act(verb, post)
    later = clock.iso(clock.now() + clock.DAY)
    await host.post(MARKUP, spoiler_text=MARKUP, poll=poll, scheduled_at=later)
    return post


async def _with_linked(stops, host, browser):
    """Follows links until every page has been reached."""
    reached = set(map(path_of, stops))
    unread = [address for address, person in stops.items() if person is host]
    while unread:
        page = await browser.open(unread.pop(), None)
        for link in page.links:
            if link.startswith("/") and (path := path_of(link)) and path not in reached:
                reached.add(path)
                stops[link] = host
                unread.append(link)
    unreached = set(_paths()) - reached
    assert not unreached, f"Give these a place in tests/support/furnished.py: {unreached}"
    return stops


def _paths():
    paths = {page.path for page in all_pages() if page.method == "GET"}
    return sorted(paths - NOT_DOCUMENTS, key=lambda path: (path.count("{"), path))


def path_of(address):
    """The registered path that an address belongs to."""
    asked = urlsplit(address).path
    return next((p for p in _paths() if re.fullmatch(re.sub(r"\{\w+\}", "[^/.]+", p), asked)), None)
