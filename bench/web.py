"""The web app: what a page costs the server, what a first visit transfers, and what shifts."""

import asyncio
import io
import shutil

import httpx

from bench.load import Request
from bench.report import print_row
from chirrup.actions.security.oauth import issue_token
from chirrup.cli.wiring import deployed
from chirrup.model.settings import Settings
from chirrup.model.web_app import WEB_APP
from chirrup.reads.oauth import authenticate
from chirrup.web.visit import SESSION_COOKIE

_WATCH_SHIFTS = """
window.shifted = 0;
new PerformanceObserver(list => list.getEntries().forEach(shift => shifted += shift.value))
    .observe({type: "layout-shift", buffered: true});
"""
_TRANSFERRED = """
() => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter(each => !each.name.includes("/media/"))
    .reduce((sum, each) => sum + each.transferSize, 0)
"""
_SLOW = {"offline": False, "latency": 100, "downloadThroughput": 200_000, "uploadThroughput": -1}


class PageRequest(Request):
    def encode(self, host):
        cookie = f"Cookie: {SESSION_COOKIE}={self.token}\r\n\r\n" if self.token else "\r\n"
        return Request(self.path).encode(host)[:-2] + cookie.encode()


def web(bench):
    settings, report = bench.fresh_copy(), bench.report
    cookies = asyncio.run(_sessions(settings, bench.tokens))
    with bench.session(settings) as session:
        report.heading("The web app")
        homes = [PageRequest("/home", cookie) for cookie in cookies]
        report.row("HTML home page, a reader's first", session.once(homes))
        report.row("HTML home page of 20, warm", session.warm(homes), 20)
        writes = session.posts(len(homes) // 10) + session.likes(len(homes) // 10)
        mixed = [*homes * 4, *writes]
        session.random.shuffle(mixed)
        report.row("HTML home, with 5% posts and likes", session.once(mixed), 20)
        report.row("Front page", session.warm([PageRequest("/")]), 20)
        post = _post_with_a_picture(session)
        _first_visits(session.target.url, cookies[0], post)


async def _sessions(settings, tokens):
    async with deployed(Settings(**settings)) as (core, *_):
        ids = [(await authenticate(core, token))[1].id for token in tokens]
        issuing = (issue_token(core, id, WEB_APP.id, WEB_APP.scopes) for id in ids)
        return [cookie for cookie, _ in await asyncio.gather(*issuing)]


def _post_with_a_picture(session):
    """A picture is what would shift a page, if its room were not kept."""
    from PIL import Image

    token, file = session.tokens[0], io.BytesIO()
    Image.effect_noise((800, 500), 40).save(file, "JPEG")
    media = httpx.post(
        f"{session.target.url}/api/v1/media",
        files={"file": file.getvalue()},
        headers={"Authorization": f"Bearer {token}"},
        timeout=60,
    )
    return session.call(token, "statuses", "POST", status="Look", media_ids=[media.json()["id"]])


def _first_visits(url, cookie, post):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise SystemExit("The rest of this suite needs `chromium` on PATH")
    print("\n### A first visit, on a phone with a slow connection\n")
    print_row(["Page", "KB before media (limit 60)", "Layout shift (limit 0)"])
    print_row(["---", "--:", "--:"])
    pages = {"Front page": "/", "Home": "/home", "A post": post["url"], "Composer": "/compose"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for name, address in pages.items():
            context = browser.new_context(base_url=url, viewport={"width": 390, "height": 844})
            if address != "/":
                context.add_cookies([{"name": SESSION_COOKIE, "value": cookie, "url": url}])
            page = context.new_page()
            page.add_init_script(_WATCH_SHIFTS)
            network = context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", _SLOW)
            page.goto(address)
            page.wait_for_timeout(1500)
            kilobytes, shift = page.evaluate(_TRANSFERRED) / 1000, page.evaluate("shifted")
            print_row([name, f"{kilobytes:.1f}", f"{shift:.4f}"])
            context.close()
