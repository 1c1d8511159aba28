import ast
import sys
from pathlib import Path

import ogive.core


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def test_the_core_imports_only_numpy_scipy_and_the_standard_library():
    allowed = {"numpy", "scipy", *sys.stdlib_module_names}
    found = {
        name for path in Path(ogive.core.__file__).parent.rglob("*.py") for name in imports(path)
    }
    assert "numpy" in found
    outside = {name for name in found if not name.startswith("ogive.core")}
    assert {name.partition(".")[0] for name in outside} <= allowed
