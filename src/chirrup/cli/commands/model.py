"""`chirrup model`."""

from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, app, run
from chirrup.model import clock

if TYPE_CHECKING:
    from chirrup.core import Core
    from chirrup.ranking.training.replay import History
    from chirrup.ranking.training.study import Study

model = typer.Typer(help="Train and manage the models that rank For you.", no_args_is_help=True)
app.add_typer(model, name="model")

_STAGES = ("on trial (1%)", "live", "replaced", "withdrawn")


@model.command()
def train(
    days: Annotated[int, typer.Option(min=1, max=10_000, help="How far back to read.")] = 90,
    events: Annotated[
        int,
        typer.Option(min=100, max=200_000, help="The most likes, boosts and replies to sample."),
    ] = 20_000,
    data: Data = None,
) -> None:
    """Learn from this server's history, and try the new model on 1% of readers."""
    from chirrup.ranking import registry, runtime
    from chirrup.ranking.training.history import read_history, with_follows
    from chirrup.ranking.training.study import choose_stops, study

    async def read(core: "Core") -> "tuple[History, list[int]]":
        history = await read_history(core.db, days)
        stops = choose_stops(history.engagements, events, seed=0)
        return await with_follows(core.db, history, stops), stops

    for name in ("onnx", "onnxruntime"):
        runtime.library(name)  # before the long part
    found = study(*run(data, read))
    _print_figures(found)
    figures = found.figures
    summary = (
        f"MRR {figures['For you, trained'].mrr:.3f} against "
        f"{figures['For you, untrained'].mrr:.3f} untrained, on {found.held_out:,} events"
    )
    number = run(data, lambda core: registry.add(core, found.model, summary))
    print(f"\nModel {number} now serves 1% of readers. To serve all: chirrup model promote")


@model.command("list")
def list_models(data: Data = None) -> None:
    """Show every model, with its state and its held-out figures."""
    from chirrup.store.ranking import models

    found = run(data, lambda core: models(core.db))
    for each in found:
        cells = (clock.iso_date(each.trained_at), f"{_STAGES[each.stage]:13}", each.figures)
        print(f"{each.number:3}", *cells, *filter(None, [each.note]), sep="  ")
    if not found:
        print("No model has been trained, so For you goes by the untrained formula.")


@model.command()
def promote(
    number: Annotated[int | None, typer.Argument(help="Default: the model on trial.")] = None,
    data: Data = None,
) -> None:
    """Have a model serve every reader."""
    from chirrup.actions import ranking_models

    print(f"Model {run(data, lambda core: ranking_models.promote(core, number))} is live.")


@model.command()
def rollback(data: Data = None) -> None:
    """Withdraw the model on trial; or else the live one, for the one before it."""
    from chirrup.actions import ranking_models
    from chirrup.ranking import registry

    async def command(core: "Core") -> None:
        withdrawn = await ranking_models.roll_back(core)
        live = (await registry.SERVING.load(core, [0]))[0].live
        serving = f"model {live}" if live else "the untrained formula"
        print(f"Model {withdrawn} is withdrawn. Everyone is served by {serving}.")

    run(data, command)


def _print_figures(found: "Study") -> None:
    print(
        f"Learned from {found.learned_from:,} events, and tested on {found.held_out:,} later ones."
    )
    print(f"\n{'Ranking':20}{'MRR':>8}{'hit@20':>8}")
    for name, (mrr, hit_rate) in found.figures.items():
        print(f"{name:20}{mrr:8.3f}{hit_rate:8.3f}")
    print(f"\n{'Log loss':20}{'Model':>8}{'Guess':>8}")
    for name, (own, guessed) in found.losses.items():
        print(f"{name:20}{own:8.4f}{guessed:8.4f}")
