"""numba's cache follows the code that a kernel takes from other files, and is never required."""

import os
import subprocess
import sys

KERNEL = """
from pathloom.analyses.core.simd import kernel
from middle import through
from settings import OFFSET

@kernel
def answer(x):
    return through(x) + OFFSET
"""
MIDDLE = """
from pathloom.analyses.core.simd import subroutine
from inner import scaled

@subroutine
def through(x):
    return scaled(x)
"""
INNER = """
from pathloom.analyses.core.simd import inlined

@inlined
def scaled(x):
    return {factor} * x
"""
ASK = "from outer import answer; print(answer(1), sum(answer.stats.cache_hits.values()))"


def write_modules(folder, factor=2, offset=0):
    texts = {"outer": KERNEL, "middle": MIDDLE, "inner": INNER.format(factor=factor)}
    for name, text in (texts | {"settings": f"OFFSET = {offset}"}).items():
        (folder / f"{name}.py").write_text(text)


def answer_and_hits(folder, **variables):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    said = subprocess.check_output([sys.executable, "-B", "-c", ASK], cwd=folder, env=env, text=True)
    return tuple(map(int, said.split()))


def test_a_change_in_an_inlined_file_or_constant_compiles_again(tmp_path):
    write_modules(tmp_path)
    assert answer_and_hits(tmp_path) == (2, 0)
    assert answer_and_hits(tmp_path) == (2, 1)
    write_modules(tmp_path, factor=3)
    assert answer_and_hits(tmp_path) == (3, 0)
    write_modules(tmp_path, factor=3, offset=10)
    assert answer_and_hits(tmp_path) == (13, 0)


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    """Files stand where the folders would be, since permissions do not hold back the superuser."""
    write_modules(tmp_path)
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    assert answer_and_hits(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (2, 0)
