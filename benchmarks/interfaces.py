"""Every analysis with its defaults, through Python, the command line, a job file and HTTP, on untuned inputs.

Python and the peers are timed as new processes that read the file. The others pull from a running database
and write back. First is Python again with nothing compiled. Growth is the HTTP time over that for a tenth of
the input. Name `small`, `large`, jobs or `upkeep` to run only those, and `alone` to leave the peers out.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import httpx
from harness import PATHLOOM, SCRATCH, command, has_r, own_server, seconds
from untuned import segments, untuned
from workloads import ANALYSES, LOADS, ONLY_SMALL, OPENINGS, R_PACKAGES

import pathloom
from pathloom.service.database.instance import free_port
from pathloom.service.features.catalog import jobs

PEER_LIMITS = {"small": 30, "large": 45}
_builds = {}
"""A peer's seconds to build a network from a file, which all its other work on that file includes."""


def in_python(kind, path, call, **environment):
    lines = ["import pathloom as p", f"file = {str(path)!r}", OPENINGS["Python"][kind], call and f"p.{call}"]
    return command(sys.executable, "-c", "\n".join(lines), **environment)


def fastest_peer(job, kind, size, tnapy, r):
    package, scripts = R_PACKAGES[kind], {}
    path = segments(size) if kind == "contacts" else untuned(kind, size)
    if r and has_r(package):
        reading = f'library({package}); rows <- data.table::fread("{path}", data.table=FALSE)'
        scripts[package] = ["Rscript", "-e", "; ".join(filter(None, [reading, OPENINGS[package][kind], r]))]
    if tnapy and find_spec("tna"):
        reading = f"import pandas, tna; rows = pandas.read_csv({str(path)!r})"
        scripts["tnapy"] = [sys.executable, "-c", "; ".join([reading, OPENINGS["tnapy"][kind], tnapy])]
    best, shown = PEER_LIMITS[size], ""
    for name, script in scripts.items():
        try:
            wall = _builds.get((name, path), 0)
            if wall < best:
                wall, _ = command(*script, limit=PEER_LIMITS[size] if job == "network" else best)
        except RuntimeError as error:
            print(f"{name} failed: {str(error).splitlines()[-2:]}", file=sys.stderr)
            shown = shown or f"fails ({name})"
            continue
        if job == "network":
            _builds[name, path] = wall
        if wall < best:
            best, shown = wall, f"{wall:.1f} ({name})"
        elif best == PEER_LIMITS[size]:
            shown = f"over {best}"
    return shown


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def by_command(job, subject, options):
    return command(PATHLOOM, job, *subject, *flags(options))


def by_job_file(job, dataset, options):
    keys = [f"{name} = {json.dumps(value)}" for name, value in options.items()]
    (path := SCRATCH / "job.toml").write_text("\n".join([f'dataset = "{dataset}"', f"[{job}]", *keys]))
    return command(PATHLOOM, "run", path)


@contextmanager
def service():
    """Gives a function that runs a job to its end."""
    with tempfile.TemporaryDirectory() as state:
        port = free_port()
        arguments = [PATHLOOM, "serve", "--port", str(port), "--state", state]
        with subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                next(line for line in process.stdout if "write token" in line)
                token = Path(state, "write.token").read_text()
                client = httpx.Client(
                    base_url=f"http://127.0.0.1:{port}/api",
                    headers={"Authorization": f"Bearer {token}"},
                    timeout=90,
                    trust_env=False,
                )

                def run(job, dataset, options):
                    ticket = client.post(f"/jobs/{job}", params={"dataset": dataset}, json=options).json()
                    while ticket["status"] in ("queued", "running"):
                        ticket = client.get(f"/jobs/{ticket['id']}", params={"wait": 60}).json()
                    assert ticket["status"] == "done", ticket

                yield run
            finally:
                process.terminate()


def line(*cells):
    print(
        "|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else cell for cell in cells), "|", flush=True
    )


def load(kind, size):
    job, options = LOADS[kind]
    measured = by_command(job, [untuned(kind, size), "--dataset", f"{kind}-{size}"], options)
    if kind == "log":
        with pathloom.connect() as db:
            db.dataset(f"log-{size}").network()
    return measured


