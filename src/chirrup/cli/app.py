"""What every command shares."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from chirrup.core import Core

T = TypeVar("T")

app = typer.Typer(
    help="Chirrup: a Twitter-like network that anyone can host.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Data = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="The data folder. Default: CHIRRUP_DATA, or yours."),
]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


def run(data: Path | None, command: Callable[["Core"], Awaitable[T]]) -> T:
    """Runs a command on the server's data, whether or not the server is running."""
    import asyncio

    from chirrup.cli.wiring import deployed
    from chirrup.model.settings import load_settings

    async def connected() -> T:
        async with deployed(load_settings(data)) as deployment:
            return await command(deployment.core)

    return asyncio.run(connected())
