"""Every analysis with its defaults, through Python, the command line, a job file and HTTP, on untuned inputs.

Python and the peers are timed as new processes that read the file. The others pull from a running database
and write back. First is Python again with nothing compiled. Name `small`, `large` or jobs to run only
those, and `alone` to leave the peers out.
"""

import json
import math
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import httpx
from harness import PATHLOOM, SCRATCH, command, has_r, own_server, seconds
from untuned import SIZES, untuned

import pathloom
from pathloom.service.catalog import jobs
from pathloom.service.managed.instance import free_port

PEER_LIMIT = 20
ROLES = 'actor="student", action="action", time="time"'
LOADS = {
    "log": ("load", {"actor": "student", "action": "action", "time": "time", "attr": "cohort"}),
    "survey": ("load-survey", {}),
    "contacts": ("load-contacts", {"resolution": 20}),
    "ties": ("load-ties", {}),
}
OPENINGS = {
    "Python": {
        "log": f"events = p.read_events(file, {ROLES}); net = p.build_network(events)",
        "survey": "",
        "contacts": "contacts = p.read_contacts(file, resolution=20)",
        "ties": "ties = p.read_ties(file)",
    },
    "tnapy": {"log": f"build = lambda rows: tna.tna(tna.prepare_data(rows, {ROLES}))"},
    "Nestimate": {"log": f'build <- function(rows) build_network(rows, "relative", {ROLES})'},
    "qgraph": {"survey": ""},
}
HALVES = "sides <- lapply(split(rows, rows$cohort), build); permutation(sides[[1]], sides[[2]])"
TERMS = {"covariates": "x"}

# The job, its input and options, the Python call, and the same work by tnapy and by an R package.
ANALYSES = [
    ("network", "log", {}, "", "build(rows)", "build(rows)"),
    (
        "centrality",
        "log",
        {},
        "centralities(net)",
        "tna.centralities(build(rows))",
        "net_centrality(build(rows))",
    ),
    ("communities", "log", {}, "communities(net)", "tna.communities(build(rows), 'fast_greedy')", None),
    ("cliques", "log", {}, "cliques(net)", "tna.cliques(build(rows))", None),
    ("prune", "log", {}, "prune(net)", "tna.prune(build(rows))", None),
    (
        "bootstrap",
        "log",
        {},
        "bootstrap_network(net)",
        "tna.bootstrap_tna(build(rows))",
        "bootstrap_network(build(rows))",
    ),
    ("reliability", "log", {}, "network_reliability(net)", None, "network_reliability(build(rows))"),
    ("casedrop", "log", {}, "casedrop_reliability(net)", None, "casedrop_reliability(build(rows))"),
    (
        "stability",
        "log",
        {},
        "centrality_stability(net)",
        "tna.estimate_cs(build(rows))",
        "centrality_stability(build(rows))",
    ),
    ("markov-order", "log", {}, "markov_order_test(net)", None, "markov_order_test(build(rows))"),
    ("assess", "log", {}, "assess(net)", None, None),
    (
        "compare",
        "log",
        {"by": "cohort"},
        "permutation(p.build_network(events, by='cohort'))",
        "tna.permutation_test(*(build(side) for _, side in rows.groupby('cohort')))",
        HALVES,
    ),
    ("changes", "log", {"period": "day"}, None, None, None),
    ("mogen", "log", {}, "build_mogen(net)", None, "build_mogen(build(rows))"),
    ("hon", "log", {}, "build_hon(net)", None, "build_hon(build(rows))"),
    ("entropy", "log", {}, "transition_entropy(net)", None, "transition_entropy(build(rows))"),
    ("entropy-network", "log", {}, "entropy_network(net)", None, None),
    ("entropy-bayes", "log", {}, "entropy_bayes(net)", None, None),
    (
        "entropy-compare",
        "log",
        {"by": "cohort"},
        "entropy_bayes(p.build_network(events, by='cohort'))",
        None,
        None,
    ),
    ("entropy-trajectory", "log", {}, "entropy_trajectory(net)", None, None),
    ("passage-times", "log", {}, "passage_times(net)", None, "passage_time(build(rows))"),
    (
        "cluster",
        "log",
        {"k": 3},
        "compare_clusters(p.build_clusters(net, k=3))",
        None,
        "build_clusters(build(rows), 3)",
    ),
    (
        "mixture",
        "log",
        {"k": 3},
        "compare_clusters(p.build_mmm(net, k=3))",
        None,
        "build_mmm(build(rows), 3)",
    ),
    ("glasso", "survey", {}, "build_network(file, 'glasso')", None, "EBICglasso(cor(rows), nrow(rows))"),
    ("expsbm", "contacts", {}, "select_expsbm(contacts)", None, None),
    ("hlsm", "ties", TERMS, "fit_hlsm(ties, covariates='x')", None, None),
    ("hmmsbm", "ties", {}, "fit_hmmsbm(ties)", None, None),
    ("p2", "ties", TERMS, "fit_p2(ties, covariates='x')", None, None),
    ("srm", "ties", TERMS, "fit_srm(ties, covariates='x')", None, None),
]


