import re

import pytest

from chirrup.actions.importing.archive import UNANSWERED
from chirrup.model import clock
from chirrup.model.errors import Invalid
from tests.support.archives import bring, posts_of, script, skipped, texts_of, tweet, x_files
from tests.support.checks import differences
from tests.support.media import image_at, picture, recording
from tests.support.search import found
from tests.support.server import ids


def photo(name, **more):
    return {
        "url": "https://t.co/pic",
        "media_url_https": f"https://pbs.twimg.com/media/{name}",
        **more,
    }


async def test_posts_keep_their_dates_threads_and_links(server):
    ada = await server.person("ada")
    today = await ada.post("today")
    link = {"url": "https://t.co/a", "expanded_url": "https://example.com/a?b=1&copy=2"}
    files = x_files(
        tweet(3, "third", in_reply_to_status_id_str="2", lang="iw"),
        tweet(4, "RT @bo: cut sho…"),
        tweet(5, "@bo yes", in_reply_to_status_id_str="999", lang="und"),
        tweet(6, "from the future", year=2999),
        "nonsense",
        deleted_tweets=[tweet(7, "regretted")],
    )
    first = tweet(
        1, "a &lt;b&gt; &amp;amp; https://t.co/a https://t.co/ab \ud83d", entities={"urls": [link]}
    )
    files["data/tweets-part1.js"] = script("tweets", [first])
    files["data/tweet.js"] = script(
        "tweet", [tweet(2, "second", in_reply_to_status_id_str="1")["tweet"]]
    )
    summary = await bring(ada, files)

    assert summary.added == {"posts": 4}
    assert skipped(summary) == {
        "retweets whose post is not on this server": 1,
        "posts dated in the future or before 1970": 1,
        "entries that cannot be read": 1,
        "posts that you had deleted": 1,
    }
    one, two, three, reply, last = await posts_of(ada)
    assert (one["created_at"], last["id"]) == ("2015-03-01T00:01:00.000Z", today["id"])
    text = "a <b> &amp; https://example.com/a?b=1&copy=2 https://t.co/ab \ufffd"
    assert (await texts_of(ada))[0] == text
    assert ids((await ada.get(f"statuses/{one['id']}/context"))["descendants"]) == ids([two, three])
    assert (one["replies_count"], three["language"], reply["language"]) == (1, "he", None)
    assert (reply["in_reply_to_id"], last["account"]["statuses_count"]) == (None, 5)
    assert await differences(server) == []


async def test_a_second_import_adds_only_what_is_new(server):
    ada, bo = await server.people("ada bo")
    old = [tweet(1, "kept"), tweet(2, "deleted here")]
    await bring(ada, x_files(*old))
    kept, deleted = await posts_of(ada)
    await ada.delete(deleted)
    assert (await bring(ada, x_files(*old))).added == {}
    summary = await bring(ada, x_files(tweet(3, "new", in_reply_to_status_id_str="1"), *old))
    assert (summary.added, skipped(summary)) == ({"posts": 1}, {"posts imported before": 2})
    assert [post["in_reply_to_id"] for post in await posts_of(ada)] == [None, kept["id"]]
    assert (await bring(bo, x_files(*old))).added == {"posts": 2}
    assert await differences(server) == []


async def test_threads_survive_one_second_circles_and_great_depth(server):
    ada = await server.person("ada")
    chain = [tweet(n, f"n{n}", in_reply_to_status_id_str=str(n + 1)) for n in range(1, 1500)]
    for each in chain:
        each["tweet"]["created_at"] = chain[0]["tweet"]["created_at"]
    circle = [tweet(n, "round", in_reply_to_status_id_str=str(6001 - n)) for n in (3000, 3001)]
    await bring(ada, x_files(*chain, *circle))
    *round_, last, before = await ada.get(f"accounts/{ada.id}/statuses", limit=4)
    assert sorted(bool(post["in_reply_to_id"]) for post in round_) == [False, True]
    assert (last["content"], last["in_reply_to_id"]) == ("<p>n1</p>", before["id"])
    assert await differences(server) == []


@pytest.mark.parametrize("threshold", [0, 100])
async def test_warm_timelines_and_search_show_old_posts_but_nobody_is_told(start_server, threshold):
    server = await start_server(celebrity_threshold=threshold)
    ada, bo, cy = await server.people("ada bo cy")
    await bo.act("follow", ada, notify=True)
    await bo.follow(cy)
    await bring(cy, x_files(tweet(1, "#cats before")))
    await cy.post("#cats today")
    paths = ["timelines/home", "timelines/public", "timelines/tag/cats"]
    await server.settle()
    for path in paths:
        assert len(await bo.get(path, limit=2)) == 2
    await bring(ada, x_files(tweet(2, "#cats zebra @bo")))
    for path in paths:
        assert [p["account"]["acct"] for p in await bo.get(path, limit=2)] == ["cy", "ada"], path
    await server.settle()
    assert await bo.get("notifications") == []
    if server.core.search_index:  # the tests' cluster has none
        assert len(await found(bo, "zebra")) == 1
    assert await differences(server) == []


