"""`chirrup account delete`."""

from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, run
from chirrup.cli.commands.accounts import accounts, named

if TYPE_CHECKING:
    from chirrup.core import Core


@accounts.command()
def delete(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data: Data = None,
) -> None:
    """Delete an account and all that it made, for good."""
    from chirrup.actions.deletion import delete_account, erase_rows
    from chirrup.model.moderation.cases import SERVER

    account = run(data, lambda core: named(core, name))
    if not yes:
        typer.confirm(f"Delete @{account.username} and all its posts, for good?", abort=True)

    async def command(core: "Core") -> None:
        await delete_account(core, account.id, SERVER)
        await erase_rows(core, account.id)

    run(data, command)
    print(f"Deleted @{account.username}")
