"""Writes settings.md from the settings themselves: `python docs/write_settings.py`."""

from pathlib import Path

import msgspec
from msgspec import inspect as kinds

from chirrup.model.settings import ENV_PREFIX, FILE_NAME, Settings

PAGE = Path(__file__).with_name("settings.md")

_INTRODUCTION = f"""\
<!-- Generated from src/chirrup/model/settings.py by `python docs/write_settings.py`. -->

# Settings

Each setting is an environment variable, `{ENV_PREFIX}<NAME>`, and a key of `{FILE_NAME}` in the
data folder. The variable wins. `DATA` says where that file is, so it can only be a variable, or
`--data`. Settings are read at start: restart the server after a change.

```toml
url = "https://example.social"
title = "Example"
registrations = "open"
max_characters = 1000
```

| Name | Values | Default | Meaning |
|---|---|---|---|
"""


def page() -> str:
    info = kinds.type_info(Settings)
    assert isinstance(info, kinds.StructType)
    return _INTRODUCTION + "".join(map(_row, info.fields))


def _row(field: kinds.Field) -> str:
    assert isinstance(field.type, kinds.Metadata), f"{field.name} needs a description"
    description = (field.type.extra_json_schema or {})["description"]
    meaning, _, default = description.partition(" Default: ")
    default = default.removesuffix(".") or _spelled(field.default)
    return f"| `{field.name.upper()}` | {_values(field.type)} | {default} | {meaning} |\n"


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "`on`" if value else "`off`"
    return "unset" if value in ("", None, msgspec.NODEFAULT) else f"`{value}`"


def _values(kind: kinds.Type) -> str:
    match kind:
        case kinds.Metadata():
            return _values(kind.type)
        case kinds.UnionType():
            return _values(kind.types[0])
        case kinds.BoolType():
            return "`on`, `off`"
        case kinds.LiteralType():
            return ", ".join(map(_spelled, kind.values))
        case kinds.IntType() | kinds.FloatType():
            if kind.ge is None:
                return "a number"
            return f"{kind.ge:,} or more" if kind.le is None else f"{kind.ge:,} to {kind.le:,}"
        case kinds.CustomType():
            return "a path"
        case _:
            return "text"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