def analysis(size, post, job, kind, options, call):
    """The seconds through each interface, the peak memory, and the first run's seconds or else the growth."""
    path, dataset = untuned(kind, size), f"{kind}-{size}"

    def own(interface):
        """What is stored already is not made again, so each interface gets a name of its own."""
        return options | (
            {"name": f"{job} {interface}"} if "name" in jobs()[job].options.model_fields else {}
        )

    def by_http(dataset, name):
        return seconds(lambda: post(job, dataset, own(name)), 1, warm=False)

    python, last = ("", 0), ""
    if call is not None:
        python = min(in_python(kind, path, call) for _ in range(2 if size == "small" else 1))
    if call is not None and size == "small":
        with tempfile.TemporaryDirectory() as empty:
            last = in_python(kind, path, call, NUMBA_CACHE_DIR=empty)[0]
    filed = by_job_file(job, dataset, own("file"))  # first, as it skips what has been answered
    typed = by_command(job, [dataset], own("command"))
    if size == "large":  # the service keeps one dataset's events, so each of these pulls
        by_http(f"{kind}-tenth", "warm")
    http = by_http(dataset, "http")
    if size == "large":
        last = http / by_http(f"{kind}-tenth", "http")
    return python[0], typed[0], filed[0], f"{http:.2f}", f"{max(python[1], typed[1], filed[1]):.2f}", last


def analyses(size, chosen, post, peers):
    print(f"\n### Seconds on the {size} inputs\n")
    line(
        "Job",
        "Python",
        "Command",
        "Job file",
        "HTTP",
        "Peak GB",
        "First" if size == "small" else "Growth",
        "Fastest peer",
    )
    line(*["---"] * 8)
    for kind in dict.fromkeys(kind for _, kind, *_ in chosen):
        wall, peak = load(kind, size)
        growth = wall / load(kind, "tenth")[0] if size == "large" else ""
        line(f"`{LOADS[kind][0]}`", "", wall, "", "", f"{peak:.2f}", growth, "")
    for job, kind, options, call, tnapy, r in chosen:
        if size == "large" and job in ONLY_SMALL:
            continue
        cells = analysis(size, post, job, kind, options, call)
        line(f"`{job}`", *cells, fastest_peer(job, kind, size, tnapy, r) if peers else "")


def upkeep(size):
    """The commands that are not analyses, on a server that holds one log and its main results."""
    dataset, dump = f"log-{size}", SCRATCH / "upkeep.dump"
    load("log", size)
    for job in ("centrality", "communities", "bootstrap", "entropy"):
        by_command(job, [dataset], {})
    dump.unlink(missing_ok=True)
    commands = {
        "inspect": [untuned("log", size), *flags(LOADS["log"][1])],
        "query": ["strongest-edges", "--param", f"dataset={dataset}"],
        "report": [dataset, "--out", SCRATCH / "report"],
        "export": [dataset, "--bloom", "--graphml", "--csv", "--out", SCRATCH / "export"],
        "db dump": [dump],
        "db restore": [dump, "--replace"],
        "forget": [dataset, "learner-00000001"],
        "expand": [dataset],
        "drop": [dataset, "--yes"],
    }
    print(f"\n### Other commands on the {size} log\n")
    line("Command", "Seconds", "Peak GB")
    line(*["---"] * 3)
    for name, arguments in commands.items():
        wall, peak = command(PATHLOOM, *name.split(), *arguments)
        line(f"`{name}`", wall, f"{peak:.2f}")


if __name__ == "__main__":
    asked = set(sys.argv[1:])
    everything = not asked - {"small", "large", "alone"}
    chosen = [analysis for analysis in ANALYSES if everything or analysis[0] in asked]
    for size in [size for size in PEER_LIMITS if size in asked] or PEER_LIMITS:
        if chosen:
            with own_server(), service() as post:
                analyses(size, chosen, post, peers="alone" not in asked)
        if everything or "upkeep" in asked:
            with own_server():
                upkeep(size)
