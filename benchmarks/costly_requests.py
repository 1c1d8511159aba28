"""The requests that `benchmarks.costly` tries, made from the OpenAPI document's examples."""

import gzip
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import orjson

STORED = "a stored million rows"
GZIPPED = "24 million gzipped values"
LONG = "k" * 4000
_PLAIN_OPTIONS = {
    "data",
    "dataset",
    "format",
    "chart",
    "sheet",
    "delimiter",
    "encoding",
    "timezone",
}
_FILE_OPTIONS = {"na", "keep_na", "decimal", "date_order", "header", "skip_rows", "skip_footer"}


class Case(NamedTuple):
    name: str
    shape: str
    options: dict
    stored_body: Callable[[], bytes]

    def body(self, dataset=None):
        if self.shape != GZIPPED:
            return orjson.dumps(self.options | ({"dataset": dataset} if dataset else {}))
        options = dict(self.options)
        data = options.pop("data")
        repeats = 24_000_000 // sum(map(len, data.values()))
        # The members of a gzip file are joined as it is read.
        parts = [gzip.compress(orjson.dumps(options)[:-1] + b',"data":')]
        for i, (name, values) in enumerate(data.items()):
            cells = orjson.dumps(values)[1:-1]
            parts += [
                gzip.compress(b"%b%b:[%b" % (b"]," if i else b"{", orjson.dumps(name), cells))
            ]
            parts += [gzip.compress(b"," + cells)] * (repeats - 1)
        return b"".join([*parts, gzip.compress(b"]}}")])

    def __str__(self):
        shown = {k: _brief(v) for k, v in self.options.items() if k != "data"}
        return f"{self.name} on {self.shape}, {' '.join(f'{k}={v}' for k, v in shown.items())}"


def _brief(value):
    text = str(value)
    return text if len(text) < 70 else f"{text[:30]}...({len(value):,})"


def make_case(spec, name, seed):
    rng = np.random.default_rng(seed)
    content = spec["paths"][f"/v1/{name}"]["post"]["requestBody"]["content"]["application/json"]
    schemas = spec["components"]["schemas"]
    known = schemas[content["schema"]["$ref"].rpartition("/")[2]]["properties"]
    options, shape, columns = dict(content["example"]), "no data", []
    example = _as_columns(options.pop("data", []))
    example.pop(options.pop("counts", None), None)
    if "data" in known:
        shape = _pick(rng, [*_SHAPES, *_SHAPES, STORED, STORED, STORED, GZIPPED])
        data, changes = _SHAPES.get(shape, _many_rows)(example, rng, options)
        options |= changes | ({} if shape == STORED else {"data": data})
        if shape == GZIPPED:
            options["data"] = {name: data[name] for name in example}
        elif shape == STORED and rng.random() < 0.3:
            options["by"] = "few"
        columns = list(options.get("data", data))
    # A statistic's own options come first, and are chosen most often.
    names = [each for each in known if each not in _PLAIN_OPTIONS | _FILE_OPTIONS]
    own = names[: names.index("by")] if "by" in names else names
    for _ in range(rng.integers(4)):
        option = _pick(rng, [*own, *own, "max_points", "where"])
        if option in known:
            options[option] = _extreme(option, known[option], schemas, columns, rng)
    options["format"] = _pick(rng, ["json", *known["format"]["enum"]])
    if options["format"] == "csv":
        options["table"] = _pick(rng, ["points", "points", "series"])
    else:
        options.pop("table", None)

    def stored_body():
        rows = _many_rows(example, np.random.default_rng(0), {}, 1_000_000)[0]
        return orjson.dumps({"data": rows})

    return Case(name, shape, options, stored_body)


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _as_columns(data):
    if isinstance(data, dict):
        return data
    if data and isinstance(data[0], dict):
        return {name: [row.get(name) for row in data] for name in data[0]}
    return {"x": data}


def _resampled(example, rng, rows):
    """Labels and codes keep their values, and other numbers are spread about theirs."""
    data = {}
    for name, values in example.items():
        present = [each for each in values if each is not None]
        drawn = np.array(present)[rng.integers(len(present), size=rows)]
        if drawn.dtype.kind in "if" and len(set(present)) > 2:
            drawn = (drawn * rng.lognormal(0, 0.5, rows)).round(4)
        data[name] = drawn.tolist()
    return data


def _labels(rng, rows, levels, prefix="level "):
    return [f"{prefix}{each}" for each in (rng.permutation(rows) % levels).tolist()]


