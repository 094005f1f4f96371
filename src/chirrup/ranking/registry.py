"""The registry of models. It lives in SQL, so every process serves the same ones."""

from zlib import crc32

import msgspec

from chirrup.backends.caches import Cached
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.ranking import ModelRecord, Stage
from chirrup.store import ranking as store

_CANARY_PERCENT = 1


class Serving(msgspec.Struct, array_like=True):
    """The numbers of the models in use. 0 is none."""

    live: int
    canary: int

    def model_for(self, account_id: int) -> int:
        return self.canary if self.canary and tries_canary(self.canary, account_id) else self.live


def tries_canary(number: int, account_id: int) -> bool:
    """The same readers for as long as a model is on trial, and others for the next."""
    return crc32(b"%d %d" % (number, account_id)) % 100 < _CANARY_PERCENT


async def _load(core: Core, keys: list[int]) -> dict[int, Serving]:
    numbers = {model.stage: model.number for model in await store.models(core.db)}
    return {0: Serving(numbers.get(Stage.LIVE, 0), numbers.get(Stage.CANARY, 0))}


SERVING = Cached("serving", Serving, _load, megabytes=1, weigh=lambda serving: 100)


async def add(core: Core, onnx: bytes, figures: str) -> int:
    """It goes on trial, in place of any other."""

    async def work(tx: Transaction) -> int:
        models = await _open(tx)
        number = len(models) + 1
        for model in _at(Stage.CANARY, models):
            await store.move_model(tx, model, Stage.WITHDRAWN, f"gave way to model {number}")
        await store.add_model(tx, ModelRecord(number, Stage.CANARY, clock.now(), 0, figures), onnx)
        return number

    return await core.write(0, work)


async def to_promote(core: Core, number: int | None) -> int:
    """The model that is meant: by default, the one on trial."""
    models = await store.models(core.db)
    if number is None and not (models := _at(Stage.CANARY, models)):
        raise Invalid("No model is on trial. Name one from `chirrup model list`, or train one")
    for model in models:
        if number in (None, model.number):
            return model.number
    raise Invalid(f"There is no model {number}. See `chirrup model list`")


async def promote(tx: Transaction, number: int) -> None:
    models = await _open(tx)
    for model in _at(Stage.LIVE, models):
        await store.move_model(tx, model, Stage.REPLACED)
    chosen = models[number - 1]
    chosen.promoted = 1 + max(model.promoted for model in models)
    await store.move_model(tx, chosen, Stage.LIVE)


async def roll_back(tx: Transaction) -> int:
    """Withdraws the model on trial; or else the live one, for the one that it replaced."""
    models = await _open(tx)
    if not (serving := _at(Stage.CANARY, models) or _at(Stage.LIVE, models)):
        raise Invalid("No model is in use, so there is nothing to roll back")
    await store.move_model(tx, serving[0], Stage.WITHDRAWN, "rolled back")
    if serving[0].stage == Stage.LIVE and (earlier := _at(Stage.REPLACED, models)):
        await store.move_model(tx, max(earlier, key=lambda each: each.promoted), Stage.LIVE)
    return serving[0].number


async def end_trial(core: Core, number: int, reason: str) -> None:
    """Does nothing unless that model is still on trial: several processes may notice at once."""

    async def work(tx: Transaction) -> None:
        for model in _at(Stage.CANARY, await _open(tx)):
            if model.number == number:
                await store.move_model(tx, model, Stage.WITHDRAWN, f"rolled back: {reason}")

    await core.write(0, work)


async def _open(tx: Transaction) -> list[ModelRecord]:
    await store.lock_models(tx)
    tx.expire(SERVING, 0)
    return await store.models(tx)


def _at(stage: Stage, models: list[ModelRecord]) -> list[ModelRecord]:
    return [model for model in models if model.stage == stage]
