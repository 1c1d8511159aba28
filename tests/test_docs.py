"""The docs' requests run as written, and an answer marked `output` is the one that they give."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.service import ROOT
from tests.statistics.test_conformance import flattened

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```json output\n(.*?)^```$)?", re.M | re.S)
STRICT = 'set -eo pipefail; curl() { command curl --fail-with-body "$@"; }\n'
BETWEEN_BLOCKS = "\0"


def examples(page, language):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        (code, output) for kind, code, output in blocks if kind == language and ":8000/v1" in code
    ]


def run(command, script, server, folder):
    shutil.copytree(ROOT / "docs" / "samples", folder / "docs" / "samples")
    script = script.replace("localhost:8000", server.removeprefix("http://"))
    environment = os.environ | {"NO_PROXY": "127.0.0.1"}
    done = subprocess.run([*command, script], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, (done.stdout[-600:], done.stderr[-600:])
    return done.stdout.decode(errors="replace").split(BETWEEN_BLOCKS)


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, kind) for page in PAGES for kind in ("sh", "python") if examples(page, kind)],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_run_and_give_the_answers_shown(page, language, server, tmp_path):
    codes, shown = zip(*examples(page, language), strict=True)
    if language == "python":
        outputs = run([sys.executable, "-c"], 'print("\\0")\n'.join(codes), server, tmp_path)
    elif all(map(shutil.which, ["bash", "curl", "jq"])):
        outputs = run(["bash", "-c"], STRICT + "printf '\\0'\n".join(codes), server, tmp_path)
    else:
        pytest.skip("bash, curl and jq are not all installed")
    for output, expected in zip(outputs, shown, strict=True):
        if expected:
            got, wanted = flattened(json.loads(output)), flattened(json.loads(expected))
            assert got.keys() == wanted.keys(), output
            for path, value in wanted.items():
                rounded = pytest.approx(value, rel=1e-3) if isinstance(value, float) else value
                assert got[path] == rounded, output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
