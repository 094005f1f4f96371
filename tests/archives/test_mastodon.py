import io
import json
import zipfile

import pytest

from chirrup.archives.texts import text_of
from tests.support.archives import (
    ADDRESSED,
    OLD,
    bring,
    exported,
    mastodon_files,
    posts_of,
    skipped,
    texts_of,
    toot,
)
from tests.support.checks import differences
from tests.support.media import picture, upload
from tests.support.server import Server, ids

MENTION = '<a href="https://{}/@bo" class="u-url mention">@<span>bo</span></a>'


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a &amp; &lt;b&gt;<br />c</p><p>d</p>", "a & <b>\nc\n\nd"),
        (MENTION.format("far.example"), "@bo@far.example"),
        ('<a href="https://o.example/tags/x" rel="tag">#<span>X</span></a>', "#X"),
        (
            '<a href="https://www.e.com/a?b&amp;c"><span>https://www.</span>e.com/a…</a>',
            "https://www.e.com/a?b&c",
        ),
        (
            "<a href='https://e.com/'>my site</a> <a href=\"javascript:x\">no</a>",
            "my site (https://e.com/) no",
        ),
        ("<ul><li>a</li><li>b</li></ul>1 < 2", "- a\n- b\n\n1 < 2"),
    ],
)
def test_html_becomes_what_was_typed(html, text):
    assert text_of(html) == text


async def test_who_sees_old_posts(server):
    ada, bo, fan = await server.people("ada bo fan")
    await fan.follow(ada)
    to_bo = f"<p>{MENTION.format('chirrup.test')} {MENTION.format('old.example')} @bo</p>"
    claim = [{"type": "Mention", "name": "@bo", "chirrup:accountId": bo.id}]
    toots = [toot(n, to_bo, name) for n, name in enumerate(ADDRESSED)]
    await bring(ada, mastodon_files(*toots, toot(9, to_bo, "direct", tag=claim)))
    seen = {who.name: [p["visibility"] for p in await posts_of(ada, who)] for who in (ada, fan, bo)}
    assert seen == {"ada": [*ADDRESSED, "direct"], "fan": [*ADDRESSED][:3], "bo": [*ADDRESSED][:2]}
    await server.settle()
    assert await bo.get("conversations") == await bo.get("notifications") == []
    assert await differences(server) == []

    await bring(bo, mastodon_files(*toots), hide_followers_only=True)
    assert [post["visibility"] for post in await posts_of(bo)][2:] == ["direct", "direct"]


async def test_warnings_polls_boosts_and_attachments(server):
    ada, bo = await server.people("ada bo")
    options = [{"name": name, "replies": {"totalItems": n}} for n, name in enumerate("abcde")]
    files = [
        {
            "type": "Document",
            "url": "/bucket/media_attachments/files/1/A%20b.png",
            "name": "Alt",
            "focalPoint": [0.5, 0],
        },
        {"type": "Document", "url": "../../../etc/passwd"},
        {"type": "Link", "href": "https://example.com"},
    ]
    boost = {"type": "Announce", "published": "2020-01-01T00:00:00Z", **ADDRESSED["public"]}
    archive = mastodon_files(
        toot(
            2,
            "<p>Which?</p>",
            type="Question",
            oneOf=options,
            endTime="2999-01-01T00:00:00Z",
            inReplyTo=f"{OLD}/statuses/1",
        ),
        toot(1, "<p>Hej</p>", summary="CW", contentMap={"sv": "<p>Hej</p>"}, attachment=files),
        boost | {"id": f"{OLD}/statuses/3/activity", "object": f"{OLD}/statuses/1"},
        boost | {"id": f"{OLD}/statuses/4/activity", "object": "https://far.example/1"},
        name="Ada",
        summary="<p>Hello</p>",
        attachment=[
            {"type": "PropertyValue", "name": "Site", "value": '<a href="https://e.com/">e.com</a>'}
        ],
    )
    archive["media_attachments/files/1/A b.png"] = picture("PNG")
    archive["bookmarks.json"] = json.dumps(
        {"orderedItems": [f"{OLD}/statuses/2", "https://far.example/1"]}
    )
    summary = await bring(ada, archive)

    assert summary.added == {
        "posts": 2,
        "media files": 1,
        "boosts": 1,
        "profile details": 3,
        "bookmarks": 1,
    }
    assert sum(skipped(summary).values()) == 3
    first, question, boosted = await posts_of(ada)
    assert (first["spoiler_text"], first["sensitive"], first["language"]) == ("CW", True, "sv")
    [attachment] = first["media_attachments"]
    assert (attachment["description"], attachment["meta"]["focus"]["x"]) == ("Alt", 0.5)
    assert (boosted["reblog"]["id"], first["reblogs_count"]) == (first["id"], 1)
    poll = question["poll"]
    assert [option["votes_count"] for option in poll["options"]] == [0, 1, 2, 3, 4]
    assert (poll["expired"], poll["voters_count"], question["in_reply_to_id"]) == (
        True,
        10,
        first["id"],
    )
    assert (await bo.call("POST", f"polls/{poll['id']}/votes", choices=[0])).status_code == 422
    assert ids(await ada.get("bookmarks")) == [question["id"]]
    assert await differences(server) == []


async def test_a_post_for_its_old_server_alone_is_not_public(server):
    ada = await server.person("ada")
    toots = toot(1, "all", localOnly=False), toot(2, "us", localOnly=True)
    await bring(ada, mastodon_files(*toots, toot(3, "you", "direct", localOnly=True)))
    assert [post["visibility"] for post in await posts_of(ada)] == ["public", "private", "direct"]


