"""A university's term, in many courses, beside DuckDB's count of the same transitions, which is called T.

Name `memory`, `weekly` or `bootstrap` to run only that part. The targets are those for the default size, and
for `bootstrap --events 30000000`, which needs PATHLOOM_HEAP=4g. 100 million events need 8g.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from uuid import uuid4

import psutil
from harness import PATHLOOM, SCRATCH, SHARED, command, own_server

import pathloom

DUCKDB = """
import duckdb
work = lambda: duckdb.sql('''
SELECT course, previous, action, count(*)
FROM (SELECT course, action, lag(action) OVER w AS previous, time - lag(time) OVER w AS pause
      FROM '{path}' WINDOW w AS (PARTITION BY student, course ORDER BY time))
WHERE pause <= INTERVAL 900 SECOND GROUP BY ALL''').fetchall()
transitions = lambda rows: sum(row[-1] for row in rows)
"""
IN_MEMORY = """
import warnings, pathloom
warnings.simplefilter("ignore")
work = lambda: pathloom.build_network({path!r}, by="course")
transitions = lambda networks: int(sum(network.counts.sum() for network in networks.values()))
"""
TIMED = """
import sys, time
found = transitions(work())
times = []
for _ in range(3):
    start = time.perf_counter()
    work()
    times.append(time.perf_counter() - start)
open(sys.argv[1], "w").write(f"{sorted(times)[1]} {found}")
"""
JOIN = """
import sys, duckdb
for name in ("all.parquet", "all.csv"):
    duckdb.sql(f"COPY (FROM '{sys.argv[1]}/week-*.csv') TO '{sys.argv[1]}/{name}'")
"""
JOB = """dataset = "{dataset}"
[load]
files = "exports/*.csv"
[[network]]
[[network]]
name = "courses"
by = "course"
[centrality]
[bootstrap]
seed = 1
[changes]
seed = 1
{report}
"""
INTERVALS = """MATCH (s:State {dataset: $dataset, network: 'default'})-[e]->(t)
RETURN e.ci_lower, e.ci_upper, e.instability ORDER BY s.index, t.index"""


def university(events, courses):
    """The folder of the 14 weekly files, which is made once."""
    folder = SCRATCH / f"university-{events}-{courses}"
    if not (folder / "week-14.csv").exists():
        size = ["--events", events, "--courses", courses]
        command(sys.executable, SHARED / "tools/make_university.py", folder, *size)
    return folder


def joined(folder, suffix):
    """All weeks in one file, which is made once."""
    if not (folder / "all.csv").exists():
        command(sys.executable, "-c", JOIN, folder)
    return folder / f"all.{suffix}"


def timed(script, path):
    """In a process of its own: the median seconds of a count, the peak memory, and the transitions."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "timed"
        _, peak = command(sys.executable, "-c", script.format(path=str(path)) + TIMED, out)
        wall, transitions = out.read_text().split()
    return float(wall), peak, int(transitions)


def heading(title):
    print(f"\n### {title}\n\n| Work | Time | In T | Peak memory | Target |\n| --- | --- | --- | --- | --- |")


def row(work, wall, peak, unit, target=None):
    verdict = "" if target is None else f"{target:g} T" + ("" if wall <= target * unit else ", **missed**")
    print(f"| {work} | {wall:.3g} s | {wall / unit:.3g} | {peak:.2f} GB | {verdict} |", flush=True)


def memory(folder, options):
    heading("Each course's network, in memory")
    for suffix, kind in (("csv", "CSV"), ("parquet", "Parquet")):
        unit, their_peak, theirs = timed(DUCKDB, joined(folder, suffix))
        wall, peak, ours = timed(IN_MEMORY, joined(folder, suffix))
        assert ours == theirs, f"Pathloom counts {ours:,} transitions, and DuckDB {theirs:,}."
        row(f"DuckDB, from {kind}", unit, their_peak, unit)
        row(f"Pathloom, from {kind}", wall, peak, unit, 0.5)


@contextmanager
def new_dataset(options):
    """The name of a dataset on a new server, or with --here on the usual one, which then drops it."""
    name = f"university-{uuid4().hex[:8]}"
    with nullcontext() if options.here else own_server():
        try:
            yield name
        finally:
            if options.here:
                with pathloom.connect() as db:
                    db.dataset(name).drop()


@contextmanager
def job_file(folder, options):
    """Yields a dataset's name, and a function that runs its job once a number of weeks have come."""
    with new_dataset(options) as name, tempfile.TemporaryDirectory() as place:
        job = Path(place) / "job.toml"
        job.write_text(JOB.format(dataset=name, report=options.report.replace("\\n", "\n")))
        (exports := Path(place) / "exports").mkdir()

        def run(weeks):
            for file in sorted(folder.glob("week-*.csv"))[:weeks]:
                if not (exports / file.name).exists():
                    shutil.copy(file, exports)
            return command(PATHLOOM, "run", job)

        yield name, run


