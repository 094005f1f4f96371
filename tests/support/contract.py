"""Matches requests to routes, and checks answers against an OpenAPI description."""

import re
from functools import cache

from falcon.routing import CompiledRouter
from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match

from chirrup.api.routing import JSON, all_routes

_FORMATS = FormatChecker(["date"])
for _name, _pattern in {
    "date-time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z",  # strict apps parse no other form
    "uri": r"[a-z][a-z0-9+.-]*:\S+",
    "email": r"\S+@\S+",
}.items():
    _FORMATS.checks(_name)(
        lambda value, pattern=_pattern: not isinstance(value, str) or re.fullmatch(pattern, value)
    )


@cache
def _router():
    router = CompiledRouter()
    for path in {route.path for route in all_routes()}:
        router.add_route(path, object())
    return router


def route_of(request):
    """Its path in the route table, and the values of that path's fields."""
    _, _, fields, path = _router().find(request.url.path)
    return path, fields


def problem_with(response, description, operation):
    """How the response departs from this operation of the description; None if it does not."""
    described = operation["responses"].get(str(response.status_code))
    if described is None:
        return f"status {response.status_code} is not described"
    if "$ref" in described:
        described = description["components"]["responses"][described["$ref"].rpartition("/")[2]]
    media_type = response.headers.get("content-type", "").partition(";")[0]
    content = described.get("content")
    if content and not {media_type, media_type.partition("/")[0] + "/*"} & content.keys():
        return f"{media_type} is not described"
    if not content or media_type != JSON:
        return None
    schema = content[JSON].get("schema", {}) | {"components": description["components"]}
    validator = Draft202012Validator(schema, format_checker=_FORMATS)
    error = best_match(validator.iter_errors(response.json()))
    return error and f"{error.json_path}: {error.message[:200]}"
