"""`chirrup rule`, `document`, `emoji` and `announcement`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from chirrup.cli.app import Data, app, run
from chirrup.model.errors import Invalid

rules = typer.Typer(help="The rules that people accept when they sign up.", no_args_is_help=True)
emoji = typer.Typer(help="Custom emoji.", no_args_is_help=True)
announcements = typer.Typer(help="Announcements to every account.", no_args_is_help=True)
app.add_typer(rules, name="rule")
app.add_typer(emoji, name="emoji")
app.add_typer(announcements, name="announcement")

Id = Annotated[int, typer.Argument(min=0, max=2**63 - 1, help="As `list` prints it.")]


@rules.command("add")
def add_rule(
    text: str,
    hint: Annotated[str, typer.Option(help="A longer explanation.")] = "",
    data: Data = None,
) -> None:
    """Add a rule, after the others."""
    from chirrup.actions import site

    print("Added rule", run(data, lambda core: site.add_rule(core, text, hint)))


@rules.command("list")
def list_rules(data: Data = None) -> None:
    """Print each rule, with its id."""
    from chirrup.reads.site import current_rules

    for rule in run(data, current_rules):
        print(f"{rule.id}\t{rule.text}")


@rules.command("remove")
def remove_rule(id: Id, data: Data = None) -> None:
    """Remove a rule."""
    from chirrup.actions import site

    run(data, lambda core: site.remove_rule(core, id))
    print("Removed rule", id)


@app.command()
def document(
    kind: Literal["about", "privacy", "terms"],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Plain text.")],
    data: Data = None,
) -> None:
    """Publish the server's long description, privacy policy or terms."""
    from chirrup.actions.site import publish_document
    from chirrup.model.site import DocumentKind

    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(f"{file} is not text in UTF-8") from error
    run(data, lambda core: publish_document(core, DocumentKind(kind), text))
    print("Published")


@emoji.command("add")
def add_emoji(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False)],
    category: Annotated[str | None, typer.Option(help="A heading in apps' pickers.")] = None,
    data: Data = None,
) -> None:
    """Add PNG, GIF or WebP images. `wave.png` becomes `:wave:`."""
    from chirrup.actions import emoji as actions

    images = {file.stem: file.read_bytes() for file in files}
    if len(images) < len(files):
        raise Invalid("Two of the files would have the same shortcode")
    run(data, lambda core: actions.add_emoji(core, images, category))
    print("Added", *(f":{shortcode}:" for shortcode in images))


@emoji.command("list")
def list_emoji(data: Data = None) -> None:
    """Print each shortcode, with its category."""
    from chirrup.store.emoji import every

    for _, shortcode, category in run(data, lambda core: every(core.db)):
        print(f"{shortcode}\t{category or ''}")


@emoji.command("remove")
def remove_emoji(shortcode: str, data: Data = None) -> None:
    """Remove an emoji. Posts that used it show its shortcode."""
    from chirrup.actions import emoji as actions

    run(data, lambda core: actions.remove_emoji(core, shortcode.strip(":")))
    print("Removed", shortcode)


@announcements.command("add")
def add_announcement(
    text: str,
    days: Annotated[
        int | None, typer.Option(min=1, max=3650, help="Default: until it is removed.")
    ] = None,
    data: Data = None,
) -> None:
    """Publish an announcement."""
    from chirrup.actions.announcements import announce
    from chirrup.model import clock

    ends_at = days and clock.now() + days * clock.DAY
    print("Added announcement", run(data, lambda core: announce(core, text, ends_at)))


@announcements.command("list")
def list_announcements(data: Data = None) -> None:
    """Print each announcement that has not ended, with its id."""
    from chirrup.model import clock
    from chirrup.store.announcements import current

    for announcement in run(data, lambda core: current(core.db, clock.now())):
        print(f"{announcement.id}\t{' '.join(announcement.text.split())}")


@announcements.command("remove")
def remove_announcement(id: Id, data: Data = None) -> None:
    """Remove an announcement, with its reactions."""
    from chirrup.actions import announcements as actions

    run(data, lambda core: actions.remove_announcement(core, id))
    print("Removed announcement", id)
