import os

import pytest

from chirrup.model.errors import Invalid
from chirrup.model.settings import load_settings


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("CHIRRUP_")]:
        monkeypatch.delenv(name)

    def load(file=b"", **variables):
        (tmp_path / "chirrup.toml").write_bytes(file)
        for name, value in (variables | {"DATA": str(tmp_path)}).items():
            monkeypatch.setenv(f"CHIRRUP_{name}", value)
        return load_settings()

    return load


def test_the_defaults_are_safe(load):
    settings = load()
    assert (settings.registrations, settings.password_grant) == ("approval", False)
    assert (settings.max_characters, settings.max_follows, settings.window_size) == (500, 5000, 800)


def test_a_variable_overrides_the_file_unless_it_is_empty(load):
    file = b'\xef\xbb\xbfMAX_FOLLOWS = 7\nwindow_size = 9\npassword_grant = "on"'
    settings = load(file, WINDOW_SIZE="1", MAX_FOLLOWS="", CELEBRITY_THRESHOLD="0")
    assert (settings.max_follows, settings.window_size, settings.password_grant) == (7, 1, True)
    assert settings.celebrity_threshold == 0


def test_loose_spellings_are_understood(load):
    settings = load(URL="https://example.social:8443/", REGISTRATIONS="Open", PASSWORD_GRANT="OFF")
    assert (settings.url, settings.domain) == ("https://example.social:8443", "example.social:8443")
    assert (settings.registrations, settings.password_grant) == ("open", False)


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("MAX_CHARACTERS", "139", "140"),
        ("MAX_CHARACTERS", "63207", "63206"),
        ("WINDOW_SIZE", "0", ">= 1"),
        ("CELEBRITY_THRESHOLD", "-1", ">= 0"),
        ("MAX_FOLLOWS", "many", "int"),
        ("REGISTRATIONS", "invite", "approval"),
        ("PASSWORD_GRANT", "maybe", "on or off"),
        ("URL", "example.social", "scheme"),
        ("URL", "https://example.social/path", "no path"),
    ],
)
def test_a_bad_value_is_named_with_its_remedy(load, name, value, remedy):
    with pytest.raises(Invalid, match=f"CHIRRUP_{name} cannot be '{value}'.*{remedy}"):
        load(**{name: value})


@pytest.mark.parametrize(
    ("file", "problem"),
    [(b"max_folows = 1", "max_folows"), (b"url = ", "line 1|end of"), (b"title = '\xff'", "UTF-8")],
)
def test_a_bad_file_is_named(load, file, problem):
    with pytest.raises(Invalid, match=rf"chirrup\.toml.*({problem})"):
        load(file)


def test_a_setting_that_is_spelled_twice_is_refused(tmp_path):
    (tmp_path / "chirrup.toml").write_text('registrations = "closed"\nREGISTRATIONS = "open"')
    with pytest.raises(Invalid, match="registrations is set twice"):
        load_settings(tmp_path)
