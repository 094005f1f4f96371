"""`chirrup account password`, `email` and `reset-second-factor`, and `chirrup mail test`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from chirrup.cli.app import Data, app, random_password, run
from chirrup.cli.commands.accounts import Password, accounts, named
from chirrup.model.errors import Invalid

if TYPE_CHECKING:
    from chirrup.core import Core

mail = typer.Typer(help="Check the mail server.", no_args_is_help=True)
app.add_typer(mail, name="mail")


@accounts.command("password")
def change_password(name: str, password: Password = None, data: Data = None) -> None:
    """Give an account a new password."""
    from chirrup.actions.security.credentials import set_password

    chosen = password or random_password()
    _audited(data, name, "reset_password", lambda core, id: set_password(core, id, chosen))
    print("Password changed" + ("" if password else f" to {chosen}"))


@accounts.command("email")
def change_email(name: str, address: str, data: Data = None) -> None:
    """Set an account's e-mail address, as confirmed."""
    from chirrup.actions.security.credentials import set_email

    _audited(data, name, "change_email", lambda core, id: set_email(core, id, address))
    print(f"@{name} now has the address {address}")


@accounts.command()
def reset_second_factor(name: str, data: Data = None) -> None:
    """Switch off two-step login, for someone who has lost their codes."""
    from chirrup.actions.security.second_factor import end_second_factor

    _audited(data, name, "reset_second_factor", end_second_factor)
    print(f"@{name} can log in with the password alone")


@mail.command("test")
def send_trial(address: str, data: Data = None) -> None:
    """Send one message now, and say what went wrong if it fails."""
    import asyncio

    from chirrup.backends.smtp import send_mail
    from chirrup.model.mail import checked_email
    from chirrup.model.settings import load_settings

    settings = load_settings(data)
    if not settings.smtp_url:
        raise Invalid("There is no mail server. Set CHIRRUP_SMTP_URL")
    text = f"{settings.title} can send e-mail."
    asyncio.run(send_mail(settings, checked_email(address), "A test from Chirrup", text))
    print(f"The mail server took a message for {address}")


def _audited(
    data: Path | None, name: str, action: str, change: Callable[["Core", int], Awaitable[None]]
) -> None:
    from chirrup.actions.moderation.audit import audit
    from chirrup.model.moderation.cases import SERVER

    async def command(core: "Core") -> None:
        id = (await named(core, name)).id
        await change(core, id)
        await core.write(id, lambda tx: audit(tx, SERVER, action, target_id=id))

    run(data, command)
