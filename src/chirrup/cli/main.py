"""The `chirrup` command."""

from chirrup.cli.app import app
from chirrup.model.discovery import import_all
from chirrup.model.errors import Refusal


def main() -> None:
    import_all("chirrup.cli.commands")
    try:
        app(prog_name="chirrup")
    except (Refusal, OSError) as error:
        from chirrup.cli.logs import give_up

        give_up(str(error))
