async def rank(server):
    """Counts what has happened, and ranks it."""
    await server.settle()
    await server.run_jobs()


async def trending(reader, kind="tags", **params):
    """Tags' names, links' addresses or statuses' ids, after a new ranking."""
    await rank(reader.server)
    member = {"tags": "name", "links": "url", "statuses": "id"}[kind]
    return [each[member] for each in await reader.get(f"trends/{kind}", **params)]


async def all_post(people, text, **params):
    return [await person.post(text, **params) for person in people]


async def all_like(people, status):
    for person in people:
        await person.act("favourite", status)
