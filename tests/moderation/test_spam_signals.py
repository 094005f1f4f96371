import asyncio

from chirrup.derived import spam_signals
from chirrup.model import clock
from chirrup.model.events.base import Entry
from chirrup.model.events.posts import Posted
from chirrup.model.posts import Visibility
from chirrup.moderation.floods import are_alike, sketch_of
from tests.support.archives import bring, tweet, x_files
from tests.support.content_rules import flagged

OFFER = "Claim your free gift card before midnight, only the first hundred people can win"


async def crowd(server, size, name="person"):
    return [await server.person(f"{name}{number}") for number in range(size)]


def test_copies_are_alike_and_posts_on_one_subject_are_not():
    sketch = sketch_of(f"@ann {OFFER} https://gifts.example/a1")
    assert are_alike(sketch, sketch_of(f"@bo {OFFER.replace('a', 'а')} https://gifts.example/z x7"))
    assert not are_alike(sketch, sketch_of("I got a free gift card before midnight, what a win"))
    offer = "今だけ無料でギフトカードがもらえます、先着百名様限定です"
    assert are_alike(sketch_of(offer), sketch_of(f"{offer}！急いで"))
    assert sketch_of("Happy new year to all of you!") == sketch_of("あけましておめでとう") == ()


async def test_a_flood_is_seen_across_batches_and_restarts_and_only_reviewed(server):
    *spammers, bystander = await crowd(server, 7)
    posts = []
    for number, spammer in enumerate(spammers[:4]):
        posts.append(await spammer.post(f"{OFFER} code{number}"))
        assert await flagged(server) == set()
    await server.restart()
    await bystander.post("Has anyone else been offered a free gift card before midnight today?")
    for spammer in spammers[4:]:
        posts.append(await spammer.post(OFFER))
        assert await flagged(server) == {(post["id"], "flood") for post in posts}
    assert len(await bystander.get("timelines/public")) == 7


async def test_two_workers_that_each_see_part_of_a_flood_find_it(server):
    posts = [await person.post(OFFER) for person in await crowd(server, 5)]
    core, entries = server.core, []
    for post in posts:
        id, author = int(post["id"]), int(post["account"]["id"])
        entries.append(Entry(author, [Posted(id, author, Visibility.PUBLIC, True)], id=id))
    works = [await spam_signals.watch_for_spam(core, part) for part in (entries[:2], entries[2:])]
    await asyncio.gather(*(core.write(0, work) for work in works))
    assert len(await core.db.column("SELECT case_id FROM flags")) == 5


async def test_imports_raise_no_signal(server):
    tweets = [tweet(id, f"{OFFER} https://gifts.example/{id}") for id in range(1, 13)]
    for person in await crowd(server, 5):
        await bring(person, x_files(*tweets))
        assert len(await person.get(f"accounts/{person.id}/statuses")) == 12
    assert await flagged(server) == set()


async def test_what_is_not_a_flood(server, advance_clock):
    people = await crowd(server, 5)
    for person in people:
        await people[0].post(f"One account that says the same: {OFFER[:30]} again and again")
        await person.post(f"@person0 {OFFER}", visibility="direct")
    for person in people:
        await person.post(OFFER)
        await server.settle()
        advance_clock(20 * clock.MINUTE)
    advance_clock(8 * clock.DAY)
    for person in people:
        await person.post(f"{OFFER} https://news.example/story via @person0")
    assert await flagged(server) == set()


async def test_old_accounts_flood_by_sending_one_link_to_many(server, advance_clock):
    people = await crowd(server, 5)
    advance_clock(8 * clock.DAY)
    for number, person in enumerate(people):
        await person.post(f"@person{(number + 1) % 5} {OFFER} https://gifts.example")
    assert len(await flagged(server)) == 5


async def test_bursts_from_new_accounts(server, advance_clock):
    veteran = await server.person("veteran")
    advance_clock(8 * clock.DAY)
    people = await crowd(server, 15)
    pest, linker, popular, writer = await server.people("pest linker popular writer")
    thread = await writer.post(" ".join(f"@{person.name}" for person in people))
    for person in people:
        await person.follow(popular)
        await pest.post(f"@{person.name} secret", visibility="direct")
        for author in (popular, veteran):
            await author.post(f"@{person.name} hello")
    for number in range(10):
        await linker.post(f"https://shop.example/{number}")
        thread = await writer.reply(thread, f"https://source.example/{number}")
    assert await flagged(server) == {(pest.id, "mention_burst"), (linker.id, "link_burst")}
    assert "secret" not in str(await server.core.db.fetch("SELECT * FROM flags"))


async def test_follow_churn(server, advance_clock, monkeypatch):
    monkeypatch.setattr(spam_signals, "_SHORT_FOLLOWS_A_DAY", 4)
    people = await crowd(server, 4)
    churner, tidier, blocker, dropped = await server.people("churner tidier blocker dropped")
    await tidier.follow(*people)
    advance_clock(8 * clock.DAY)
    for person in people:
        assert await flagged(server) == set()
        for follower in (churner, blocker, dropped):
            await follower.follow(person)
        await churner.act("unfollow", person)
        await tidier.act("unfollow", person)
        await blocker.act("block", person)
        await person.act("remove_from_followers", dropped)
    assert await flagged(server) == {(churner.id, "follow_churn")}


async def test_signals_can_be_switched_off(server):
    await server.restart(spam_signals=False)
    for person in await crowd(server, 5):
        await person.post(OFFER)
    assert await flagged(server) == set()
