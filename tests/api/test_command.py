"""The `ogive` command and its settings."""

import os
import re
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from ogive import __version__
from ogive.settings import Settings
from tests.service import ROOT


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "app")} | environment
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_version():
    assert python("-m", "ogive", "--version").stdout == f"ogive {__version__}\n"


def test_it_listens_on_loopback_by_default(server):
    addresses = [
        link.laddr.ip
        for child in psutil.Process().children()
        for link in child.net_connections()
        if link.status == "LISTEN" and link.laddr.port == urlsplit(server).port
    ]
    assert addresses == ["127.0.0.1"]


def test_a_bad_argument_is_named():
    assert "--workers: should be" in python("-m", "ogive", "serve", "--workers", "0").stderr


@pytest.mark.parametrize("value", ["", "secret,"])
def test_an_empty_key_stops_the_start_and_no_key_is_shown(value):
    done = python("-m", "ogive", "openapi", OGIVE_API_KEYS=value)
    assert done.returncode == 1
    assert re.fullmatch(r"ogive: OGIVE_API_KEYS: [^\n]+\n", done.stderr)
    assert "secret" not in done.stderr


def test_lists_are_comma_separated(monkeypatch):
    monkeypatch.setenv("OGIVE_CORS_ORIGINS", "https://a.example, https://b.example:8443")
    assert Settings().cors_origins == ["https://a.example", "https://b.example:8443"]


def test_the_deployment_page_lists_every_setting_with_its_default():
    rows = re.findall(
        r"^\| `OGIVE_(\w+)` \| (.+?) \|", (ROOT / "docs/deployment.md").read_text(), re.M
    )
    stated = {name.lower(): default for name, default in rows}
    assert stated.keys() == Settings.model_fields.keys()
    for name, field in Settings.model_fields.items():
        if type(field.default) in (int, float):
            number, _, unit = stated[name].replace(",", "").partition(" ")
            assert float(number) * {"": 1, "KiB": 2**10, "MiB": 2**20}[unit] == field.default, name


def test_the_process_is_tuned_before_numpy_is_imported():
    script = """
import os, sys, ogive.server.run as run
os.environ.pop("OPENBLAS_NUM_THREADS", None)
class Spy:
    def find_spec(name, *_):
        if name == "numpy":
            sys.exit(os.environ.get("OPENBLAS_NUM_THREADS", "untuned"))
sys.meta_path.insert(0, Spy)
run.serve("127.0.0.1", 0, 1, "")
"""
    assert python("-c", script).stderr.strip() == "1"
