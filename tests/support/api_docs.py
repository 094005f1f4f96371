"""Writes the table of routes in docs/api.md: `python -m tests.support.api_docs`."""

import re
from collections import defaultdict
from pathlib import Path

from chirrup.api.routing import Access, all_routes

PAGE = Path(__file__).parents[2] / "docs" / "api.md"

_TABLE = re.compile(r"(?<=<!-- routes -->\n).*(?=<!-- end of routes -->)", re.DOTALL)
_WITHOUT_SCOPE = {Access.USER: "an account's", Access.APP: "any", Access.ANYONE: "optional"}


def _token(route):
    if not route.scope:
        return _WITHOUT_SCOPE.get(route.access, "")
    return f"`{route.scope}`" + (", optional" if route.access is Access.ANYONE else "")


def up_to_date_page():
    methods = defaultdict(list)
    for route in sorted(all_routes(), key=lambda route: (route.path, route.method != "GET")):
        methods[route.path, _token(route)].append(route.method)
    rows = [
        f"| `{path}` | {', '.join(sorted(each))} | {token} |\n"
        for (path, token), each in methods.items()
    ]
    table = "".join(["| Path | Methods | Token |\n|---|---|---|\n", *rows])
    return _TABLE.sub(lambda _: table, PAGE.read_text(encoding="utf-8"))


def listed_as_not_served():
    section = PAGE.read_text(encoding="utf-8").partition("\n## Not served\n")[2]
    return {
        f"{method} {path}"
        for methods, path in re.findall(r"`([A-Z, ]+) (/\S+)`", section.partition("\n## ")[0])
        for method in methods.split(", ")
    }


if __name__ == "__main__":
    PAGE.write_text(up_to_date_page(), encoding="utf-8")
