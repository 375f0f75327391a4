"""What the benchmarks share: inputs, clocks, the R peers, and the table of ratios.

Run one as `uv run --group bench python benchmarks/NAME.py`, on a quiet machine.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pandas as pd

import pathloom
from pathloom.service.database.server import Server

SHARED = Path(__file__).resolve().parents[2] / "shared"
SCRATCH = Path(tempfile.gettempdir()) / "pathloom-benchmarks"
PATHLOOM = str(Path(sys.executable).with_name("pathloom"))

warnings.simplefilter("ignore", pathloom.PathloomWarning)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def synthetic_log(events, states=12, seed=1):
    """A CSV file with the columns student, course, time and action, made once."""
    path = SCRATCH / f"log-{events}-{states}-{seed}.csv"
    if not path.with_suffix(".truth.csv").exists():
        SCRATCH.mkdir(exist_ok=True)
        options = ["--events", events, "--states", states, "--seed", seed]
        subprocess.run([sys.executable, SHARED / "tools/make_log.py", path, *map(str, options)], check=True)
    return path


def seconds(work, repeat=5, warm=True):
    """The median wall time of `work()`, after one call that is not timed if `warm`."""
    if warm:
        work()
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the work.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
try:
    code = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, timeout=float(sys.argv[1])).returncode
except subprocess.TimeoutExpired:
    print("inf 0")
else:
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
    sys.exit(code)
"""


def command(*arguments, limit=3600, **environment):
    """Run a command: its wall time in seconds, which is infinite past `limit`, and its peak memory in GB."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, (limit, *arguments))],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{arguments} failed: {done.stderr}")
    wall, peak = map(float, done.stdout.split())
    return wall, _gigabytes(peak)


@contextmanager
def own_server():
    """A new managed server in a home of its own, for every command and connection made inside."""
    with tempfile.TemporaryDirectory() as home:
        own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        with patch.dict(os.environ, own | {"PATHLOOM_HOME": home}, clear=True):
            server = Server(Path(home))
            try:
                server.start()
                yield server
            finally:
                server.stop()


def peak_memory():
    """Of this process so far, in GB."""
    return _gigabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def _gigabytes(peak):
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


@cache
def has_r(package):
    if not shutil.which("Rscript"):
        return False
    return (
        subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True, check=False).returncode
        == 0
    )


_TIMED_IN_R = """
timed <- function(name, work, limit) {
  if (is.finite(limit)) mem.maxVSize(16000)
  stopped <- function(error) if (grepl("time limit|memory", conditionMessage(error))) FALSE else stop(error)
  took <- system.time({
    setTimeLimit(elapsed = limit)
    ended <- tryCatch({work; TRUE}, error = stopped)
    setTimeLimit()
  })
  cat("\\nTIMED", name, took[["elapsed"]], ended, "\\n")
}
"""


class Unfinished(float):
    """The seconds after which a peer was stopped, or had no more memory."""


def r_seconds(package, setup, limit=None, **timed):
    """The wall time of each R expression in `timed`, run in turn after `setup`; {} without the package.

    With a `limit`, an expression that takes more seconds than that, or more than 16 GB, is `Unfinished`.
    """
    if not has_r(package):
        return {}
    lines = [f"timed({json.dumps(name)}, {{{code}}}, {limit or 'Inf'})" for name, code in timed.items()]
    script = "\n".join([f"suppressMessages(library({package}))", _TIMED_IN_R, setup, *lines])
    done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{package} failed: {done.stderr}")
    found = [line.split() for line in done.stdout.splitlines() if line.startswith("TIMED")]
    return {name: (float if ended == "TRUE" else Unfinished)(value) for _, name, value, ended in found}


def wide_in_r(groups):
    """R code that reads the groups' sequences as `wide`, with a row for each, and their names as `group`."""
    SCRATCH.mkdir(exist_ok=True)
    path = SCRATCH / "wide.csv"
    tables = {name: pd.DataFrame(network.sequences.to_lists()) for name, network in groups.items()}
    pd.concat(tables, names=["group"]).reset_index(level=0).to_csv(path, index=False)
    return f'wide <- read.csv("{path}", na.strings = ""); group <- wide$group; wide$group <- NULL'


def heading(title):
    print(
        f"\n### {title}\n\n| Work | Pathloom | Fastest peer | Ratio | Target |\n| --- | --- | --- | --- | "
        "--- |"
    )


def row(work, ours, peers, target, baseline=None):
    """Print one line. `peers` maps each peer to its seconds in this run, or to None if it is not installed.

    `baseline` is the (peer, seconds) stated for other hardware, which stands in where no peer ran.
    """
    ran = {name: value for name, value in peers.items() if value is not None}
    if ran:
        name, theirs = min(ran.items(), key=lambda peer: peer[1])
    elif baseline:
        name, theirs = f"{baseline[0]}, stated", baseline[1]
    else:
        print(f"| {work} | {ours:.3g} s | | | |", flush=True)
        return
    if isinstance(theirs, Unfinished):
        name += ", unfinished"
    verdict = "" if target is None else f"{target}×" + ("" if theirs / ours >= target else ", **missed**")
    print(
        f"| {work} | {ours:.3g} s | {theirs:.3g} s ({name}) | {theirs / ours:,.1f}× | {verdict} |", flush=True
    )
