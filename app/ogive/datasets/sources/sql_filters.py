"""A query's filters as SQL conditions, with the meaning that they have on an upload."""

import operator
from collections.abc import Sequence

from sqlglot import exp

from ogive.datasets.sources.remote import Remote
from ogive.datasets.sources.sql import Field, Sql, call, double, integer, pruning_bound, text
from ogive.problems import RequestError, quoted
from ogive.query.filters import passing_rows
from ogive.query.model import Filter, Inequality, Match
from ogive.query.ordering import OrderedRows
from ogive.readers.cells.missing import MISSING_WORDS

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_LISTED = 10_000


def conditions(remote: Remote, filters: Sequence[Filter]) -> list[Sql]:
    ranges = range_conditions(remote, filters)
    matches = [
        _on_labels(remote, each, ranges)
        if _is_text(remote, each)
        else _number_match(remote, remote.field(each.column), each)
        for each in filters
        if isinstance(each, Match) or _is_text(remote, each)
    ]
    return [*ranges, *matches]


def range_conditions(remote: Remote, filters: Sequence[Filter]) -> list[Sql]:
    """The comparisons of numbers and dates, which often let an engine skip most of a table."""
    found: list[Sql | None] = []
    for each in filters:
        if isinstance(each, Inequality) and not _is_text(remote, each):
            field, bound = remote.field(each.column), float(each.bound)
            found += [
                pruning_bound(field, bound, is_lower=each.operator[0] == ">"),
                _COMPARE[each.operator](remote.dialect.number(field), double(bound)),
                exp.not_(remote.dialect.is_missing(field)),  # To some engines NaN is the greatest.
            ]
    return [each for each in found if each is not None]


def _is_text(remote: Remote, each: Filter) -> bool:
    return remote.field(each.column).family == "text"


def _number_match(remote: Remote, field: Field, match: Filter) -> Sql:
    assert isinstance(match, Match)
    value, listed = remote.dialect.number(field), [double(each) for each in match.numbers]
    if field.family in ("integer", "long_integer"):  # An id may have more digits than a double.
        integers = [int(each) for each in match.numbers if each % 1 == 0]
        integers += [int(each) for each in match.texts if each.isdecimal() and len(each) < 80]
        if field.family == "integer":
            value, listed = field.sql, [integer(each) for each in integers if abs(each) < 2**63]
        else:
            value, listed = remote.dialect.fetched(field), [text(str(each)) for each in integers]
    if len(listed) > _MOST_LISTED:
        raise _too_many(field)
    is_missing = remote.dialect.is_missing(field)
    return _is_among(value, listed, is_missing, match.missing, match.negated)


def _on_labels(remote: Remote, each: Filter, ranges: Sequence[Sql]) -> Sql:
    """The filter is tried on the column's distinct values in memory, and SQL lists the outcome.

    So padding, accents, missing values and order need no second definition for each engine.
    """
    field, values = remote.field(each.column), remote.distinct(each.column, ranges)
    if values is None:
        return _on_many_labels(remote, field, each)
    table = remote.local_table({field.name: values})
    passes = passing_rows(OrderedRows(table, len(values)), (each,))
    assert passes is not None
    lists_the_rest = 2 * int(passes.sum()) > len(values)
    listed = values.filter(passes != lists_the_rest)
    value = remote.dialect.fetched(field)
    texts = [text(label) for label in listed.drop_nulls()]
    return _is_among(value, texts, value.is_(exp.null()), listed.has_nulls(), lists_the_rest)


def _on_many_labels(remote: Remote, field: Field, each: Filter) -> Sql:
    """For too many values to fetch, such as ids: the engine trims spaces and compares."""
    value = remote.dialect.fill(
        remote.dialect.composed, call("TRIM", remote.dialect.fetched(field))
    )
    words = map(text, ["", *MISSING_WORDS])
    is_missing = exp.or_(value.is_(exp.null()), value.isin(*words))
    if isinstance(each, Inequality):
        bound = text(str(each.bound).partition("\0")[0])
        return exp.and_(exp.not_(is_missing), _COMPARE[each.operator](value, bound))
    if len(each.texts) > _MOST_LISTED:
        raise _too_many(field)
    texts = [text(label) for label in each.texts if "\0" not in label]
    return _is_among(value, texts, is_missing, each.missing, each.negated)


def _is_among(value: Sql, listed: list[Sql], is_missing: Sql, missing: bool, negated: bool) -> Sql:
    """Never null, so that its negation keeps the missing values."""
    is_listed = exp.In(this=exp.paren(value), expressions=listed) if listed else exp.false()
    found = exp.or_(is_missing, is_listed) if missing else exp.and_(exp.not_(is_missing), is_listed)
    return exp.not_(found) if negated else found


def _too_many(field: Field) -> RequestError:
    return RequestError(
        "limit-exceeded",
        f"On a source, 'where' may list {_MOST_LISTED:,} values of column {quoted(field.name)}.",
    )
