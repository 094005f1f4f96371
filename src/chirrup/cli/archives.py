"""Runs one account's import or export on the command line, and shows how far it is."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from chirrup.actions.importing import archive, csv_files
from chirrup.cli.app import run, run_deployed
from chirrup.cli.wiring import Deployment
from chirrup.core import Core
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.transfers import Choices, Progress, Summary, TableName
from chirrup.reads import exports
from chirrup.reads.accounts import account_named
from chirrup.search.slices import CONSUMER

_LOOK_SECONDS = 0.2
_ENTRIES_AT_ONCE = 25  # each names up to a thousand posts


def import_archive(data: Path | None, name: str, file: Path, choices: Choices) -> None:
    async def bring(deployment: Deployment) -> None:
        core, worker, _ = deployment
        with _shown() as progress:
            summary = await archive.import_archive(
                core, await _id_of(core, name), file, choices, progress, can_ask=_is_attended()
            )
        _print(summary.lines())
        with _shown() as progress:
            progress.begin("Indexing for search", 0)
            worker.consumers = [
                each._replace(batch=_ENTRIES_AT_ONCE)
                for each in worker.consumers
                if each.name == CONSUMER
            ]
            await worker.drain()

    run_deployed(data, bring)


def preview_archive(data: Path | None, file: Path, choices: Choices) -> None:
    with _shown() as progress:
        summary = run(data, lambda core: archive.preview_archive(core, file, choices, progress))
    _print([*summary.lines("The archive holds"), "Nothing was imported."])


def import_csv(
    data: Path | None, name: str, table: TableName, path: Path, domains: Sequence[str]
) -> None:
    async def bring(core: Core) -> Summary:
        id = await _id_of(core, name)
        return await csv_files.import_csv(core, id, table, file, str(path), progress, domains)

    with path.open("rb") as file, _shown() as progress:
        summary = run(data, bring)
    _print(summary.lines())


def export(data: Path | None, name: str, path: Path, table: TableName | None) -> None:
    """The file appears whole or not at all, and only its owner can read it."""

    async def write(core: Core) -> list[str]:
        id = await _id_of(core, name)
        if table:
            file.write(await exports.export_csv(core, id, table))
            return []
        return (await exports.export_archive(core, id, file, progress)).lines("Exported")

    if not path.parent.is_dir():
        raise Invalid(f"There is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is not an ordinary file")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".chirrup-") as folder:
        (partial := Path(folder, "export")).touch(0o600)
        with partial.open("wb") as file, _shown() as progress:
            lines = run(data, write)
        partial.replace(path)
    _print([*lines, f"Wrote {path}"])


def _is_attended() -> bool:
    return os.isatty(0) and (os.isatty(1) or os.isatty(2))  # its output may go to `tee`


async def _id_of(core: Core, name: str) -> int:
    try:
        return (await account_named(core, name)).id
    except NotFound:
        raise NotFound(f"There is no active account named {name}") from None


def _print(lines: list[str]) -> None:
    encoding = sys.stdout.encoding  # a summary quotes the file, in any script
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)


@contextmanager
def _shown() -> Iterator[Progress]:
    progress, is_over, console = Progress("Starting"), threading.Event(), Console(stderr=True)

    def show() -> None:
        with rich.progress.Progress(console=console, transient=True) as bar:
            task, step = bar.add_task(progress.step, total=None), progress.step
            while not is_over.wait(_LOOK_SECONDS):
                if step != progress.step:
                    bar.remove_task(task)
                    task = bar.add_task(step := progress.step, total=progress.total or None)
                bar.update(task, completed=progress.done)

    shower = threading.Thread(target=show if console.is_terminal else None)
    shower.start()
    try:
        yield progress
    finally:
        is_over.set()
        shower.join()
