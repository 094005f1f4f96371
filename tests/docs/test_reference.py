import typer

from chirrup.cli.app import app
from chirrup.model.packages import import_all
from docs import write_settings


def test_the_settings_page_is_up_to_date():
    written = write_settings.PAGE.read_text(encoding="utf-8")
    assert written == write_settings.page(), "Run: python docs/write_settings.py"


def test_the_hosting_page_names_every_command():
    import_all("chirrup.cli.commands")
    page = write_settings.PAGE.with_name("hosting.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands
    assert [name for name in commands if f"`chirrup {name}" not in page] == []
