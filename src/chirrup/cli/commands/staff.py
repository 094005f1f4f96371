"""`chirrup account role`, `reject` and `invite`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, run
from chirrup.cli.commands.accounts import accounts, named

if TYPE_CHECKING:
    from chirrup.core import Core


class RoleName(StrEnum):
    MEMBER = "member"
    MODERATOR = "moderator"
    ADMIN = "admin"


@accounts.command("role")
def change_role(name: str, role: RoleName, data: Data = None) -> None:
    """Make an account a member, a moderator or an admin."""
    from chirrup.actions.moderation.members import set_role
    from chirrup.model.accounts import Role
    from chirrup.model.moderation.cases import SERVER

    async def command(core: "Core") -> None:
        await set_role(core, SERVER, (await named(core, name)).id, Role[role.name])

    run(data, command)
    print(f"@{name.removeprefix('@')} now has the role {role}")


@accounts.command()
def reject(name: str, data: Data = None) -> None:
    """Turn a sign-up down, and free its name."""
    from chirrup.actions.moderation.members import reject_sign_up
    from chirrup.model.moderation.cases import SERVER

    async def command(core: "Core") -> None:
        await reject_sign_up(core, SERVER, (await named(core, name)).id)

    run(data, command)
    print(f"Rejected @{name.removeprefix('@')}")


@accounts.command("invite")
def make_invitation(
    name: Annotated[str, typer.Argument(help="Who invites.")],
    uses: Annotated[int, typer.Option(min=1, help="How many people it lets in.")] = 1,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long it lasts.")] = 7,
    data: Data = None,
) -> None:
    """Print a link that signs up without approval, even when registrations are closed."""
    from chirrup.actions.moderation.invitations import invite

    async def command(core: "Core") -> str:
        invitation = await invite(core, (await named(core, name)).id, uses, days * 86_400)
        return invitation.url(core.settings)

    print(run(data, command))
