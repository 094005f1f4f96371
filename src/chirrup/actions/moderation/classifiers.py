"""Changes to the classifiers: their thresholds, and their models."""

from pathlib import Path

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.model.errors import Conflict
from chirrup.model.moderation.cases import SERVER
from chirrup.model.moderation.classifiers import Artifact, Choice, Name, Setup
from chirrup.moderation.classifiers.shelf import shelve
from chirrup.store.moderation import classifiers as store


async def choose(core: Core, admin_id: int, name: Name, choice: Choice) -> Setup:
    choice.check()
    removal = "never" if choice.remove_at is None else f"at {choice.remove_at:g}"
    detail = (
        f"{name}: {'on' if choice.enabled else 'off'}, review at {choice.review_at:g}, "
        f"remove {removal}, {'with' if choice.direct_messages else 'without'} direct messages"
    )

    async def work(tx: Transaction) -> Setup:
        setup = await store.locked(tx, name)
        if setup.choice != choice:
            setup.choice = choice
            await store.SETUPS.update(tx, setup, ["choice"])
            await audit(tx, admin_id, "update_classifier", detail)
        return setup

    return await core.write(admin_id, work)


async def install_network(core: Core, name: Name, folder: Path, description: str) -> bool:
    """Training holds for one network only. Returns whether some was dropped for that reason."""
    before = (await store.setups(core.db))[name]
    network = await shelve(core.settings, folder, description)
    is_same = before.network and before.network.digest == network.digest
    await _replace(core, before, network, before.screener if is_same else None, network)
    return bool(before.screener) and not is_same


async def install_screener(core: Core, before: Setup, folder: Path, description: str) -> None:
    """`before` is as it was when the training began."""
    screener = await shelve(core.settings, folder, description)
    await _replace(core, before, before.network, screener, screener)


async def uninstall(core: Core, name: Name, *, keep_network: bool) -> None:
    before = (await store.setups(core.db))[name]
    await _replace(core, before, before.network if keep_network else None, None, None)


async def _replace(
    core: Core,
    before: Setup,
    network: Artifact | None,
    screener: Artifact | None,
    new: Artifact | None,
) -> None:
    async def work(tx: Transaction) -> None:
        setup = await store.locked(tx, before.id)
        if (setup.network, setup.screener) != (before.network, before.screener):
            raise Conflict(f"The {before.id} model was changed meanwhile. Run this again")
        setup.network, setup.screener, setup.problem = network, screener, None
        await store.SETUPS.update(tx, setup, ["network", "screener", "problem"])
        action = "install_classifier" if new else "remove_classifier"
        await audit(tx, SERVER, action, f"{before.id}: {new.description}" if new else before.id)

    files = files_of(core.settings)
    try:
        await core.write(SERVER, work)
    except Conflict:
        if new:
            await files.delete_folder(new.folder)
        raise
    for old in {before.network, before.screener} - {network, screener}:
        if old:
            await files.delete_folder(old.folder)
