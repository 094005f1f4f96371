"""`chirrup backup` and `chirrup restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chirrup.cli.app import Data, app
from chirrup.model.errors import Invalid

if TYPE_CHECKING:
    from chirrup.model.settings import Settings


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over the file, once the new one is whole.")
    ] = False,
    data: Data = None,
) -> None:
    """Copy the whole server to one file, even while it runs."""
    import os
    import signal

    from chirrup.backends.disk import FULL, disk_reason
    from chirrup.cli.backups.taking import take_backup
    from chirrup.model.settings import ENV_PREFIX

    settings = _embedded(data, 'pg_dump --format=custom --file=FILE "$CHIRRUP_DATABASE_URL"')
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no half file is left
    try:
        manifest = take_backup(settings.data, file.absolute(), replace=replace)
    except OSError as error:
        if reason := disk_reason(error, FULL):
            raise Invalid(f"Cannot write {file}: {reason}. No backup was made") from error
        raise
    print(f"Wrote {file}, {file.stat().st_size:,} bytes, as of {manifest.made_at}")
    print("It holds the server's secrets, and is not encrypted.")
    if settings.s3_url:
        print("It lacks the media in S3: copy the bucket too.")
    variables = {name for name in os.environ if name.startswith(ENV_PREFIX)} - {"CHIRRUP_DATA"}
    if variables:
        print(f"It lacks the settings in the environment: {', '.join(sorted(variables))}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `chirrup backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Move aside the server that the folder holds.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that the file is whole.")
    ] = False,
    data: Data = None,
) -> None:
    """Bring a server back from a backup."""
    from chirrup.cli.backups.restoring import check_backup, restore_backup
    from chirrup.cli.folder_errors import explained

    if check:
        return print(f"{file} is whole. It was made at {check_backup(file).made_at}")
    folder = _embedded(data, 'pg_restore --no-owner --dbname="$CHIRRUP_DATABASE_URL" FILE').data
    with explained(folder):
        manifest, aside = restore_backup(file, folder, replace=replace)
    print(f"{folder} holds the server as it was at {manifest.made_at}")
    if aside:
        print(f"What it held before is in {aside}. Delete that when you no longer need it.")
    return print("When the server starts, it builds its search index again.")


def _embedded(data: Path | None, for_a_cluster: str) -> "Settings":
    from chirrup.model.settings import load_settings

    settings = load_settings(data)
    if settings.database_url:
        raise Invalid(
            "A cluster's data is in PostgreSQL, so use its own tools, as docs/hosting.md "
            f"describes: {for_a_cluster}"
        )
    return settings
