"""Finds the accounts that a network's files name, and makes those that are missing."""

from collections.abc import Iterator

import numpy as np

from chirrup.actions.importing.backdating import SLOTS_PER_MILLISECOND, IdSpace, backdated_ids
from chirrup.actions.importing.columns import (
    rows,
)
from chirrup.actions.importing.load import Load
from chirrup.backends.database import Row
from chirrup.model import clock
from chirrup.model.accounts import Account, Standing
from chirrup.store import imports as store
from chirrup.store.accounts import ACCOUNTS

_NAMES_PER_QUERY = 2000


async def find_accounts(load: Load) -> None:
    names = load.network.names
    wanted = sorted(load.network.mentioned.union(map(str.lower, names.usernames)))
    for start in range(0, len(wanted), _NAMES_PER_QUERY):
        found = await store.accounts_named(load.tx, wanted[start : start + _NAMES_PER_QUERY])
        for id, username, standing, locked in found:
            name = username.lower()
            if standing == Standing.ACTIVE and name in load.network.mentioned:
                load.mentionable[name] = id, username
            if (number := names.get(name)) is not None:
                load.account_ids[number], load.is_new[number] = id, False
                load.is_inactive[number] = standing != Standing.ACTIVE
                load.is_locked[number] = locked


async def add_accounts(load: Load) -> None:
    network, new = load.network, np.flatnonzero(load.is_new)
    # Each joins ahead of the first thing that it did, leaving that moment's ids to the posts.
    first_seen = np.full(len(load.is_new), clock.now())
    np.minimum.at(first_seen, network.authors, network.posted_at)
    np.minimum.at(first_seen, network.likers, network.liked_at)
    joined = (first_seen[new] - 1 - len(new) // SLOTS_PER_MILLISECOND).clip(min=0)
    load.account_ids[new] = await backdated_ids(load.tx, IdSpace.SUBJECTS, joined)

    def accounts() -> Iterator[Row]:
        for id, number in rows(load.account_ids[new], new):
            username = network.names.usernames[number]
            if username.lower() in network.mentioned:
                load.mentionable[username.lower()] = id, username
            yield ACCOUNTS.row(Account(id, username))

    await load.tx.copy(ACCOUNTS.name, ACCOUNTS.fields, accounts())
    load.outcome.added["accounts"] = len(new)