async def test_an_old_handle_never_names_a_stranger_here(server):
    ada, bo, _, _ = await server.people("ada bo rt twitter")
    text = "@bo ＠BO @bo@chirrup.test RT@bo @rt-x @bo.Then me@bo.example"
    await bring(
        ada,
        x_files(
            tweet(1, text),
            profile=[{"profile": {"description": {"bio": "x" * 470 + " @bo @bo @bo"}}}],
        ),
    )
    [post], [source] = await posts_of(ada), await texts_of(ada)
    assert source.startswith("@bo@twitter.com ")
    edited = await ada.ok("PUT", f"statuses/{post['id']}", status=f"{source} (fixed)")
    assert post["mentions"] == edited["mentions"] == (await ada.post(source))["mentions"] == []
    assert "@bo@twitter.com" in post["account"]["note"]
    assert "mention" not in post["account"]["note"]
    await server.settle()
    assert await bo.get("notifications") == []


def change(action, year):
    return {"protectedHistory": {"protectedAt": f"{year}-01-01T00:00:00.000Z", "action": action}}


PROTECTED = {"protected_history": [change("Protect", 2021), change("Unprotect", 2020)]}
OPENED = {"protected_history": [change("Protect", 2020), change("Unprotect", 2021)]}
CIRCLE = {"twitter_circle": [{"twitterCircle": {"id": "5"}}]}
MARKED = {"twitter_circle_tweet": [tweet(2, "two", year=2023)]}


@pytest.mark.parametrize(
    ("others", "choices", "expected", "said"),
    [
        ({"protected_history": [], "twitter_circle": []}, {}, "public public", ""),
        (PROTECTED, {}, "private private", "was protected, so"),
        (PROTECTED, {"protected": False}, "private private", "was protected, so"),
        (OPENED, {}, "private public", "protected at times until 2021-01-01"),
        (OPENED, {"protected": False}, "public public", ""),
        ({"protected_history": [{"something": "new"}]}, {}, "private private", "was protected"),
        ({}, {"protected": True}, "private private", "was protected"),
        ({}, {"visibility": "private"}, "private private", "You now approve"),
        (CIRCLE | MARKED, {"used_circle": False}, "public direct", "Only you can see 1 post"),
        (CIRCLE, {}, "public direct", "Twitter Circle"),
        (CIRCLE, {"used_circle": False}, "public public", ""),
        (CIRCLE | PROTECTED, {}, "private direct", "Twitter Circle"),
        ({"twitter_circle_member": [{"member": "5"}]}, {}, "public direct", "Twitter Circle"),
        ({}, {"used_circle": True}, "public direct", "Twitter Circle"),
    ],
)
async def test_what_was_not_public_stays_so(server, others, choices, expected, said):
    ada, bo = await server.people("ada bo")
    files = x_files(tweet(1, "one"), tweet(2, "two", year=2023), **others)
    notes = " ".join((await bring(ada, files, **choices)).notes)
    assert said in notes if said else notes == UNANSWERED
    assert [post["visibility"] for post in await posts_of(ada)] == expected.split()
    await bo.follow(ada)  # which a protected account must now approve
    assert len(await posts_of(ada, bo)) == expected.count("public")


async def test_a_circles_pictures_are_a_sign_of_it(server):
    ada = await server.person("ada")
    pictures = {"data/twitter_circle_tweet_media/9-a.jpg": b""}
    await bring(ada, x_files(tweet(1, "one"), tweet(2, "two", year=2023)) | pictures)
    assert [post["visibility"] for post in await posts_of(ada)] == ["public", "direct"]


@pytest.mark.parametrize(("liked", "public"), [(99, 101), (100, 2)])
async def test_likes_with_never_a_retweet_are_a_sign_of_protection(server, liked, public):
    ada, bo = await server.people("ada bo")
    counted = [
        tweet(n, "hi", favorite_count="3", retweet_count=str(int(n == 2)))
        for n in range(1, liked + 3)
    ]
    summary = await bring(ada, x_files(*counted))
    assert len(await posts_of(ada, bo)) == public
    assert ("never retweeted" in " ".join(summary.notes)) == (liked == 100)


OPEN, NO_CIRCLE = {"protected": False}, {"used_circle": False}


def bring_asking(person, files, **choices):
    return bring(person, files, can_ask=True, **choices)


async def test_an_archive_that_cannot_tell_is_refused_at_a_terminal_until_its_owner_says(server):
    ada = await server.person("ada")
    files = x_files(
        tweet(1, "one", retweet_count="9"),
        tweet(2, "two", year=2023, retweet_count="1"),
        protected_history=[],
        twitter_circle=[],
    )
    for choices, asked in (
        ({}, ["--not-protected", "--no-circle"]),
        (OPEN, ["--no-circle"]),
        ({"visibility": "private"}, ["--no-circle"]),
        ({"visibility": "unlisted"} | NO_CIRCLE, ["--not-protected"]),
    ):
        with pytest.raises(Invalid, match="Nothing was imported") as refusal:
            await bring_asking(ada, files, **choices)
        assert re.findall(r"--not?-\w+", str(refusal.value)) == asked
    assert await posts_of(ada) == []
    assert (await bring_asking(ada, files, **OPEN, **NO_CIRCLE)).added == {"posts": 2}