def _many_rows(example, rng, options, rows=20_000):
    data = _resampled(example, rng, rows)
    return data | {"few": _labels(rng, rows, 400), "many": _labels(rng, rows, 200_000)}, {}


def _many_groups(example, rng, options):
    groups = _pick(rng, [20, 100, 2000, 10_000])
    rows = max(groups * 5, 2000)
    return _resampled(example, rng, rows) | {"key": _labels(rng, rows, groups, "")}, {"by": "key"}


def _many_columns(example, rng, options):
    columns = _pick(rng, [20, 400, 1400, 4900])
    rows = _pick(rng, [3, 40_000 // columns])
    more = {f"c{i}": rng.normal(size=rows).round(3).tolist() for i in range(columns)}
    return _resampled(example, rng, rows) | more, {"x": _pick(rng, [None, list(more)])}


def _many_levels(example, rng, options):
    rows, levels = 10_000, _pick(rng, [100, 490, 1400, 5000])
    data = _resampled(example, rng, rows)
    text = [name for name, values in data.items() if isinstance(values[0], str)]
    for name in text:  # The example's own levels stay, as its options may name them.
        data[name][100:] = _labels(rng, rows - 100, levels)
    return data | {"levels": _labels(rng, rows, levels)}, {} if text else {
        _pick(rng, ["x", "by"]): "levels"
    }


def _long_text(example, rng, options):
    data = {
        name: [*values[:20], *(LONG + each for each in values[20:])]
        if isinstance(values[0], str)
        else values
        for name, values in _resampled(example, rng, 40).items()
    }
    more = {f"{LONG}{i}": rng.normal(size=40).round(3).tolist() for i in range(19)}
    return data | more | {"key": _labels(rng, 40, 2, LONG)}, {"by": "key"}


def _vast_counts(example, rng, options):
    data = _resampled(example, rng, 200)
    return data | {"mass": [_pick(rng, [10**6, 10**12])] * 200}, {
        _pick(rng, ["counts", "weights"]): "mass"
    }


def _vast_range(example, rng, options):
    data = _resampled(example, rng, 500)
    for values in data.values():
        if isinstance(values[0], float):
            values[:2] = _pick(rng, [(1e-300, 1e300), (0, 1e15), (1e-9, 1e9)])
    return data, {}


_SHAPES = {
    each.__name__[1:].replace("_", " "): each
    for each in (
        _many_rows,
        _many_groups,
        _many_columns,
        _many_levels,
        _long_text,
        _vast_counts,
        _vast_range,
    )
}


def _extreme(option, schema, schemas, columns, rng):
    """A value of the option's type that is likely to cost much."""
    while "$ref" in schema or "anyOf" in schema:
        schema = (
            _pick(rng, schema["anyOf"])
            if "anyOf" in schema
            else schemas[schema["$ref"].rpartition("/")[2]]
        )
    kind = schema.get("type")
    if option == "where":
        return {_pick(rng, columns): {"not": list(range(-100_000, 0))}}
    if option == "statistics":
        names = [
            name.removesuffix("Request").lower() for name in schemas if name.endswith("Request")
        ]
        entry = {"statistic": _pick(rng, names)}
        return {
            f"entry {i}": entry | {"where": f"{columns[0]}>{-i}"}
            for i in range(_pick(rng, [50, 2000]))
        }
    if "enum" in schema or "const" in schema:
        return _pick(rng, schema.get("enum") or [schema["const"]])
    if kind == "integer":
        return int(min(_pick(rng, [1400, 100_000, 100_000]), schema.get("maximum", np.inf)))
    if kind == "number":
        is_share = schema.get("maximum", schema.get("exclusiveMaximum")) == 1
        return _pick(rng, [1e-6, 1 - 1e-9] if is_share else [1e-9, 1e-3, 1e9])
    if kind == "array":
        length = min(_pick(rng, [1, 30, 1000, 100_000]), schema.get("maxItems", 100_000))
        length = max(length, schema.get("minItems", 1))
        if _is_numeric(schema.get("items", {})):
            return (np.arange(1, length + 1) / (length + 1)).round(7).tolist()
        items = [
            _extreme("", schema.get("items", {}), schemas, columns, rng)
            for _ in range(min(length, 30))
        ]
        return (items * length)[: min(length, 5000)]
    return _pick(rng, columns) if kind == "string" and columns else kind == "boolean" or None


def _is_numeric(schema):
    return any(each.get("type") == "number" for each in schema.get("anyOf", [schema]))
