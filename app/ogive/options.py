"""Options as pydantic models, read in the same way from JSON, a form or a query string."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import orjson
from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError

from ogive.core.lazy import lazy
from ogive.problems import RequestError, quoted, suggestion

Given = Iterable[tuple[str, Any]]
"""Names and values from one place: a JSON object, a form or a query. Names may repeat."""


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
        ignored_types=(lazy,),
    )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        schema = handler(source)
        _stop_at_first_error(schema)
        return schema


def _stop_at_first_error(schema: Any) -> None:
    """Pydantic would otherwise describe every bad item of a list, at a kilobyte each."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "dict"):
            schema["fail_fast"] = True
        schema = [part for name, part in schema.items() if name != "default"]
    if isinstance(schema, list | tuple):
        for part in schema:
            _stop_at_first_error(part)


OptionModels = tuple[type[Options], ...]
"""The layers' options that together make up a request."""

_NAMES_IN_OTHER_TOOLS = dict.fromkeys(("column", "columns", "col", "field", "y"), "x")
_NAMES_IN_OTHER_TOOLS |= dict.fromkeys(("group", "groups", "group_by", "groupby", "hue"), "by")
_NAMES_IN_OTHER_TOOLS |= {
    "filter": "where",
    "breaks": "edges",
    "quantiles": "probs",
    "percentiles": "probs",
}
"""What other tools call these options."""

_MOST_ERRORS = 1000

SomeOptions = TypeVar("SomeOptions", bound=Options)


class _JsonTypes(NamedTuple):
    """The JSON types that an option admits, and those that the items of its list admit."""

    types: frozenset[str]
    items: frozenset[str]


def parse_options(model: type[SomeOptions], *places: Given) -> SomeOptions:
    """Validate the options given in several places, which must agree where they overlap."""
    return validate(model, gather((model,), *places))


def gather(models: OptionModels, *places: Given) -> dict[str, Any]:
    """The options of all these models, typed as JSON would type them. Any other is refused."""
    accepted = _json_types_of_all(models)
    merged: dict[str, Any] = {}
    for place in places:
        repeats: dict[str, list[Any]] = {}
        for name, value in place:
            if name not in accepted:
                hint = _hint(name, accepted)
                raise RequestError("unknown-option", f"Unknown option {quoted(name)}. {hint}")
            if value is not None:
                repeats.setdefault(name, []).append(value)
        for name, values in repeats.items():
            if "null" not in accepted[name].items or values == [""]:
                values = [value for value in values if value != ""]  # A control left blank.
            if not values:
                continue
            for value in _typed_values(values, accepted[name]):
                if merged.setdefault(name, value) != value:
                    raise RequestError(
                        "invalid-option", f"'{name}' is given twice with different values."
                    )
    return merged


def validate(model: type[SomeOptions], gathered: dict[str, Any]) -> SomeOptions:
    """The options that belong to this model, validated."""
    known = _json_types(model)
    own = {name: value for name, value in gathered.items() if name in known}
    try:
        return model.model_validate(own) if own else cast(SomeOptions, _defaults(model))
    except ValidationError as error:
        raise RequestError("invalid-option", _explain(error)) from None


@cache
def _defaults(model: type[Options]) -> Options:
    """Options are frozen, so the requests that give none can share them."""
    return model()


def _hint(name: str, known: dict[str, _JsonTypes]) -> str:
    if _NAMES_IN_OTHER_TOOLS.get(name) in known:
        return f"Did you mean '{_NAMES_IN_OTHER_TOOLS[name]}'?"
    if name == "scale" and "transform" in known:
        return "For logarithms here, send transform=log."
    nested = ' Give a statistic its own options as statistics={"histogram": {"bins": 20}}.'
    return suggestion(name, known) + (nested if "statistics" in known else "")


def _typed_values(values: list[Any], accepted: _JsonTypes) -> list[Any]:
    """Values as JSON would have typed them. Repeats of a list option make a single list."""
    typed = [
        _typed(value, accepted.types - {"string"} if accepted.items else accepted.types)
        for value in values
    ]
    if not accepted.items or isinstance(typed[0], dict):
        return typed
    numeric = "number" in accepted.items or "integer" in accepted.items
    items: list[Any] = []
    for value in values:
        if isinstance(value, list):
            items += value
        elif numeric and isinstance(value, str):
            items += value.removeprefix("[").removesuffix("]").split(",")
        else:
            items.append(value)
    items = [_typed(item, accepted.items) for item in items]
    # An option such as `bounds` is either a list of numbers or one word.
    is_word = numeric and "string" in accepted.types and len(items) == 1
    return items if is_word else [items]


def _typed(value: Any, types: frozenset[str]) -> Any:
    numeric = "number" in types or "integer" in types
    if isinstance(value, str):
        if "object" in types and value.lstrip().startswith("{"):
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(value)
        if "boolean" in types and value.lower() in ("true", "false", "1", "0"):
            return value.lower() in ("true", "1")
        if numeric and "null" in types and value.strip() in ("", "null"):
            return None
        if numeric:
            with suppress(ValueError):
                value = int(value) if value.isdecimal() else float(value)
    if type(value) is float and "integer" in types and math.isfinite(value) and value % 1 == 0:
        return int(value)
    if type(value) in (int, float) and "string" in types and not numeric:
        return str(value)  # A column named 2016, or the missing-value code -99.
    return value


@cache
def _json_types_of_all(models: OptionModels) -> dict[str, _JsonTypes]:
    accepted: dict[str, _JsonTypes] = {}
    for model in models:
        if clashes := accepted.keys() & _json_types(model).keys():
            raise TypeError(f"Two layers both have the option {min(clashes)}.")
        accepted |= _json_types(model)
    return accepted


@cache
def _json_types(model: type[Options]) -> dict[str, _JsonTypes]:
    accepted = {}
    for name, schema in model.model_json_schema()["properties"].items():
        choices = _choices(schema)
        items = [item for each in choices if "items" in each for item in _choices(each["items"])]
        accepted[name] = _JsonTypes(_types(choices) - {"null"}, _types(items))
    return accepted


def _choices(schema: dict[str, Any]) -> list[dict[str, Any]]:
    if "anyOf" in schema:
        return [choice for each in schema["anyOf"] for choice in _choices(each)]
    return [schema]


def _types(choices: list[dict[str, Any]]) -> frozenset[str]:
    return frozenset(choice.get("type", "object") for choice in choices)


def _explain(error: ValidationError) -> str:
    """The first faulty option and what it accepts; a union reports once for each alternative."""
    if error.error_count() > _MOST_ERRORS:
        return "An option holds many names that are not known."
    errors = error.errors(include_url=False, include_input=False, include_context=False)
    place = errors[0]["loc"][:1]
    errors = [each for each in errors if each["loc"][:1] == place]
    errors = [each for each in errors if each["type"] == "value_error"] or errors
    expectations = dict.fromkeys(
        each["msg"]
        .removeprefix("Value error, ")
        .replace("Input should", "should")
        .replace(" after validation", "")
        for each in errors
    )
    subject = f"Option '{place[0]}': " if place else ""
    return f"{subject}{'; or '.join(list(expectations)[:4]).rstrip('.')}."
