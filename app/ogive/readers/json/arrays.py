"""An array inside records, as a row for each of its elements."""

from itertools import chain, repeat, zip_longest
from typing import Any

from ogive.data.names import fold
from ogive.data.table import Wanted
from ogive.problems import RequestError, quoted
from ogive.readers.json.records import Items, flatten
from ogive.settings import enforce


def expand_arrays(columns: Items, wanted: Wanted) -> tuple[Items, str]:
    """The columns, and the last array that was expanded. Only arrays that are named are.

    Elements that are objects give the columns `key.inner`, and arrays `key.1`, `key.2` and so on.
    """
    asked = [f"{fold(name)}." for name in (*wanted.numbers, *wanted.labels)]
    expanded = ""
    while arrays := {
        key: [item if type(item) is list else [] if item is None else [item] for item in items]
        for key, items in columns
        if any(name.startswith(f"{fold(key)}.") for name in asked) and list in map(type, items)
    }:
        (expanded, first), *others = arrays.items()
        lengths = [*map(len, first)]
        for key, items in others:
            if [*map(len, items)] != lengths:
                raise RequestError(
                    "invalid-value",
                    f"The arrays of {quoted(expanded)} and {quoted(key)} differ in length, so "
                    "their elements cannot be paired. Name one of them at a time.",
                )
        enforce("max_values", sum(lengths) * len(columns), "values")
        columns = [
            column
            for key, items in columns
            for column in (
                _elements(key, [*chain.from_iterable(arrays[key])])
                if key in arrays
                else [(key, [*chain.from_iterable(map(repeat, items, lengths))])]
            )
        ]
    return columns, expanded


def _elements(key: str, elements: list[Any]) -> Items:
    if not elements or any(type(each) is not list for each in elements):
        return list(flatten([(key, elements)], depth=3))
    width = max(map(len, elements))
    enforce("max_columns", width, "columns")
    enforce("max_values", width * len(elements), "values")
    return [(f"{key}.{i}", list(items)) for i, items in enumerate(zip_longest(*elements), 1)]
