"""`chirrup serve`."""

from typing import Annotated

import typer

from chirrup.cli.app import Data, Host, Port, app


@app.command()
def serve(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Port = 3000,
    workers: Annotated[int, typer.Option(min=1, help="How many web processes to run.")] = 1,
) -> None:
    """Serve the API and the web pages."""
    from chirrup.cli import serving
    from chirrup.model.settings import load_settings

    address = serving.address_of(host, port)
    settings = load_settings(data, default_url=address)
    serving.prepare(settings)
    print(f"Chirrup is starting on {address}, with its data in {settings.data}", flush=True)
    serving.serve(settings, host, port, workers)
