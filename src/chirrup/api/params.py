"""Turns loose parameters into a typed struct, by Mastodon's rules for booleans and blanks."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta
from msgspec import inspect as kinds

from chirrup.model.errors import Invalid
from chirrup.model.ids import MAX_ID
from chirrup.model.posts import LANGUAGE

P = TypeVar("P", bound="Params")
_Loosen = Callable[[Any], Any]

_FALSE = frozenset(("0", "f", "false", "off"))

Id = Annotated[int, Meta(ge=0, le=MAX_ID, extra_json_schema={"type": ["string", "integer"]})]
Language = Annotated[str, Meta(pattern=rf"^{LANGUAGE.pattern}\Z")]
LanguageOrBlank = Annotated[str, Meta(pattern=rf"^({LANGUAGE.pattern})?\Z", extra={"blank": ""})]
Seconds = Annotated[int, Meta(ge=0, le=2**31)]


class Params(msgspec.Struct, frozen=True, kw_only=True):
    """A route's parameters. Requests share the parsed value, so lists are tuples."""


def convert(values: dict[str, Any], params_type: type[P]) -> P:
    try:
        return msgspec.convert(_loosener_of(params_type)(values), params_type, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        problem = problem.replace("Object missing required field", "Missing parameter")
        problem = problem.replace(" | null`", "`").replace("`", "")[:200]
        problem = problem.replace("Expected Upload", "Expected a file in multipart form data")
        raise Invalid(f"{path.rstrip('`')}: {problem}" if path else problem) from error


@cache
def _loosener_of(params_type: type) -> _Loosen:
    return _loosener(kinds.type_info(params_type))


def _loosener(kind: kinds.Type) -> _Loosen:
    """A function that rewrites a value as the type expects it. None stands for absent."""
    match kind:
        case kinds.Metadata(extra={"blank": blank}):  # a blank clears, where absence keeps
            return lambda given: blank if given is None or given == "" else given
        case kinds.Metadata():
            return _loosener(kind.type)
        case kinds.UnionType():
            present = [each for each in kind.types if not isinstance(each, kinds.NoneType)]
            return _loosener(present[0])
        case kinds.StructType():
            return _as_struct({field.encode_name: _loosener(field.type) for field in kind.fields})
        case kinds.VarTupleType():
            return _as_sequence(_loosener(kind.item_type))
        case kinds.BoolType():
            return _as_bool
        case kinds.StrType(pattern=None):
            return _as_text
        case _:
            return _unless_blank


def _as_struct(fields: dict[str, _Loosen]) -> _Loosen:
    def loosen(given: Any) -> Any:
        if not isinstance(given, dict):
            return _unless_blank(given)
        return {
            name: loosened
            for name, value in given.items()
            if name in fields and (loosened := fields[name](value)) is not None
        }

    return loosen


def _as_sequence(loosen_item: _Loosen) -> _Loosen:
    def loosen(given: Any) -> Any:
        if given is None:
            return None
        if isinstance(given, dict) and all(key.isdigit() for key in given):
            given = list(given.values())  # `fields[0][name]`
        items = given if isinstance(given, list) else [given]
        return [loosened for item in items if (loosened := loosen_item(item)) is not None]

    return loosen


def _as_bool(given: Any) -> Any:
    if isinstance(given, str | int):
        return None if given == "" else str(given).lower() not in _FALSE
    return given


def _as_text(given: Any) -> Any:
    if type(given) is str and "\0" in given:
        raise Invalid("Text cannot contain the NUL character")
    return str(given) if type(given) is int else given


def _unless_blank(given: Any) -> Any:
    return None if given == "" else given
