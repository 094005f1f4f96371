"""A member's imports and exports. To anyone else they do not exist."""

from typing import get_args

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.entities import transfers as entities
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.settings import Settings
from chirrup.model.transfers import State, Transfer
from chirrup.store import transfers as store


async def own_transfers(core: Core, account_id: int) -> list[Transfer]:
    now = clock.now()
    found = await store.of_account(core.db, account_id)
    return [each for each in found if each.state != State.REMOVED and each.expires_at > now]


async def own_transfer(core: Core, account_id: int, id: int) -> Transfer:
    for each in await own_transfers(core, account_id):
        if each.id == id:
            return each
    raise NotFound


def transfer_entity(settings: Settings, transfer: Transfer) -> entities.Transfer:
    url = f"{settings.url}/api/v1/chirrup/transfers/{transfer.id}/file"
    return entities.Transfer(
        id=str(transfer.id),
        kind=get_args(entities.KindName)[transfer.kind],
        type=transfer.table_name,
        state=get_args(entities.StateName)[transfer.state],
        created_at=clock.iso(time_of(transfer.id)),
        expires_at=clock.iso(transfer.expires_at),
        size=transfer.size,
        progress=transfer.progress,
        summary=transfer.summary,
        error=transfer.problem,
        url=url if transfer.has_file else None,
    )
