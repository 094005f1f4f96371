"""`chirrup migrate-to`."""

from typing import Annotated

import typer

from chirrup.cli.app import Data, app


@app.command("migrate-to")
def migrate_to(
    database_url: Annotated[
        str | None, typer.Argument(help="An empty database. Default: CHIRRUP_DATABASE_URL.")
    ] = None,
    valkey_url: Annotated[str | None, typer.Argument(help="Default: CHIRRUP_VALKEY_URL.")] = None,
    data: Data = None,
) -> None:
    """Copy an embedded server into a cluster, ids and tokens included."""
    import asyncio

    from msgspec.structs import replace

    from chirrup.cli.media import media_advice
    from chirrup.cli.migrating import move_into_cluster
    from chirrup.model.settings import load_settings

    settings = load_settings(data)
    settings = replace(
        settings,
        database_url=database_url or settings.database_url,
        valkey_url=valkey_url or settings.valkey_url,
    )
    sizes = asyncio.run(move_into_cluster(settings))
    print(
        f"Copied and checked {sum(sizes.values()):,} rows in {len(sizes)} tables, "
        f"with {sizes['accounts']:,} accounts and {sizes['posts']:,} posts.\n"
        "Leave the embedded server stopped: what it takes from now on is not in the cluster.\n"
        "With CHIRRUP_DATABASE_URL and CHIRRUP_VALKEY_URL set, "
        "start `chirrup serve` and `chirrup worker`."
    )
    print("\n".join(media_advice(settings)) or "The media files are in the bucket.")
