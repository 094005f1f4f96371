from chirrup.store import search as store


async def found(person, query, **params):
    """The ids of the posts that a search gives, with nothing waited for."""
    answer = await person.get("/api/v2/search", q=query, type="statuses", **params)
    return [status["id"] for status in answer["statuses"]]


async def all_found(person, query, **params):
    """Page after page, by `max_id`."""
    ids = []
    while page := await found(person, query, limit=40, **params):
        ids += page
        params["max_id"] = page[-1]
    return ids


def use_tiny_slices(server, small=3, large=9):
    index = server.core.search_index
    index.small_slice, index.large_slice = small, large


async def slice_sizes(server):
    """From new to old."""
    sizes = await server.core.search_index.sizes()
    return [sizes[each.name] for each in await store.slices(server.core.db)]
