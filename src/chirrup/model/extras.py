"""Packages that only some servers need."""

import importlib.metadata
import importlib.util
import re
import shlex
import sys

from chirrup.model.errors import Invalid


def require_extra(extra: str, needed_by: str, *modules: str) -> None:
    """Refuses, naming the install command, unless these top-level modules can be imported."""
    if missing := [name for name in modules if not _is_installed(name)]:
        raise Invalid(
            f"{needed_by} needs the {extra} extra, as {', '.join(missing)} cannot be imported. "
            f"Install it with: {install_command(extra)}"
        )


def install_command(extra: str) -> str:
    """It names the extra's own packages: `chirrup[extra]` would ask PyPI for another project."""
    found = next(iter(importlib.metadata.distributions(name="chirrup")), None)
    is_in_extra = re.compile(rf"extra == ['\"]{extra}['\"]").search
    listed = (found and found.requires) or []
    packages = [each.partition(";")[0].strip() for each in listed if is_in_extra(each)]
    by_uv = found and (found.read_text("INSTALLER") or "").strip() == "uv"  # which leaves out pip
    python = shlex.quote(sys.executable)
    install = f"uv pip install -p {python}" if by_uv else f"{python} -m pip install"
    if packages:
        return f"{install} {shlex.join(packages)}"
    return f"{install} '.[{extra}]', in Chirrup's source folder"


def _is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
