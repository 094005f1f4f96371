"""`chirrup trend`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, app, run
from chirrup.model.errors import Invalid

if TYPE_CHECKING:
    from chirrup.core import Core

trends = typer.Typer(help="See the trends, and hide some.", no_args_is_help=True)
app.add_typer(trends, name="trend")

What = Annotated[str, typer.Argument(help="A hashtag, a link, or a post's id.")]


@trends.command("list")
def list_trends(data: Data = None) -> None:
    """List what is trending, with its accounts now and as usual."""
    from chirrup.model.trends import TrendKind
    from chirrup.reads.trends import board

    async def command(core: "Core") -> list[str]:
        return [
            f"{kind.name.lower()}\t{trend.url or trend.subject}\t{trend.accounts} accounts"
            f"\tusually {trend.baseline:g}" + "\thidden" * trend.is_hidden
            for kind in TrendKind
            for trend in await board(core, kind)
        ]

    if lines := run(data, command):
        print("\n".join(lines))
    else:
        print("Nothing is trending.", file=sys.stderr)


@trends.command()
def hide(what: What, data: Data = None) -> None:
    """Keep something out of the trends, now and later."""
    print(f"Hid the {_set_hidden(what, data, is_hidden=True)} {what}")


@trends.command()
def restore(what: What, data: Data = None) -> None:
    """Let something trend again."""
    print(f"Restored the {_set_hidden(what, data, is_hidden=False)} {what}")


def _set_hidden(what: str, data: Data, *, is_hidden: bool) -> str:
    from chirrup.actions.trends import set_hidden, subject_named
    from chirrup.model.trends import TrendKind
    from chirrup.reads.posts import POSTS

    async def command(core: "Core") -> str:
        kind, subject = subject_named(what, core.settings.url)
        if kind is TrendKind.POST and not await core.load_one(POSTS, int(subject)):
            raise Invalid(f"There is no post with the id {subject}")
        await set_hidden(core, kind, subject, is_hidden=is_hidden)
        return kind.name.lower()

    return run(data, command)
