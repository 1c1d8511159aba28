"""Types made by openapi-typescript, and the docs' Observable Plot chart, against a real server."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.clients.recipes import HOMES, recipe, run
from tests.service import app, series

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(
    not (HERE / "node_modules").exists(), reason="Run `npm install --prefix tests/clients`"
)


@pytest.fixture
def project(tmp_path):
    for path in (HERE / "package.json", HERE / "calls.ts", HOMES):
        shutil.copy(path, tmp_path)
    (tmp_path / "node_modules").symlink_to(HERE / "node_modules")
    return tmp_path


def evaluated(code, project):
    """What a module prints. It has the sample as `file`."""
    head = 'import fs from "node:fs"; const file = await fs.openAsBlob("homes.csv");'
    (project / "main.js").write_text(head + code)
    return json.loads(run("node --no-warnings main.js", project))


def test_generated_types_cover_every_route_and_check_calls_that_then_run(project, server):
    said = run(recipe("npx openapi-typescript", server), project)
    assert len(said.splitlines()) == 2, said  # Its version and the file's name, but no warning.
    typed = re.findall(r'operations\["(\w+)"\]', (project / "ogive.d.ts").read_text())
    paths = app.openapi()["paths"].values()
    assert set(typed) == {each["operationId"] for methods in paths for each in methods.values()}

    (project / "recipe.ts").write_text(recipe("function medianPrice", server))
    (project / "records.ts").write_text(recipe("type Records", server))
    run("npx tsc --strict --module nodenext --target es2022 calls.ts", project)
    code = 'import { answers } from "./calls.js"; console.log(JSON.stringify(await answers(file)));'
    model = series("regression", HOMES.read_bytes(), x=["area", "neighbourhood"], y="price")
    assert evaluated(code, project) == {
        "counts": [1, 1, 1],
        "first": 0.5,
        "slope": model["coefficients"][1]["estimate"],
        "median": series("describe", HOMES.read_bytes(), x="price")["median"],
        "problem": "urn:ogive:problem:invalid-option",
    }


def test_the_observable_plot_recipe_draws_a_curve_for_each_group(project, server):
    (project / "chart.js").write_text(recipe("@observablehq/plot", server))
    code = """
        import { parseHTML } from "linkedom";
        import { densityChart } from "./chart.js";
        globalThis.window = parseHTML("<html><body></body></html>");
        globalThis.document = window.document;
        const curves = (await densityChart(file)).querySelectorAll("[aria-label=line] path");
        const corners = [...curves].map((each) => each.getAttribute("d").split("L").length);
        console.log(JSON.stringify(corners));
    """
    assert evaluated(code, project) == [512] * 4