def weekly(folder, options):
    unit, peak, transitions = timed(DUCKDB, joined(folder, "csv"))
    heading("The weekly job")
    row("DuckDB's count", unit, peak, unit)
    with job_file(folder, options) as (name, run):
        row("The first run, on 13 weeks", *run(13), unit, 25)
        last, peak = run(14)
        row("The run after week 14 arrives", last, peak, unit, 10)
        row("A run with nothing new", *run(14), unit, 1)
        runs = [command(PATHLOOM, "centrality", name, "--network", "courses") for _ in range(3)]
        row("`centrality` on each course", *sorted(runs)[1], unit, 1)
        with pathloom.connect() as db:
            stored = """MATCH (n:Network {dataset: $dataset, split: 'courses'})-[:HAS_STATE]->()-[e]->()
            RETURN sum(e.count)"""
            [[ours]] = db.rows(stored, {"dataset": name})[1]
        assert ours == transitions, f"The graph has {ours:,} transitions, and DuckDB counts {transitions:,}."
    with job_file(folder, options) as (_, run):
        run(2)
        third, peak = run(3)
        row("The run after week 3 arrives", third, peak, unit)
    print(f"\nWeek 14 takes {last / third:.2f} times as long as week 3 (target 1.5).")


@contextmanager
def outside_cluster():
    """A scheduler and two workers on loopback that admit only their own certificate.

    Yields the environment of a command that uses them, and the processes by name.
    """
    from distributed import Client, Security

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tls://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        certificate = f"{folder}/certificate.pem"
        key = f"{folder}/key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=benchmark"
        command(*request.split(), "-keyout", key, "-out", certificate)
        security = Security(True, tls_ca_file=certificate, tls_client_cert=certificate, tls_client_key=key)
        comm = "DASK_DISTRIBUTED__COMM__"
        environment = {f"{comm}TLS__CA_FILE": certificate, f"{comm}REQUIRE_ENCRYPTION": "True"}
        for role in ("SCHEDULER", "WORKER", "CLIENT"):
            environment |= {f"{comm}TLS__{role}__CERT": certificate, f"{comm}TLS__{role}__KEY": key}
        quiet = {f"DASK_DISTRIBUTED__{role}__HTTP__ROUTES": "[]" for role in ("SCHEDULER", "WORKER")}
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        worker = ["worker", address, "--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        members = {"scheduler": ["scheduler", "--protocol", "tls", "--port", str(port)]}
        members |= {"worker 1": worker, "worker 2": worker}
        processes = {}
        for name, arguments in members.items():
            process = subprocess.Popen(
                [Path(PATHLOOM).with_name("dask"), *arguments, *local],
                env=os.environ | environment | quiet,
                cwd=folder,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            processes[name] = process
        with Client(address, security=security, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield environment | {"DASK_SCHEDULER_ADDRESS": address}, processes


def peak_of(process):
    """In GB. Linux knows the peak of a running process, and elsewhere its present size stands in."""
    if not (status := Path(f"/proc/{process.pid}/status")).exists():
        return psutil.Process(process.pid).memory_info().rss / 1e9
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def bootstrap(folder, options):
    print(f"\n### A bootstrap of {options.events:,} stored events\n")
    print("| Process | Time | Peak memory | Target |\n| --- | --- | --- | --- |")

    def show(process, wall, peak):
        time = "" if wall is None else f"{wall:.3g} s"
        print(
            f"| {process} | {time} | {peak:.2f} GB | 2 GB{'' if peak < 2 else ', **missed**'} |", flush=True
        )

    with new_dataset(options) as name, pathloom.connect() as db:
        loads = [command(PATHLOOM, "load", file, "--dataset", name) for file in sorted(folder.glob("week-*"))]
        show("`load`, a week at a time", sum(wall for wall, _ in loads), max(peak for _, peak in loads))
        job = (PATHLOOM, "bootstrap", name, "--seed", 1)
        show("`bootstrap`, which first counts and builds the network", *command(*job))
        show("`bootstrap` again, from the kept counts", *command(*job))
        expected = db.rows(INTERVALS, {"dataset": name})[1]
        # So that the outside workers count every session, and no earlier interval can pass as theirs.
        for clearing in (
            "MATCH (:Dataset {name: $dataset})-[:HAS_COUNTS]->(counts) DETACH DELETE counts",
            "MATCH (:State {dataset: $dataset})-[e]->() REMOVE e.ci_lower, e.ci_upper, e.instability",
        ):
            db.database.driver.execute_query(clearing, dataset=name)
        with outside_cluster() as (environment, processes):
            show("`bootstrap` on an outside scheduler, counting again", *command(*job, **environment))
            for member, process in processes.items():
                show(f"Its {member}", None, peak_of(process))
        same = expected == db.rows(INTERVALS, {"dataset": name})[1]
    print(f"\nThe outside scheduler gives {'the same' if same else '**other**'} numbers.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, weekly, bootstrap)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--courses", type=int, default=200)
    parser.add_argument(
        "--report",
        default='[report]\\nby = "course"',
        help="The job file's last table, with \\n for a line end.",
    )
    parser.add_argument("--here", action="store_true", help="Use the usual database, and not a new server.")
    chosen = parser.parse_args()
    if unknown := set(chosen.parts) - parts.keys():
        parser.error(f"There is no part {unknown.pop()!r}. Choose from {', '.join(parts)}.")
    for part in chosen.parts or parts:
        parts[part](university(chosen.events, chosen.courses), chosen)
