"""Pathloom works when it is installed away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

from support.shared import require

ROOT = Path(__file__).resolve().parents[2]
IMPORT_EVERYTHING = """
import importlib, pkgutil, pathloom
for found in pkgutil.walk_packages(pathloom.__path__, "pathloom."):
    importlib.import_module(found.name)
"""


def call(*arguments, cwd):
    done = subprocess.run([*map(str, arguments)], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_runs_from_a_wheel(server, tmp_path):
    """The wheel is built from the source distribution, and installed with only its declared dependencies."""
    require(shutil.which("uv"), "needs uv on PATH")
    call("uv", "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    call("uv", "venv", "--python", sys.executable, "own", cwd=tmp_path)
    call("uv", "pip", "install", "--python", "own", wheel, cwd=tmp_path)
    said = call(tmp_path / "own/bin/pathloom", "demo", cwd=tmp_path)
    assert "3 communities" in said
    assert "from Quiz to Feedback" in (tmp_path / "pathloom-demo/report.html").read_text()
    call(tmp_path / "own/bin/python", "-c", IMPORT_EVERYTHING, cwd=tmp_path)