def in_python(kind, path, call, **environment):
    lines = ["import pathloom as p", f"file = {str(path)!r}", OPENINGS["Python"][kind], call and f"p.{call}"]
    return command(sys.executable, "-c", "\n".join(lines), **environment)


def fastest_peer(kind, path, tnapy, r):
    package, scripts = "qgraph" if kind == "survey" else "Nestimate", {}
    if r and has_r(package):
        reading = f'library({package}); rows <- data.table::fread("{path}", data.table=FALSE)'
        scripts[package] = ["Rscript", "-e", "; ".join(filter(None, [reading, OPENINGS[package][kind], r]))]
    if tnapy and find_spec("tna"):
        reading = f"import pandas, tna; rows = pandas.read_csv({str(path)!r})"
        scripts["tnapy"] = [sys.executable, "-c", "; ".join([reading, OPENINGS["tnapy"][kind], tnapy])]
    best, shown = PEER_LIMIT, f"over {PEER_LIMIT}" if scripts else ""
    for name, script in scripts.items():
        try:
            wall, _ = command(*script, limit=best)
        except RuntimeError as error:
            print(f"{name} failed: {str(error).splitlines()[-2:]}", file=sys.stderr)
            wall, shown = math.inf, shown if len(scripts) > 1 else f"fails ({name})"
        if wall < best:
            best, shown = wall, f"{wall:.1f} ({name})"
    return shown


def by_command(job, subject, options):
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return command(PATHLOOM, job, *subject, *flags)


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


def table(size, chosen, post, peers):
    print(f"\n### Seconds on the {size} inputs\n")
    print(
        "| Job | Python | First | Command | Job file | HTTP | Peak GB | Fastest peer |\n" + "| --- " * 8 + "|"
    )
    for kind in dict.fromkeys(kind for _, kind, *_ in chosen):
        (job, options), path = LOADS[kind], untuned(kind, size)
        wall, peak = by_command(job, [path, "--dataset", f"{kind}-{size}"], options)
        print(f"| {job} | | | {wall:.1f} | | | {peak:.2f} | |", flush=True)
        if kind == "log":
            with pathloom.connect() as db:
                db.dataset(f"log-{size}").network()
    for job, kind, options, call, tnapy, r in chosen:
        path, dataset = untuned(kind, size), f"{kind}-{size}"

        def own(interface, job=job, options=options):
            """What is stored already is not made again, so each interface gets a name of its own."""
            return options | (
                {"name": f"{job} {interface}"} if "name" in jobs()[job].options.model_fields else {}
            )

        runs, first = [None], ""
        if call is not None:
            runs = [min(in_python(kind, path, call) for _ in range(2 if size == "small" else 1))]
        if call is not None and size == "small":
            with tempfile.TemporaryDirectory() as empty:
                first = f"{in_python(kind, path, call, NUMBA_CACHE_DIR=empty)[0]:.1f}"
        try:
            filed = by_job_file(job, dataset, own("file"))  # first, as it skips what has been answered
        except RuntimeError as error:
            print(f"| {job} | | | | {str(error).rpartition('Error: ')[2].strip()} | | | |", flush=True)
            continue
        runs += [by_command(job, [dataset], own("command")), filed]
        http = seconds(lambda job=job, dataset=dataset: post(job, dataset, own("http")), 1, warm=False)
        walls = [f"{run[0]:.1f}" if run else "" for run in runs]
        peak, peer = max(run[1] for run in runs if run), fastest_peer(kind, path, tnapy, r) if peers else ""
        print(
            f"| {job} | {walls[0]} | {first} | {walls[1]} | {walls[2]} | {http:.2f} | {peak:.2f} | {peer} |",
            flush=True,
        )


if __name__ == "__main__":
    asked = set(sys.argv[1:])
    chosen = [analysis for analysis in ANALYSES if analysis[0] in asked] or ANALYSES
    with own_server(), service() as post:
        for size in [size for size in SIZES if size in asked] or SIZES:
            table(size, chosen, post, peers="alone" not in asked)