async def test_without_a_profile_old_followers_count_as_approved(server):
    ada, bo = await server.people("ada bo")
    await bring(ada, {"outbox.json": mastodon_files(toot(1, "ours", "private"))["outbox.json"]})
    await bo.follow(ada)
    assert await posts_of(ada, bo) == []


async def versions_of(person, post):
    return (
        [
            [each[name] for name in ("content", "spoiler_text", "created_at", "poll")]
            + [file["description"] for file in each["media_attachments"]]
            for each in (await person.get(f"statuses/{post['id']}/history"))[:-1]
        ]
        if post["edited_at"] and not post["reblog"]
        else []
    )


async def described(person):
    posts, found = await posts_of(person), []
    places = {post["id"]: place for place, post in enumerate(posts)}
    for post in posts:
        kept = "created_at edited_at visibility spoiler_text sensitive language"
        kept += " pinned favourited bookmarked"
        found.append(
            [post.get(name) for name in kept.split()]
            + [places.get(post["in_reply_to_id"]), places.get((post["reblog"] or {}).get("id"))]
            + [places.get(((post.get("quote") or {}).get("quoted_status") or {}).get("id"))]
            + [
                (each["description"], each["meta"]["original"])
                for each in post["media_attachments"]
            ]
            + [(post["poll"] or {}).get("options"), await versions_of(person, post)]
        )
    source = (await person.get("accounts/verify_credentials"))["source"]
    return (
        found,
        await texts_of(person),
        source,
        posts[0]["account"]["display_name"],
    )


async def test_an_export_imports_back_whole(server, new_store):
    ada, bo, twin = await server.people("ada bo twin")
    fields = [{"name": "=1", "value": "<b> https://example.com/a"}]
    await ada.ok(
        "PATCH",
        "accounts/update_credentials",
        display_name="Ada",
        note="1 < 2\n\n\n\n#x",
        hide_collections=True,
        indexable=False,
        fields_attributes=fields,
    )
    image = await upload(ada, description="A flag")
    first = await ada.post("<i>a</i> &amp;  b\n\n\n\n#tag", media_ids=[image["id"]], language="de")
    reply = await ada.reply(first, "mine", visibility="private", spoiler_text="CW")
    await ada.ok("PUT", f"statuses/{reply['id']}", status="mine, edited", spoiler_text="CW")
    draft = await ada.post("tpyo", media_ids=[(await upload(ada, description="Alt"))["id"]])
    shown = ids(draft["media_attachments"])
    await ada.ok("PUT", f"statuses/{draft['id']}", status="typo", media_ids=shown)
    await ada.ok("PUT", f"statuses/{draft['id']}", status="no typo", media_ids=shown)
    question = await ada.post(
        "?", poll={"options": ["a", "b"], "expires_in": 600}, visibility="unlisted"
    )
    await bo.do(f"polls/{question['poll']['id']}/votes", choices=[1])
    await ada.post("to self", visibility="direct")
    await ada.post("look", quoted_status_id=first["id"])
    for verb in ("reblog", "favourite", "bookmark", "pin"):
        await ada.act(verb, first)
    source = {"privacy": "private", "language": "de", "sensitive": True, "quote_policy": "nobody"}
    await ada.ok("PATCH", "accounts/update_credentials", source=source)
    archive, before = await exported(ada), await described(ada)

    assert (await bring(ada, archive)).added == {}
    await bring(twin, archive)
    assert await described(twin) == await described(ada) == before
    other = await Server(**new_store(), url="https://new.example").start()
    try:
        moved = await other.person("ada")
        await bring(moved, archive)
        found = await moved.get(f"accounts/{moved.id}/statuses")
        assert len(found) == len(before[0])
        assert await described(moved) == before
        assert await differences(other) == []
    finally:
        await other.stop()
    assert await differences(server) == []


async def test_only_the_same_account_stays_mentioned_liked_or_boosted(server, new_store):
    ada, bo, twin = await server.people("ada bo twin")
    await ada.post("hi @bo")
    await ada.ok("PATCH", "accounts/update_credentials", note="With @bo")
    theirs, hidden = await bo.post("theirs"), await bo.post("@ada only", visibility="direct")
    await ada.act("reblog", theirs)
    for post in (theirs, hidden):
        await ada.act("favourite", post)
    archive = await exported(ada)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        outbox = json.loads(files.read("outbox.json"))
    assert [item["type"] for item in outbox["orderedItems"]] == ["Create", "Announce"]
    await server.settle()
    told = await bo.get("notifications")

    assert (await bring(twin, archive)).added == {
        "posts": 1,
        "boosts": 1,
        "likes": 1,
        "profile details": 1,
    }
    assert (await twin.get("accounts/verify_credentials"))["source"]["note"] == "With @bo"
    assert ids((await posts_of(twin))[0]["mentions"]) == [bo.id]
    await server.settle()
    assert ids(await bo.get("notifications")) == ids(told)
    assert await differences(server) == []

    other = await Server(**new_store()).start()  # at the same address, with another bo
    try:
        moved, _ = await other.people("ada bo")
        assert (await bring(moved, archive)).added == {"posts": 1, "profile details": 1}
        assert "mention" not in (await moved.get("accounts/verify_credentials"))["note"]
        assert (await moved.post(*await texts_of(moved)))["mentions"] == []
    finally:
        await other.stop()
