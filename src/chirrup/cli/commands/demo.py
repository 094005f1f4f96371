"""`chirrup demo`."""

from pathlib import Path
from typing import Annotated

import typer

from chirrup.cli.app import USUAL_PORT, Host, app

_WELCOME = """\
The Chirrup demo is at {url}

  Username: {login}
  Password: {password}

Log in there, or from any Mastodon app. That account also opens the console at {url}/admin
Everyone else is made up, and goes on posting while the demo runs.

Its data is in {data}. Press Ctrl-C to stop."""


@app.command()
def demo(
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            min=1, max=65535, help=f"Default: {USUAL_PORT}, or a free one if it is taken."
        ),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A folder for the demo alone. Default: one in your cache."
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start over, dropping what was done in the last demo.")
    ] = False,
) -> None:
    """Serve a made-up network to try things on."""
    from chirrup.cli import serving
    from chirrup.cli.demo.folder import demo_server
    from chirrup.cli.demo.living import living
    from chirrup.cli.demo.script import LOGIN
    from chirrup.model.errors import Invalid

    try:
        place = serving.free_place(host, port or USUAL_PORT)
    except Invalid:
        if port:
            raise
        place = serving.free_place(host, 0)
    with demo_server(data, place.url, fresh=fresh) as (settings, password), living(settings):
        welcome = _WELCOME.format(url=place.url, login=LOGIN, password=password, data=settings.data)
        serving.serve(settings, place, workers=1, greeting=welcome)
