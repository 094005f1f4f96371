"""The API's OpenAPI 3.1 description, made from the route table."""

import inspect
from collections import Counter
from types import UnionType
from typing import Any

import msgspec

from chirrup import __version__
from chirrup.api.files import file_fields
from chirrup.api.routing import JSON, Access, Route, all_routes
from chirrup.model.oauth import ALL_SCOPES, expand_scopes

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_ID = {"type": "string", "pattern": "^[0-9]{1,19}$"}
_ERRORS = {
    400: "The request cannot be read, or OAuth refuses it.",
    401: "The token or the client's credentials are missing or wrong.",
    403: "The token's scopes, or the account, do not allow this.",
    404: "Missing or hidden. The two answer alike.",
    409: "Another change came first.",
    413: "The body is too large.",
    415: "The body is of a type that is not accepted.",
    422: "A parameter breaks a rule, or an app's token was sent where an account's is needed.",
    503: "A part of the server is down or busy. Try again after `Retry-After`.",
}
_NOT_READY = {"POST /api/v2/media": "202", "GET /api/v1/media/{id}": "206"}
_LINK = {
    "description": 'The `rel="next"` and `rel="prev"` pages. Without `next`, this is the last.',
    "schema": {"type": "string"},
}
_SUMMARY = (
    "Chirrup speaks the Mastodon client API. A body may also be sent as a form, with nested names "
    "such as `poll[options][]`. Ids are strings."
)


class Error(msgspec.Struct):
    error: str
    error_description: str | None = None
    details: str | None = None


def describe_api(base_url: str) -> Schema:
    routes = sorted(all_routes(), key=lambda route: route.path)
    kinds = [Error, *(kind for route in routes for kind in _alternatives(route.returns))]
    described, schemas = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    schema_of = dict(zip(kinds, described, strict=True))
    error = schema_of[Error]
    for schema in schemas.values():
        schema.pop("description", None)  # a class's docstring is for readers of the code
    uses = Counter(route.handler.__name__ for route in routes)
    paths: dict[str, Schema] = {}
    for route in routes:
        answers = [schema_of[kind] for kind in _alternatives(route.returns)]
        answer = {"anyOf": answers} if answers[1:] else answers[0]
        name = route.handler.__name__
        operation = _operation(route, answer, name if uses[name] == 1 else _name_by_path(route))
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Chirrup", "version": __version__, "description": _SUMMARY},
        "servers": [{"url": base_url}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {
                str(status): {"description": meaning, "content": {JSON: {"schema": error}}}
                for status, meaning in _ERRORS.items()
            },
            "securitySchemes": {"OAuth2": _oauth(base_url)},
        },
    }


def _alternatives(answer: Any) -> tuple[Any, ...]:
    """msgspec describes no union of untagged structs, so each is described alone."""
    return answer.__args__ if isinstance(answer, UnionType) else (answer,)


def _operation(route: Route, answer: Schema, name: str) -> Schema:
    params = _params_schema(route.params) if route.params else None
    success: Schema = {
        "description": "Success.",
        "content": {route.media_type: {"schema": answer} if route.media_type == JSON else {}},
    }
    if params and "max_id" in params["properties"]:
        success["headers"] = {"Link": _LINK}
    errors = {str(code): {"$ref": f"#/components/responses/{code}"} for code in _errors(route)}
    operation: Schema = {
        "operationId": name,
        "tags": [route.subject],
        "security": _security(route),
        "parameters": [
            {"name": name, "in": "path", "required": True}
            | {"schema": _ID if kind is int else {"type": "string"}}
            for name, kind in route.path_fields.items()
        ],
        "responses": {"200": success, **errors},
    }
    if description := inspect.getdoc(route.handler):
        operation["description"] = description
    if params and route.method == "GET":
        operation["parameters"] += _in_query(params)
    elif params:
        is_required = bool(params.get("required"))
        operation["requestBody"] = {"required": is_required, "content": _bodies(route, params)}
    if status := _NOT_READY.get(route.name):
        operation["responses"][status] = success | {"description": "Not ready yet."}
    return operation


def _bodies(route: Route, params: Schema) -> Schema:
    """A file needs a multipart form."""
    files = file_fields(route.params) if route.params else frozenset()
    bodies = {}
    if files.isdisjoint(params.get("required", ())):
        others = {name: field for name, field in params["properties"].items() if name not in files}
        bodies[JSON] = {"schema": params | {"properties": others}}
    if files:
        bodies["multipart/form-data"] = {"schema": params}
    return bodies


def _name_by_path(route: Route) -> str:
    words = route.path.removeprefix("/api").replace("{", "").replace("}", "")
    return route.method.lower() + words.replace("/", "_")


def _errors(route: Route) -> list[int]:
    codes = {401, 403, 404, 503}
    if route.access is not Access.IGNORED or route.params:
        codes |= {400, 422}
    if route.method != "GET":
        codes |= {409, 413, 415} if route.params else {409}
    return sorted(codes)


def _security(route: Route) -> list[Schema]:
    if route.access is Access.IGNORED:
        return []
    enough = [
        {"OAuth2": [scope]}
        for scope in sorted(ALL_SCOPES)
        if route.scope in expand_scopes((scope,))
    ]
    tokens: list[Schema] = enough or [{"OAuth2": []}]
    return [*tokens, {}] if route.access is Access.ANYONE else tokens


def _oauth(base_url: str) -> Schema:
    flow = {"tokenUrl": f"{base_url}/oauth/token", "scopes": dict.fromkeys(sorted(ALL_SCOPES), "")}
    login = {"authorizationUrl": f"{base_url}/oauth/authorize"}
    return {
        "type": "oauth2",
        "flows": {"authorizationCode": flow | login, "clientCredentials": flow},
    }


def _params_schema(params: type) -> Schema:
    [root], parts = msgspec.json.schema_components(
        [params], ref_template="{name}", schema_hook=lambda upload: {"type": "string"}
    )

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inlined(parts[node["$ref"]])
        if isinstance(pattern := node.get("pattern"), str):
            return node | {"pattern": pattern.replace(r"\Z", "$")}  # as JavaScript spells it
        if node.get("type") == ["string", "integer"]:
            return _ID
        return {key: inlined(value) for key, value in node.items()}

    schema: Schema = inlined(root)
    return schema


def _in_query(params: Schema) -> list[Schema]:
    parameters = []
    for name, field in params["properties"].items():
        # A query cannot spell null: the parameter is left out.
        schema = next(kind for kind in field.get("anyOf", [field]) if kind.get("type") != "null")
        parameters.append(
            {
                "name": f"{name}[]" if schema.get("type") == "array" else name,
                "in": "query",
                "required": name in params.get("required", ()),
                "schema": schema,
            }
        )
    return parameters
