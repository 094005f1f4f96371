"""An import is no way round the server's rules, nor an export round its moderators."""

from chirrup.actions.importing import old_posts
from chirrup.actions.moderation import automatic
from chirrup.actions.moderation.content_rules import add_rule
from chirrup.model.accounts import Role
from chirrup.model.moderation.cases import Finding
from chirrup.model.moderation.content_rules import ContentRule, RuleAction, RuleKind
from tests.support.archives import (
    bring,
    exported,
    mastodon_files,
    posts_of,
    skipped,
    texts_of,
    toot,
)
from tests.support.checks import differences
from tests.support.media import picture


async def test_rules_hold_for_old_posts_and_profiles(server, monkeypatch):
    monkeypatch.setattr(old_posts, "_MOST_REPORTED", 1)
    admin, ada = await server.person("admin", role=Role.ADMIN), await server.person("ada")
    for action in RuleAction:
        rule = ContentRule(0, RuleKind.WORD, f"{action}me", action, notice="Disputed")
        await add_rule(server.core, int(admin.id), rule)
    alt = [{"url": "media_attachments/a.jpg", "name": "rejectme"}]
    words = ["rejectme", "holdme", "labelme", "reportme", "reportme too"]
    files = mastodon_files(
        *(toot(n, word) for n, word in enumerate(words)),
        toot(9, "fine", attachment=alt),
        summary="holdme",
    )
    summary = await bring(ada, files | {"media_attachments/a.jpg": picture()})
    assert skipped(summary) == {
        "posts against this server's rules": 3,
        "profile details refused here": 1,
    }
    assert await texts_of(ada) == words[2:]
    labelled, reported, _ = await posts_of(ada)
    assert "Disputed" in labelled["content"]
    assert await server.core.db.column("SELECT post_id FROM cases") == [int(reported["id"])]
    assert await differences(server) == []


async def test_an_earlier_version_is_no_way_round_a_rule_nor_names_a_stranger(server):
    admin, ada = await server.person("admin", role=Role.ADMIN), await server.person("ada")
    await add_rule(
        server.core, int(admin.id), ContentRule(0, RuleKind.WORD, "bad", RuleAction.HOLD)
    )
    earlier = [toot(1, "bad")["object"], toot(1, "@admin hi")["object"]]
    edited = toot(1, "fine", updated="2020-01-01T00:00:00Z", **{"chirrup:earlierVersions": earlier})
    summary = await bring(ada, mastodon_files(edited))
    assert skipped(summary) == {"earlier versions against this server's rules": 1}
    [post] = await posts_of(ada)
    versions = [each["content"] for each in await ada.get(f"statuses/{post['id']}/history")]
    assert versions == ["<p>@admin@old.example hi</p>", "<p>fine</p>"]


async def test_a_removed_post_does_not_come_back(server):
    ada = await server.person("ada")
    files = mastodon_files(toot(1, "old"))
    await bring(ada, files)
    await ada.post("new")
    before = await exported(ada)
    for post in await posts_of(ada):
        id, finding = int(post["id"]), Finding("test", "Spam", 1)
        await server.core.write(0, lambda tx: automatic.remove_post(tx, id, finding, "Spam"))  # noqa: B023
    for archive in (files, before, await exported(ada)):
        assert (await bring(ada, archive)).added == {}
