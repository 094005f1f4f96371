async def test_a_post_is_embedded_as_escaped_text(server):
    alice = await server.person("alice")
    await alice.ok("PATCH", "profile", display_name="<i>Al")
    status = await alice.post("1 < 2")
    embed = await server.anonymous.get("/api/oembed", url=status["url"], maxwidth=300)
    assert "<p>1 &lt; 2</p>" in embed["html"]
    assert "&lt;i&gt;Al" in embed["html"]
    assert (embed["author_name"], embed["width"]) == ("<i>Al", 300)


async def test_a_content_warning_stands_in_for_its_post(server):
    status = await (await server.person("alice")).post("the butler", spoiler_text="ending")
    html = (await server.anonymous.get("/api/oembed", url=status["url"]))["html"]
    assert "ending" in html
    assert "butler" not in html


async def test_only_this_servers_posts_are_embedded(server):
    status = await (await server.person("alice")).post()
    for url in (status["url"].replace("chirrup.test", "other.test"), status["account"]["url"]):
        assert (await server.anonymous.call("GET", "/api/oembed", url=url)).status_code == 404
