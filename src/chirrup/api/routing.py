"""The route table. Serving, the API's description and the privacy tests are all made from it."""

import re
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from chirrup.api.params import Params
from chirrup.model.packages import import_all

# Takes the `Call`, then `params` if it has any, then the fields of the path by name.
# Returns ready JSON as bytes, anything that msgspec encodes, or None if it wrote the response.
Handler = Callable[..., Awaitable[Any]]
H = TypeVar("H", bound=Handler)

JSON = "application/json"


class Access(Enum):
    USER = auto()  # needs an account's token
    APP = auto()  # needs any token
    ANYONE = auto()  # a token, if one is sent, must be good and decides what is shown
    IGNORED = auto()  # a token is not looked at


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Handler
    access: Access
    scope: str | None
    params: type[Params] | None
    path_fields: dict[str, type]  # an `int` is an id
    returns: Any  # the type of the answer
    media_type: str
    reads_body: bool = False  # the handler parses `params` itself

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def subject(self) -> str:
        return self.handler.__module__.rpartition(".")[2]


_ROUTES: list[Route] = []


def route(
    method: str,
    path: str,
    scope: str | None = None,
    access: Access = Access.USER,
    returns: Any = None,
    media_type: str = JSON,
    reads: type[Params] | None = None,
) -> Callable[[H], H]:
    """`returns` describes the answer of a handler that gives ready JSON.

    A handler that writes something other than JSON names its `media_type`. A handler's docstring
    is published in the API's description. One that must decide before a large body is read
    names the parameters that it `reads` itself.
    """

    def register(handler: H) -> H:
        hints = typing.get_type_hints(handler)
        fields = {name: hints[name] for name in re.findall(r"\{(\w+)\}", path)}
        answer = returns or hints["return"]
        params = hints.get("params", reads)
        _ROUTES.append(
            Route(
                method,
                path,
                handler,
                access,
                scope,
                params,
                fields,
                answer,
                media_type,
                bool(reads),
            )
        )
        return handler

    return register


def all_routes() -> list[Route]:
    import_all("chirrup.api.routes")
    return _ROUTES
