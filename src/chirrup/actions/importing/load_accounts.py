"""Finds the accounts that a network's files name, and makes those that are missing."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chirrup.actions.importing.backdating import SLOTS_PER_MILLISECOND, IdSpace
from chirrup.actions.importing.columns import Ints, rows
from chirrup.actions.importing.load import Load, Reasons, batches
from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.accounts import Account, Standing
from chirrup.model.batches import in_batches
from chirrup.store import imports as store
from chirrup.store.accounts import ACCOUNTS

_NAMES_PER_QUERY = 2000


async def find_accounts(load: Load) -> None:
    usernames = load.network.names.usernames
    await _look_up(
        load, load.core.db, sorted(load.network.mentioned.union(map(str.lower, usernames)))
    )


async def add_accounts(load: Load) -> None:
    network, new = load.network, np.flatnonzero(load.account_ids < 0)
    load.advance(len(load.account_ids) - len(new))
    # Each joins ahead of the first thing that it did, leaving that moment's ids to the posts.
    first_seen = np.full(len(load.account_ids), clock.now())
    np.minimum.at(first_seen, network.authors, network.posted_at)
    np.minimum.at(first_seen, network.likers, network.liked_at)
    joined = (first_seen[new] - 1 - len(new) // SLOTS_PER_MILLISECOND).clip(min=0)
    ids = await load.reserve_ids(IdSpace.SUBJECTS, joined)
    load.account_ids[new] = ids
    for part in batches(np.argsort(ids)):
        await load.write("accounts", partial(_write, load, new[part], ids[part]))


async def _write(load: Load, numbers: Ints, ids: Ints, tx: Transaction) -> Reasons:
    usernames = load.network.names.usernames
    await _look_up(load, tx, [usernames[number].lower() for number in numbers.tolist()])
    is_free = load.account_ids[numbers] == ids
    accounts = [
        Account(id, usernames[number]) for id, number in rows(ids[is_free], numbers[is_free])
    ]
    await tx.copy(ACCOUNTS.name, ACCOUNTS.fields, map(ACCOUNTS.row, accounts))
    for account in accounts:
        if account.username.lower() in load.network.mentioned:
            load.mentionable[account.username.lower()] = account.id, account.username
    return {"that someone made meanwhile": ~is_free}


async def _look_up(load: Load, db: Reader, names: Sequence[str]) -> None:
    for batch in in_batches(names, _NAMES_PER_QUERY):
        for id, username, standing in await store.accounts_named(db, batch):
            name = username.lower()
            if standing == Standing.ACTIVE and name in load.network.mentioned:
                load.mentionable[name] = id, username
            if (number := load.network.names.get(name)) is not None:
                load.account_ids[number] = id
