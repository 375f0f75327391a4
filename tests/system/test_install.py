"""Pathloom works when it is installed away from the checkout."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.shared import require

ROOT = Path(__file__).resolve().parents[2]
IMPORT_EVERYTHING = """
import importlib, pkgutil, pathloom
for found in pkgutil.walk_packages(pathloom.__path__, "pathloom."):
    try:
        importlib.import_module(found.name)
    except ModuleNotFoundError as error:  # only a source may need a driver, which is an extra
        assert ".loaders.sources." in found.name and error.name in ("sqlalchemy", "httpx"), found.name
"""
USERS_SCRIPT = """
from typing import assert_type

import pathloom

log = pathloom.simulate_course(students=60)
events = pathloom.read_events(log, actor="student", action="activity", time="time")
net = pathloom.build_network(events, method="relative", gap="30m")
assert_type(net, pathloom.Network)
assert_type(net.states, tuple[str, ...])
net.plot().savefig("network.png")

edges = pathloom.bootstrap_network(net, iterations=200, ci_method="percentile", seed=1)
assert_type(edges, pathloom.Bootstrap)
widest: float = (edges.ci_upper - edges.ci_lower).max()
assert_type(pathloom.communities(net).modularity, float)
assert_type(pathloom.build_mmm(net, unit="actor", seed=1).k, int)

groups = pathloom.build_network(events, by="group")
assert_type(groups["prompted"], pathloom.Network)
assert_type(pathloom.bootstrap_network(groups, seed=1)["control"], pathloom.Bootstrap)
print(pathloom.permutation(groups, seed=1).headline())

try:
    with pathloom.connect() as db:
        course = db.load(events, dataset="course")
        course.network(name="groups", by="group")
        course.centrality(network="groups")
        print(course.bootstrap(iterations=200, seed=1).summary())
        course.report("report")
except pathloom.InputError as error:
    print(error)
"""
MISTAKES = [
    "pathloom.bootstrap_network(net, iteration=200)",
    "pathloom.bootstrap_network(net, ci_method='widest')",
    "pathloom.build_network(events, metod='relative')",
    "pathloom.bootstrap_network(events)",
    "edges.ci_low",
    "course.bootstrap(iteration=200)",
    "course.boostrap()",
]


def call(*arguments, cwd):
    done = subprocess.run([*map(str, arguments)], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` of an environment that has only the wheel, built from the sdist, and its dependencies."""
    require(shutil.which("uv"), "needs uv on PATH")
    folder = tmp_path_factory.mktemp("installed")
    call("uv", "build", "--out-dir", folder, ROOT, cwd=folder)
    [wheel] = folder.glob("*.whl")
    call("uv", "venv", "--python", sys.executable, "environment", cwd=folder)
    call("uv", "pip", "install", "--python", "environment", wheel, cwd=folder)
    return folder / "environment/bin"


def test_the_demo_runs_from_a_wheel(server, installed, tmp_path):
    said = call(installed / "pathloom", "demo", cwd=tmp_path)
    assert "3 communities" in said
    assert "from Quiz to Feedback" in (tmp_path / "pathloom-demo/report.html").read_text()
    call(installed / "python", "-c", IMPORT_EVERYTHING, cwd=tmp_path)


@pytest.mark.server  # it needs none, but shares the slow install with the test above
def test_strict_mypy_passes_a_users_script_and_finds_its_mistakes(installed, tmp_path):
    (tmp_path / "study.py").write_text(USERS_SCRIPT)
    (tmp_path / "mistakes.py").write_text("\n".join([USERS_SCRIPT, *MISTAKES]))
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", installed / "python"]
    done = subprocess.run(
        [*mypy, "study.py", "mistakes.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    errors = re.findall(r"^(.*):(\d+): error:", done.stdout, re.M)
    first = USERS_SCRIPT.count("\n") + 2
    expected = {("mistakes.py", str(first + number)) for number in range(len(MISTAKES))}
    assert set(errors) == expected, done.stdout + done.stderr


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """A lock file of what `uv run` would choose today, which lists each release's wheels."""
    require(shutil.which("uv"), "needs uv on PATH")
    folder = tmp_path_factory.mktemp("chosen")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    export = ["uv", "export", "--python", sys.executable, "--no-emit-project"]
    call(*export, "--format", "pylock.toml", "--output-file", "pylock.toml", cwd=folder)
    return folder / "pylock.toml"


def plan_without_compiler(lock, platform, python):
    """Plans an install from the lock file alone. A mirror that is asked again may list other releases."""
    install = ["uv", "pip", "install", "--dry-run", "--offline", "--python", sys.executable, "-r", lock]
    target = ["--target", "empty", "--python-platform", platform, "--python-version", python]
    only_wheels = ["--only-binary", ":all:", "--no-binary", "odfpy"]  # which is pure Python
    return subprocess.run(
        [*install, *target, *only_wheels], cwd=lock.parent, capture_output=True, text=True, check=False
    )


@pytest.mark.server
@pytest.mark.parametrize(
    "platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_macs_and_windows_need_no_compiler(chosen, platform):
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    oldest, beyond = map(int, re.fullmatch(r">=3\.(\d+),<3\.(\d+)", allowed).groups())
    for minor in (oldest, beyond - 1):
        plan = plan_without_compiler(chosen, platform, f"3.{minor}")
        assert plan.returncode == 0, plan.stderr
        assert "numba==" in plan.stderr


@pytest.mark.server
def test_a_platform_without_wheels_is_noticed(chosen):
    plan = plan_without_compiler(chosen, "i686-pc-windows-msvc", "3.11")
    assert plan.returncode != 0
    assert "no binary distribution" in plan.stderr
