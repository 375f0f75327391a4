"""A job that needs no heavy library does not wait for one."""

import subprocess
import sys

from pathloom.service.catalog import job_named

HEAVY = {"numba", "scipy.special", "scipy.sparse", "distributed", "graphdatascience", "matplotlib"}
NEEDS = [
    (set(), ["load", "network", "cliques", "passage-times", "expand"]),
    ({"scipy.special"}, ["entropy", "mogen"]),
    ({"scipy.special", "scipy.sparse"}, ["entropy-bayes", "entropy-compare"]),
]


def test_a_job_imports_only_the_heavy_libraries_that_it_uses():
    script = ["import sys, pathloom.service.cli.jobs, pathloom.service.client"]
    for _, names in NEEDS:
        script += [f"import pathloom.service.jobs.{job_named(n).function.split(':')[0]}" for n in names]
        script.append(f"print(*{HEAVY} & set(sys.modules))")
    printed = subprocess.check_output([sys.executable, "-c", "\n".join(script)], text=True)
    assert [set(line.split()) for line in printed.splitlines()] == [needed for needed, _ in NEEDS]
