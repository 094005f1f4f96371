"""`chirrup worker`."""

from typing import Annotated

import typer

from chirrup.cli.app import Data, Host, app


@app.command()
def worker(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve metrics on this port, to anyone.")
    ] = None,
) -> None:
    """Run the consumers and jobs of a cluster. Start as many as you need."""
    from chirrup.cli.working import work
    from chirrup.model.settings import load_settings

    work(load_settings(data), host, port)
