"""Writes a network in one transaction, keeping every rule that the API keeps."""

from chirrup.actions.importing.files import Network
from chirrup.actions.importing.load import Load, Outcome, Progress
from chirrup.actions.importing.load_accounts import add_accounts, find_accounts
from chirrup.actions.importing.load_follows import add_follows
from chirrup.actions.importing.load_likes import add_likes
from chirrup.actions.importing.load_posts import add_posts
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.events.base import Reset
from chirrup.search.slices import note_gaps
from chirrup.store import imports as store


async def load_network(core: Core, network: Network, advance: Progress) -> Outcome:
    async def work(tx: Transaction) -> Outcome:
        await store.lock(tx)
        load = Load(tx, core.settings, network, advance)
        for step in (find_accounts, add_accounts, add_follows, add_posts, add_likes):
            await step(load)
        if len(ids := load.new_post_ids):
            await note_gaps(tx, int(ids[0]), int(ids[-1]))
        if load.outcome.added.total():
            tx.emit(Reset())
        return load.outcome

    return await core.write(0, work)
