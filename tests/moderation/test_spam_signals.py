import pytest

from chirrup.derived import spam_signals
from chirrup.model import clock
from chirrup.moderation.floods import are_alike, sketch_of
from tests.support.content_rules import flagged

OFFER = "Claim your free gift card before midnight, only the first hundred people can win"


@pytest.fixture
def wait(monkeypatch):
    def skip(span):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + span)

    return skip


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


async def test_what_is_not_a_flood(server, wait):
    people = await crowd(server, 5)
    for person in people:
        await people[0].post(f"One account that says the same: {OFFER[:30]} again and again")
        await person.post(f"@person0 {OFFER}", visibility="direct")
    for person in people:
        await person.post(OFFER)
        await server.settle()
        wait(20 * clock.MINUTE)
    wait(8 * clock.DAY)
    for person in people:
        await person.post(f"{OFFER} https://news.example/story via @person0")
    assert await flagged(server) == set()


async def test_old_accounts_flood_by_sending_one_link_to_many(server, wait):
    people = await crowd(server, 5)
    wait(8 * clock.DAY)
    for number, person in enumerate(people):
        await person.post(f"@person{(number + 1) % 5} {OFFER} https://gifts.example")
    assert len(await flagged(server)) == 5


async def test_bursts_from_new_accounts(server, wait):
    veteran = await server.person("veteran")
    wait(8 * clock.DAY)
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


async def test_follow_churn(server, wait, monkeypatch):
    monkeypatch.setattr(spam_signals, "_SHORT_FOLLOWS_A_DAY", 4)
    people = await crowd(server, 4)
    churner, tidier, blocker, dropped = await server.people("churner tidier blocker dropped")
    await tidier.follow(*people)
    wait(8 * clock.DAY)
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
