"""`chirrup account suspend` and `chirrup account restore`."""

from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, run
from chirrup.cli.commands.accounts import accounts, named

if TYPE_CHECKING:
    from chirrup.core import Core


@accounts.command()
def suspend(
    name: str,
    reason: Annotated[str, typer.Option(help="What its owner is told.")] = "",
    data: Data = None,
) -> None:
    """Shut an account out, and hide it and its posts. Nothing is erased."""
    from chirrup.actions.moderation.suspension import suspend_account

    async def command(core: "Core") -> None:
        await suspend_account(core, (await named(core, name)).id, reason)

    run(data, command)
    print(f"Suspended @{name.removeprefix('@')}")


@accounts.command()
def restore(name: str, data: Data = None) -> None:
    """End a suspension."""
    from chirrup.actions.moderation.suspension import restore_account

    async def command(core: "Core") -> None:
        await restore_account(core, (await named(core, name)).id)

    run(data, command)
    print(f"Restored @{name.removeprefix('@')}")
