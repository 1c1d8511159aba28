"""Pydantic models of the responses, derived from the core's own result types."""

import ast
import inspect
import operator
from dataclasses import is_dataclass
from functools import cache, reduce
from itertools import pairwise
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from ogive.core.results import Floats, Ints, is_point_set
from ogive.data.table import Source
from ogive.report import Caveat, SeriesHead
from ogive.statistics.summary import SUMMARISED, Summary

_CLOSED = ConfigDict(extra="forbid")


@cache
def response_model(declared: Any, as_records: bool) -> type[BaseModel]:
    """Of a statistic or `summary`, with each point set as arrays or else as records."""
    title = declared.__name__ + ("Records" if as_records else "")
    if declared is Summary:
        answers = (response_model(each, as_records) for each in SUMMARISED.values())
        any_answer = reduce(operator.or_, answers)
        results: Any = GenericAlias(
            dict, (str, Annotated[any_answer, Field(discriminator="statistic")])
        )
        return create_model(f"{title}Response", __config__=_CLOSED, results=(results, ...))
    series = _fields(SeriesHead) | _fields(declared.result, nullable=True)
    if as_records:
        series |= _point_sets_as_records(declared.result)
    envelope: dict[str, Any] = {
        "statistic": Literal[declared.name],
        "series": GenericAlias(list, create_model(f"{title}Series", __config__=_CLOSED, **series)),
        "warnings": _json_type(list[Caveat]),
        "source": _json_type(Source | None),
    }
    return create_model(f"{title}Response", __config__=_CLOSED, **envelope)


def _point_sets_as_records(result: type) -> dict[str, Any]:
    descriptions, fields = _attribute_docstrings(result), {}
    for name, hint in get_type_hints(result).items():
        choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        if any(map(is_point_set, choices)):
            lists = (
                GenericAlias(list, _record_model(each)) if is_point_set(each) else _json_type(each)
                for each in choices
            )
            fields[name] = reduce(operator.or_, lists), Field(description=descriptions.get(name))
    return fields


@cache
def _record_model(points: type) -> type[BaseModel]:
    """One point. A field whose whole array may be null is then left out."""
    descriptions = _attribute_docstrings(points)
    fields: dict[str, Any] = {}
    for name, hint in get_type_hints(points).items():
        array = _json_type(hint)
        choices = get_args(array) if get_origin(array) in (Union, UnionType) else (array,)
        item = reduce(operator.or_, (get_args(each)[0] for each in choices if get_args(each)))
        absent: dict[str, Any] = {"default_factory": list} if NoneType in choices else {}
        fields[name] = item, Field(description=descriptions.get(name), **absent)
    return create_model(f"{points.__name__}Record", __config__=_CLOSED, **fields)


@cache
def model_of(shape: type) -> type[BaseModel]:
    """A dataclass as it stands in JSON: every field present, and any float perhaps null."""
    generated = (shape.__doc__ or "").startswith(f"{shape.__name__}(")
    summary = None if generated else inspect.getdoc(shape)
    return create_model(shape.__name__, __config__=_CLOSED, __doc__=summary, **_fields(shape))


def _fields(shape: type, nullable: bool = False) -> dict[str, Any]:
    descriptions = _attribute_docstrings(shape)
    fields = {}
    for name, hint in get_type_hints(shape).items():
        if name == "row":  # A source's rows have no numbers.
            fields[name] = list[int | None], Field(description=descriptions.get(name))
        elif name != "notes":
            annotation = (
                _json_type(hint) | None if nullable and not is_point_set(hint) else _json_type(hint)
            )
            fields[name] = annotation, Field(description=descriptions.get(name))
    return fields


def _attribute_docstrings(shape: type) -> dict[str, str]:
    found = {}
    for base in filter(is_dataclass, reversed(shape.__mro__)):
        definition = ast.parse(inspect.getsource(base)).body[0]
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return found


def _json_type(hint: Any) -> Any:
    if hint == Floats:
        return list[float | None]
    if hint == Ints:
        return list[int]
    if hint is float:
        return float | None
    if isinstance(hint, type) and is_dataclass(hint):
        return model_of(hint)
    origin, arguments = get_origin(hint), map(_json_type, get_args(hint))
    if origin in (Union, UnionType):
        return reduce(operator.or_, arguments)
    return GenericAlias(origin, tuple(arguments)) if origin in (list, dict) else hint
