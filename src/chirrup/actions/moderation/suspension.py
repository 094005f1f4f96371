"""Suspending an account hides it and all that it made, and shuts it out. Nothing is erased."""

from chirrup.actions.moderation.members import act_on_account, lift_restraint
from chirrup.core import Core
from chirrup.model.moderation.cases import SERVER
from chirrup.model.moderation.strikes import Action


async def suspend_account(core: Core, account_id: int, reason: str = "") -> None:
    await act_on_account(core, SERVER, account_id, Action.SUSPEND, reason)


async def restore_account(core: Core, account_id: int) -> None:
    await lift_restraint(core, SERVER, account_id, Action.SUSPEND)
