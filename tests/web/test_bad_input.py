import re

import msgspec

from chirrup.model.accounts import Role
from chirrup.web.routing import all_pages
from tests.support.web import browser_of

SHAPES = [("", ""), ("", "9" * 30), ("", "\0"), ("", "-é\r\n"), ("[]", "1"), ("[a][]", "1")]
LEFT_OUT = ("/live", "/logout", "/settings/sessions/end_others")


async def test_no_field_of_any_page_makes_the_server_fail(server):
    ada = await server.person("ada", role=Role.ADMIN)
    post = await ada.post(poll={"options": ["yes", "no"], "expires_in": 600})
    browser = await browser_of(ada)
    token = await browser.token()
    failures = []
    for page in all_pages():
        if page.path in LEFT_OUT or not page.params:
            continue
        address = re.sub(r"\{\w+\}", post["id"], page.path.replace("{name}", "ada"))
        for field in msgspec.structs.fields(page.params):
            for suffix, value in SHAPES:
                sent = {"csrf": token, field.name + suffix: value}
                where = {"params" if page.method == "GET" else "data": sent}
                response = await browser.http.request(
                    page.method, address, follow_redirects=False, **where
                )
                if response.status_code >= 500:
                    failures.append((page.name, sent))
    assert failures == []


async def test_a_page_takes_forms_and_nothing_else(server):
    browser = await browser_of(await server.person("ada"))
    body = {"csrf": await browser.token(), "poll": {"options": 5}}
    assert (await browser.http.post("/compose", json=body)).status_code == 415
    broken = {"content-type": "multipart/form-data; boundary=x"}
    assert (await browser.http.post("/compose", content="--", headers=broken)).status_code == 400
