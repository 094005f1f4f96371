"""Promoting and rolling back the models that rank For you."""

import asyncio

import numpy as np

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid
from chirrup.model.moderation.cases import SERVER
from chirrup.ranking import registry, runtime
from chirrup.ranking.features import FEATURES
from chirrup.store.ranking import onnx_of


async def promote(core: Core, number: int | None, staff_id: int = SERVER) -> int:
    """By default, the one on trial. It is run once first."""
    chosen = await registry.to_promote(core, number)
    await asyncio.to_thread(_check_runs, chosen, await onnx_of(core.db, chosen))

    async def work(tx: Transaction) -> None:
        await registry.promote(tx, chosen)
        await audit(tx, staff_id, "promote_model", f"Model {chosen}")

    await core.write(0, work)
    return chosen


async def roll_back(core: Core, staff_id: int = SERVER, *, expected: int | None = None) -> int:
    """With `expected`, a second click does not withdraw a second model."""

    async def work(tx: Transaction) -> int:
        withdrawn = await registry.roll_back(tx)
        if expected not in (None, withdrawn):
            raise Invalid(f"Model {expected} is no longer the next to be rolled back")
        await audit(tx, staff_id, "roll_back_model", f"Model {withdrawn}")
        return withdrawn

    return await core.write(0, work)


def _check_runs(number: int, onnx: bytes) -> None:
    try:
        runtime.load(onnx)(np.ones((len(FEATURES), 2), np.float32))
    except runtime.Unusable:
        raise
    except Exception as error:
        raise Invalid(f"Model {number} does not run, so nothing changed: {error}") from error
