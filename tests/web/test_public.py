import re

from chirrup.model.accounts import Standing

MARKUP = "<script>alert(1)</script>"


async def page(server, path, status=200):
    response = await server.http.get(path)
    assert response.status_code == status
    assert response.headers["content-type"].startswith("text/html")
    return response.text


async def test_every_link_in_a_status_leads_to_a_page_that_shows_it(server):
    ada, bo = await server.people("ada bo")
    question = await bo.post("Tea?", poll={"options": ["Green", "Black"], "expires_in": 600})
    post = await ada.reply(question, "Gladly #Thé")
    quote = await ada.post("Look", quoted_status_id=question["id"])
    await ada.act("reblog", question)
    replies = post["account"]["url"] + "?show=replies"
    for address in post["url"], replies, post["tags"][0]["url"], question["url"]:
        assert "Gladly" in await page(server, address)
    assert "Green" in await page(server, quote["url"])
    front = await page(server, "/")
    assert "Tea?" in front
    assert "http://chirrup.test" in front
    assert (await server.http.head("/")).status_code == 200


async def test_what_is_hidden_answers_as_what_is_missing(server):
    ada, _ = await server.people("ada bo")
    await server.person("waiting", standing=Standing.PENDING)
    public = await ada.post("open #tag")
    hidden = [await ada.reply(public, "secret #tag", visibility=v) for v in ("private", "direct")]
    await ada.act("pin", hidden[0])
    missing = await page(server, "/@ada/1", 404)
    for path in [
        *(post["url"] for post in hidden),
        f"/@bo/{public['id']}",
        f"/@ada/{'9' * 30}",
        "/@ada/x",
        "/@waiting",
        "/@nobody",
        "/tags/%00",
    ]:
        assert await page(server, path, 404) == missing
    for path in "/", "/@ada", "/tags/tag", public["url"]:
        response = await ada.request("GET", path)
        assert "open" in response.text
        assert "secret " not in response.text


async def test_users_text_stays_text(server):
    ada = await server.person("ada")
    fields = [{"name": MARKUP, "value": MARKUP}]
    await ada.ok(
        "PATCH",
        "accounts/update_credentials",
        display_name=MARKUP,
        note=MARKUP,
        fields_attributes=fields,
    )
    poll = {"options": [MARKUP, "no"], "expires_in": 600}
    post = await ada.post(MARKUP, spoiler_text=MARKUP, poll=poll)
    for path in "/", "/@ada", post["url"]:
        html = await page(server, path)
        assert "&lt;script" in html
        assert "<script>" not in html


async def test_older_links_lead_through_every_post(server):
    ada = await server.person("ada")
    for number in range(23):
        await ada.post(f"number-{number} #count")
    for path in "/", "/@ada", "/tags/count":
        first = await page(server, path)
        second = await page(server, path + re.search(r'href="[^"?]*(\?max_id=\d+)"', first)[1])
        assert re.findall(r"number-(\d+)", first + second) == [str(n) for n in range(22, -1, -1)]
        assert "max_id" not in second
    assert "max_id" in await page(server, "/?max_id=soon", 422)
