from chirrup.model.accounts import Role
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES
from chirrup.model.paging import Span
from chirrup.store.moderation import members as store
from tests.support.standing import suspend


async def test_pages_are_the_same_whether_matches_are_few_or_many(server, monkeypatch):
    await server.person("root", MEMBER_SCOPES + ADMIN_SCOPES, role=Role.ADMIN)
    people = []
    for number in range(30):
        name = f"{'ab'[number % 3 == 0] if number < 20 else 'z'}{number}"
        people.append(await server.person(name, email=f"{'be'[number % 2]}{number}@example.com"))
    for person in people[::5]:
        await person.ok("PATCH", "accounts/update_credentials", display_name="Big Bold Ant")
    for person in people[2:9:2]:
        await suspend(person)

    for search, fits in (
        (store.Search(username="A"), lambda n: n < 20 and n % 3),
        (store.Search(username="a", email="e"), lambda n: n < 20 and n % 3 and n % 2),
        (store.Search(display_name="an b"), lambda n: n % 5 == 0),
        (store.Search(anywhere="b"), lambda n: n % 5 * (n % 2) == 0 or (n < 20 and n % 3 == 0)),
        (store.Search("suspended", username="a"), lambda n: n in (2, 4, 8)),
        (store.Search(username="y"), lambda n: False),
    ):
        ids = [int(person.id) for number, person in enumerate(people) if fits(number)]
        low, high = int(people[3].id), int(people[25].id)
        between = [id for id in ids if low < id < high]
        for budget in (1, 2, 5, 250):
            monkeypatch.setattr(store, "_FIRST_BUDGET", budget)
            for span, expected in (
                (Span(40), ids),
                (Span(4), ids[-4:]),
                (Span(4, low, high), between[-4:]),
                (Span(4, low, high, rising=True), between[:4]),
            ):
                assert await store.find(server.core.db, search, span) == expected[::-1], search
