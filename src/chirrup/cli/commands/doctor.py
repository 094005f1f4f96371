"""`chirrup doctor`."""

from typing import Annotated

import typer

from chirrup.cli.app import Data, app


@app.command()
def doctor(
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
    data: Data = None,
) -> None:
    """Check settings, services, disk and lag. Exit 1 on a problem."""
    from chirrup.cli.doctor.findings import Level
    from chirrup.cli.doctor.report import examine

    levels = examine(data)
    problems, warnings = levels[Level.PROBLEM], levels[Level.WARNING]
    print(f"\nProblems: {problems}. Warnings: {warnings}.")
    raise typer.Exit(1 if problems or (strict and warnings) else 0)
