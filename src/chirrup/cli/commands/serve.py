"""`chirrup serve`."""

from typing import Annotated

import typer

from chirrup.cli.app import USUAL_PORT, Data, Host, Port, app


@app.command()
def serve(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Port = USUAL_PORT,
    workers: Annotated[int, typer.Option(min=1, help="How many web processes to run.")] = 1,
) -> None:
    """Serve the API and the web pages."""
    from chirrup.cli import serving
    from chirrup.cli.logs import start_logging
    from chirrup.model.settings import load_settings

    start_logging(load_settings(data))  # first, so that a refusal to start is in its format too
    place = serving.free_place(host, port)
    settings = load_settings(data, default_url=place.url)
    greeting = f"Chirrup is serving {place.url}, with its data in {settings.data}"
    serving.serve(settings, place, workers, greeting, *serving.prepare(settings, place))
