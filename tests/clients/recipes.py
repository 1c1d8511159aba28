"""The code blocks of docs/clients.md, pointed at a test's server."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.service import ROOT

HOMES = ROOT / "docs/samples/homes.csv"
_BLOCKS = re.findall(
    r"^```\w+\n(.*?)^```$", (ROOT / "docs/clients.md").read_text(encoding="utf-8"), re.M | re.S
)


def recipe(words, server):
    """The one block that holds these words."""
    (code,) = [block for block in _BLOCKS if words in block]
    return code.replace("localhost:8000", server.removeprefix("http://"))


def run(script, folder):
    """All that a shell script prints, warnings too. It finds this Python's programs first."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
