import re

from tests.support.furnished import furnish, path_of
from tests.support.web import browser_of


async def test_markup_stays_text_and_no_page_needs_anything_inline_or_links_to_nothing(server):
    stops = await furnish(server)
    browsers = {person: await browser_of(person) for person in set(stops.values())}
    with_markup = 0
    for address, person in stops.items():
        page = await browsers[person].open(address, None)
        assert page.status == 200 or "lapsed" in address or path_of(address) is None, page
        assert "<x-typed" not in page.html, address
        assert not re.search(r"<style|<script(?![^>]* src=)|<[^>]* style=", page.html), address
        assert "default-src 'none'" in page.response.headers["content-security-policy"]
        with_markup += "<x-typed" in page
        local = [link for link in page.links if link.startswith("/")]
        files = r"/media/|/settings/data/|/metrics|.*\.rss"
        assert [link for link in local if not (path_of(link) or re.match(files, link))] == []
    assert with_markup > len(stops) / 2