async def test_retweets_by_others_answer_for_the_owner(server):
    ada = await server.person("ada")
    lately = clock.iso(clock.now() - 30 * clock.DAY)
    tweets = (
        tweet(1, "no Circle's", year=2023, retweet_count="2"),
        tweet(2, "of an open account", created_at=lately, retweet_count="2"),
    )
    with pytest.raises(Invalid, match="protected"):  # it may have been since
        await bring_asking(ada, x_files(*tweets))
    await bring_asking(ada, x_files(*tweets, protected_history=[]))
    assert [post["visibility"] for post in await posts_of(ada)] == ["public", "public"]


async def test_long_and_edited_posts_arrive_whole_and_once(server):
    ada = await server.person("ada")
    long = "Why R&D matters. " + "word " * 1000 + "https://t.co/n"
    urls = [{"shortUrl": "https://t.co/n", "expandedUrl": "https://example.com/n"}]
    note = {"createdAt": "2015-03-01T00:00:59.000Z", "core": {"text": long, "urls": urls}}
    neighbour = tweet(9, "Unrelated, in that second")
    cut = tweet(1, "Why R&amp;D matters. word word wo… https://t.co/more")
    neighbour["tweet"]["created_at"] = cut["tweet"]["created_at"]
    edit = tweet(3, "typo fixed", edit_info={"edit": {"initialTweetId": "2"}})
    reply = tweet(4, "and more", in_reply_to_status_id_str="3")
    await bring(
        ada,
        x_files(neighbour, cut, edit, tweet(2, "tpyo"), reply, note_tweet=[{"noteTweet": note}]),
    )
    whole = long.replace("t.co/n", "example.com/n")
    assert await texts_of(ada) == [whole, "Unrelated, in that second", "typo fixed", "and more"]
    *_, fixed, answer = await posts_of(ada)
    assert answer["in_reply_to_id"] == fixed["id"]


async def test_media_and_the_profile_go_through_the_pipeline(server):
    ada = await server.person("ada")
    await ada.ok("PATCH", "accounts/update_credentials", note="Written here")
    four = [photo(f"P{n}.jpg", ext_alt_text=f"Alt {n}") for n in range(4)]
    clip = photo("thumb.jpg", type="video", video_info={"variants": [{"url": "https://v/x.m3u8"}]})
    profile = {
        "description": {"bio": "From X", "location": "Leeds"},
        "avatarMediaUrl": "https://pbs.twimg.com/profile_images/1/Me.jpg",
        "headerMediaUrl": "https://pbs.twimg.com/profile_banners/7/1500",
    }
    files = x_files(
        tweet(
            1,
            "four https://t.co/pic",
            entities={"media": four[:1]},
            extended_entities={"media": four},
        ),
        tweet(2, "https://t.co/pic", extended_entities={"media": [clip]}),
        tweet(3, "broken", entities={"media": [photo("bad.jpg")]}),
        tweet(4, "https://t.co/pic", entities={"media": [photo("gone.jpg")]}),
        account=[{"account": {"accountDisplayName": "Ada " + "L" * 46}}],
        profile=[{"profile": profile}],
    )
    files |= {f"data/tweets_media/1-P{n}.jpg": picture(width=40 + n) for n in range(4)}
    files |= {"data/tweets_media/2-abc.mp4": recording(), "data/tweets_media/3-bad.jpg": b"<html>"}
    files |= {f"data/profile_media/7-{name}.jpg": picture() for name in ("Me", "1500")}
    summary = await bring(ada, files)

    assert skipped(summary) == {
        "media files that cannot be used": 1,
        "media files missing from the archive": 1,
        "posts with no text and no usable media": 1,
        "profile details that you have set here": 1,
    }
    photos, video, broken = await posts_of(ada)
    assert [each["description"] for each in photos["media_attachments"]] == [
        f"Alt {n}" for n in range(4)
    ]
    assert (await image_at(server, photos["media_attachments"][3]["url"])).size == (43, 20)
    assert video["media_attachments"][0]["url"].endswith(".mp4")
    assert (photos["content"], broken["media_attachments"]) == ("<p>four</p>", [])
    account = photos["account"]
    assert (account["display_name"], account["note"]) == (
        "Ada " + "L" * 35 + "…",
        "<p>Written here</p>",
    )
    assert account["fields"][0]["value"] == "Leeds"
    assert "/media/" in account["avatar"]
    assert "/media/" in account["header"]
    assert (await bring(ada, files)).added == {}
