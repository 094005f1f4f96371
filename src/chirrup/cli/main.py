"""The `chirrup` command."""

from chirrup.cli.app import app
from chirrup.model.errors import Refusal
from chirrup.model.packages import import_all


def main() -> None:
    import_all("chirrup.cli.commands")
    try:
        app(prog_name="chirrup")
    except (Refusal, OSError) as error:
        from chirrup.cli.logs import give_up

        give_up(str(error))
