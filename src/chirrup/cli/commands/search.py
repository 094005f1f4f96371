"""`chirrup search`."""

from typing import TYPE_CHECKING

import typer

from chirrup.cli.app import Data, app, run
from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.ids import time_of

if TYPE_CHECKING:
    from chirrup.backends.search import SearchIndex
    from chirrup.core import Core

search = typer.Typer(help="Look after the search index.", no_args_is_help=True)
app.add_typer(search, name="search")


@search.command()
def status(data: Data = None) -> None:
    """List the slices of the index, and say how many posts are waiting to be indexed."""
    from chirrup.store import search as store

    async def command(core: "Core") -> None:
        slices = await store.slices(core.db)
        sizes = await _index_of(core).sizes()
        indexed = waiting = 0
        for each in slices:
            start = f"From {clock.iso(time_of(each.first_id))}" if each.first_id else "The oldest"
            size = sizes.get(each.name)
            if each.gaps or size is None:
                size = await store.count_posts(core.db, each.first_id, each.below)
                waiting += size
                print(f"{start}: {size:,} posts, to be rebuilt")
            else:
                indexed += size
                print(f"{start}: {size:,} posts")
        print(f"{indexed:,} of {indexed + waiting:,} posts are indexed")

    run(data, command)


@search.command()
def rebuild(data: Data = None) -> None:
    """Build the whole index again from SQL. A running server goes on answering searches."""
    from chirrup.search.building import holding_still, tend
    from chirrup.search.slices import note_gaps

    async def command(core: "Core") -> None:
        index = _index_of(core)
        async with holding_still(core):
            await core.write(0, note_gaps)
            await tend(core, index, typer.echo)

    run(data, command)


def _index_of(core: "Core") -> "SearchIndex":
    from chirrup.cli.search_index import search_advice

    if core.search_index is None:
        raise Invalid(*search_advice(core.settings))
    return core.search_index
