"""Imports go one way."""

import ast
import sys

import pytest

from tests.service import ROOT

PACKAGE = ROOT / "app" / "ogive"
SHARED = {"problems", "settings", "options", "children", "budget"}
BELOW = {
    "core": [],
    "problems": ["core"],
    "settings": ["problems"],
    "options": ["problems"],
    "budget": [],
    "children": ["problems"],
    "data": [*SHARED],
    "readers": ["data"],
    "query": ["data"],
    "report": ["query"],
    "datasets": ["readers", "report"],
    "formats": ["report"],
    "charts": ["formats"],
    "statistics": ["report"],
    "playground": [],
    "api": ["datasets", "statistics", "charts", "playground"],
    "server": ["api"],
    "__init__": [],
    "__main__": ["server"],
}
"""A layer may import these, and whatever they may."""
EXCEPTIONS = {
    "statistics/registry.py": {"charts"},  # It names each statistic's chart.
    "statistics/new_rows.py": {"readers"},  # Rows to predict are read as data is.
}


def allowed(layer):
    return {layer}.union(*map(allowed, BELOW[layer]))


def modules(layer):
    return [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def packages(layer):
    return {name.partition(".")[0] for path in modules(layer) for name in imports(path)}


def test_every_module_is_in_a_layer():
    assert {path for layer in BELOW for path in modules(layer)} == set(PACKAGE.rglob("*.py"))


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    for path in modules(layer):
        name = path.relative_to(PACKAGE).as_posix()
        used = {each.split(".")[1] for each in imports(path) if each.startswith("ogive.")}
        assert used <= allowed(layer) | EXCEPTIONS.get(name, set()) | {"__version__"}, name


def test_the_core_imports_only_numpy_scipy_and_the_standard_library():
    assert packages("core") - sys.stdlib_module_names == {"numpy", "scipy", "ogive"}


def test_only_the_web_layers_import_the_web_framework():
    web = {layer for layer in BELOW if packages(layer) & {"fastapi", "starlette", "uvicorn"}}
    assert web == {"api", "playground", "server"}
