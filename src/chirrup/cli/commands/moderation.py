"""`chirrup moderation`."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from chirrup.cli.app import Data, T, app, run
from chirrup.model.errors import Invalid

if TYPE_CHECKING:
    from chirrup.core import Core
    from chirrup.model.moderation.classifiers import Name

moderation = typer.Typer(
    help="Set up and train the classifiers for toxicity, nudity and spam.", no_args_is_help=True
)
app.add_typer(moderation, name="moderation")

Model = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A name on Hugging Face, a folder, or 'default'."),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL", help="A label of that model which means harm. Can be repeated."),
]


@moderation.command()
def setup(
    toxicity: Model = None,
    nudity: Model = None,
    toxicity_label: Labels = None,
    nudity_label: Labels = None,
    int8: Annotated[
        bool, typer.Option("--int8/--float32", help="Eight bits are three times as fast.")
    ] = True,
    data: Data = None,
) -> None:
    """Fetch and prepare the models that are named, or else the default for each that is missing."""
    from chirrup.moderation.classifiers.networks import require_packages
    from chirrup.moderation.classifiers.preparing import DEFAULTS
    from chirrup.store.moderation.classifiers import setups

    require_packages()
    named: dict[Name, str | None] = {"toxicity": toxicity, "nudity": nudity}
    labels = {"toxicity": toxicity_label, "nudity": nudity_label}

    async def command(core: "Core") -> bool:
        has_failed = False
        for name, model in named.items():
            present = (await setups(core.db))[name].network
            if model or labels[name] or not (present or any(named.values())):
                model = model if model and model != "default" else DEFAULTS[name]
                try:
                    await _set_up(core, name, model, labels[name] or [], int8)
                except Invalid as error:
                    print(f"The {name} model was not set up. {error}", file=sys.stderr)
                    has_failed = True
            elif present:
                print(f"{name}: {present.description}, as before")
        return has_failed

    if run(data, command):
        raise typer.Exit(1)


async def _set_up(core: "Core", name: "Name", model: str, labels: list[str], int8: bool) -> None:
    from chirrup.actions.moderation.classifiers import install_network
    from chirrup.media.scratch import scratch_folder
    from chirrup.moderation.classifiers.preparing import prepare

    print(f"Preparing {model}…", file=sys.stderr)
    async with scratch_folder(core.settings) as scratch:
        description = await _aside(prepare, name, model, Path(scratch), labels=labels, int8=int8)
        is_training_lost = await install_network(core, name, Path(scratch), description)
    print(f"{name}: {description}. A running server uses it from the next post on.")
    if is_training_lost:
        print(f"The earlier training does not fit it. Run: chirrup moderation train {name}")


@moderation.command()
def train(
    name: Annotated[Literal["toxicity", "spam"], typer.Argument(help="What to learn.")],
    file: Annotated[
        Path | None,
        typer.Argument(help="CSV or TSV of labelled texts. Default: the moderators' decisions."),
    ] = None,
    validation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="To choose cuts on. Default: a quarter is held out."),
    ] = None,
    text_column: str = "text",
    label_column: str = "label",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the figures.")] = False,
    data: Data = None,
) -> None:
    """Learn from labelled posts, and spare the costly model those that are plainly harmless."""
    from chirrup.actions.moderation.classifiers import install_screener
    from chirrup.media.scratch import scratch_folder
    from chirrup.model.moderation.classifiers import USUAL_THRESHOLDS
    from chirrup.moderation.classifiers import examples, training
    from chirrup.moderation.classifiers.cascade import Cascade
    from chirrup.moderation.classifiers.networks import TextNetwork
    from chirrup.moderation.classifiers.shelf import local_copy
    from chirrup.store.moderation.classifiers import setups

    given, held_out = (
        examples.from_file(path, text_column, label_column) if path else None
        for path in (file, validation)
    )

    async def command(core: "Core") -> None:
        before = (await setups(core.db))[name]
        known, ordinary = await examples.gathered(core.db, name, given)
        async with scratch_folder(core.settings) as scratch:
            folder, network = Path(scratch), None
            if before.network:
                network = TextNetwork(await local_copy(core.settings, before.network, folder))
            trained = await _aside(
                training.train, known, USUAL_THRESHOLDS[name], network, held_out, _progress
            )
            print(f"{trained.description()}.")
            if trained.untrained:
                print(
                    f"Untrained, the macro-F1 is {trained.untrained.macro_f1:.1%}. "
                    f"The screener passes {trained.passed_on:.0%} on to the costly model."
                )
            if ordinary:
                cascade = Cascade(trained.screener, network)
                flagged = await _aside(
                    training.false_alarms, cascade, before.choice.review_at, ordinary
                )
                print(f"Of {len(ordinary)} posts here that nobody questioned, it flags {flagged}.")
            if not dry_run:
                trained.screener.save(folder)
                await install_screener(core, before, folder, trained.description())
                print("A running server uses it from the next post on.")

    run(data, command)


@moderation.command()
def status(data: Data = None) -> None:
    """Show each classifier's model and thresholds, and the backlog."""
    from chirrup.reads.moderation import classifiers

    found = run(data, classifiers.status)
    print(found.summary)
    for each in found.classifiers:
        state = "not set up"
        if each.ready:
            removal = "never" if each.remove_at is None else f"at {each.remove_at:g}"
            state = f"review at {each.review_at:g}, remove {removal}" if each.enabled else "off"
        details = filter(None, (each.model, each.training, each.problem))
        print(f"{each.name}: {state}", *details, sep="\n  ")


@moderation.command()
def score(
    text: Annotated[list[str], typer.Argument(help="Each is scored on its own.")], data: Data = None
) -> None:
    """Show what the classifiers make of some texts."""
    from chirrup.actions.moderation.scoring import scores_of_texts

    for name, scores in run(data, lambda core: scores_of_texts(core, text)).items():
        print(name, *(f"{each:.3f}" for each in scores), sep="\t")


@moderation.command()
def remove(
    name: Literal["toxicity", "nudity", "spam"],
    training: Annotated[bool, typer.Option("--training", help="Only what was trained.")] = False,
    data: Data = None,
) -> None:
    """Take a classifier's model away."""
    from chirrup.actions.moderation.classifiers import uninstall

    run(data, lambda core: uninstall(core, name, keep_network=training))
    print(f"The {name} classifier's {'training' if training else 'model'} is removed.")


async def _aside(function: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Keeps the database's connections served, in a thread that Ctrl-C need not wait for."""
    import asyncio
    import threading
    from concurrent.futures import Future

    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(function(*arguments, **options))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(result)


def _progress(texts: Sequence[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(texts, "Reading", console=console, transient=True, disable=not console.is_terminal)
