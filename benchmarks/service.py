"""The main job through the database, each part on a new managed server.

Name `million`, `scale`, `workers`, `edges` or `demo` to run only that part.
"""

import statistics
import sys
import threading
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import count

import numpy as np
import pandas as pd
import psutil
from harness import PATHLOOM, SCRATCH, command, heading, own_server, row, seconds, synthetic_log

import pathloom

ROLES = {"actor": "student", "action": "action", "time": "time"}
FLAGS = [word for role, column in ROLES.items() for word in (f"--{role}", column)]
TNAPY = """
import sys, time, pandas, tna
start = time.perf_counter()
model = tna.tna(tna.prepare_data(pandas.read_csv(sys.argv[1]), actor="student", action="action", time="time"))
tna.centralities(model)
tna.bootstrap_tna(model, iter=1000)
open(sys.argv[2], "w").write(str(time.perf_counter() - start))
"""
BARE = """
UNWIND $actors AS actor
CREATE (a:BareActor {id: actor.id})
WITH a, actor UNWIND actor.sessions AS session
WITH a, session, datetime({epochSeconds: session.start}) AS start
CREATE (a)-[:HAS_SESSION]->(:BareSession {index: session.index, start: start, length: size(session.actions),
  end: start + duration({microseconds: session.offsets[-1]}),
  actions: session.actions, offsets_us: session.offsets})
"""
names = (f"benchmark-{number}" for number in count())


def commands(path):
    """The seconds and the peak memory of each of the four."""
    name = next(names)
    return {
        "load": command(PATHLOOM, "load", path, "--dataset", name, *FLAGS),
        "network": command(PATHLOOM, "network", name),
        "centrality": command(PATHLOOM, "centrality", name),
        "bootstrap": command(PATHLOOM, "bootstrap", name, "--unit", "sequence"),
    }


def job_file(path):
    roles = "".join(f'{role} = "{column}"\n' for role, column in ROLES.items())
    steps = '[centrality]\n[bootstrap]\nunit = "sequence"'
    (job := SCRATCH / "job.toml").write_text(
        f'dataset = "{next(names)}"\n[load]\nfiles = "{path}"\n{roles}{steps}'
    )
    return command(PATHLOOM, "run", job)[0]


def bare_batches(path):
    """The same sessions as plain parameters, 250 actors to a batch."""
    log = pd.read_csv(path, parse_dates=["time"]).sort_values(["student", "time"], kind="stable")
    times, actions = log["time"].to_numpy("datetime64[s]").astype(int), log["action"].tolist()
    students, actors = log["student"].to_numpy(), {}
    starts = np.flatnonzero(np.append(True, (np.diff(times) > 900) | (students[1:] != students[:-1])))
    for first, last in zip(starts, [*starts[1:], len(log)], strict=True):
        sessions = actors.setdefault(students[first], [])
        offsets = ((times[first:last] - times[first]) * 10**6).tolist()
        sessions.append(
            {
                "index": len(sessions),
                "start": int(times[first]),
                "actions": actions[first:last],
                "offsets": offsets,
            }
        )
    listed = [{"id": name, "sessions": sessions} for name, sessions in actors.items()]
    return [listed[at : at + 250] for at in range(0, len(listed), 250)]


def million():
    path, tnapy = synthetic_log(1_000_000), None
    if find_spec("tna"):
        command(sys.executable, "-c", TNAPY, path, timed := SCRATCH / "tnapy.txt")
        tnapy = float(timed.read_text())
    log, batches = pd.read_csv(path), bare_batches(path)
    log[:-10_000].to_csv(most := SCRATCH / "most.csv", index=False)
    log[-10_000:].to_csv(rest := SCRATCH / "rest.csv", index=False)
    with own_server(), pathloom.connect() as db:
        rounds = [commands(path) for _ in range(4)]
        totals = [sum(wall for wall, _ in each.values()) for each in rounds]
        heading("A million events: load, network, centrality and bootstrap, stored")
        row("Four commands, the server's first job", totals[0], {"tnapy": tnapy}, 4, ("tnapy", 38))
        row("Four commands", statistics.median(totals[1:]), {"tnapy": tnapy}, 4, ("tnapy", 38))
        row(
            "One job file",
            statistics.median(job_file(path) for _ in range(3)),
            {"tnapy": tnapy},
            8,
            ("tnapy", 38),
        )
        print(
            "\n"
            + ", ".join(f"{name} {wall:.2f} s and {peak:.2f} GB" for name, (wall, peak) in rounds[-1].items())
        )

        def write_bare():
            for batch in batches:
                db.database.driver.execute_query(BARE, actors=batch)

        bare, whole = seconds(write_bare, 3), seconds(lambda: db.load(path, dataset=next(names), **ROLES), 3)
        print(
            f"A load from CSV takes {whole:.2f} s, {whole / bare:.2f} times the {bare:.2f} s of a bare "
            "batched write (target 1.5)."
        )
        begun = iter([db.load(most, dataset=next(names), **ROLES) for _ in range(4)])
        more = seconds(lambda: next(begun).load(rest, **ROLES), 3)
        print(f"Adding the last 1% takes {more:.2f} s, {more / whole:.2f} of the whole load (target 0.1).")


@contextmanager
def joint_peak(server):
    """The most memory, in GB, that this process's commands and the server held at one moment."""
    peak, done, java = [0.0], threading.Event(), psutil.Process(server.status().pid)

    def watch():
        while not done.wait(0.1):
            held = 0
            for process in {java, *psutil.Process().children(recursive=True)}:
                with suppress(psutil.Error):
                    held += process.memory_info().rss
            peak[0] = max(peak[0], held / 1e9)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()


def in_threes(path):
    """The same events, with a pause of an hour after every third of each student's."""
    if not (short := path.with_name(f"threes-{path.name}")).exists():
        log = pd.read_csv(path, usecols=["student", "action"], dtype="category")
        step = log.groupby("student").cumcount()
        log.assign(time=1_790_000_000 + 60 * step + 3_600 * (step // 3)).to_csv(short, index=False)
    return short


def scale():
    small, large = synthetic_log(1_000_000), synthetic_log(10_000_000)
    with own_server() as server:
        one = [sum(wall for wall, _ in commands(small).values()) for _ in range(2)][-1]
        with joint_peak(server) as peak:
            steps = commands(large)
        ten = sum(wall for wall, _ in steps.values())
        print(
            f"\nTen million events take {ten:.0f} s "
            f"({', '.join(f'{k} {v[0]:.0f}' for k, v in steps.items())}), {ten / one:.1f} times the "
            f"{one:.1f} s of one million (target 12). Python and Neo4j together peak at {peak[0]:.1f} GB, "
            "with the page cache of 0.5 GB (target 4 GB without it)."
        )
    short = in_threes(large)
    with own_server() as server, joint_peak(server) as peak, pathloom.connect() as db:
        wall, _ = command(PATHLOOM, "load", short, "--dataset", "threes", *FLAGS)
        counting = "MATCH (:Dataset)-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s) RETURN count(s), sum(s.length)"
        [[sessions, events]] = db.rows(counting, {})[1]
        print(
            f"In {sessions:,} sessions of three, {events:,} events load in {wall:.0f} s and {peak[0]:.1f} GB."
        )


def workers():
    path, times, results = synthetic_log(1_000_000), [], []
    with own_server():
        for number in (1, 2):
            with pathloom.connect(workers=number) as db:
                course = db.load(path, dataset="benchmark", **ROLES)
                course.casedrop(iterations=10)

                def job(course=course):
                    results.append(course.casedrop(iterations=5_000, unit="sequence", seed=1).to_frame())

                times.append(seconds(job, 3, warm=False))
    same = "the same" if results[0].equals(results[-1]) else "**other**"
    print(
        f"\nCase-dropping takes {times[0]:.1f} s on one worker and {times[1]:.1f} s on two, "
        f"{times[0] / times[1]:.2f} times as fast (target 1.7), with {same} numbers."
    )


def edges():
    """A random log of 700 states has nearly all the edges that a network may store."""
    actions = np.random.default_rng(0).integers(700, size=2_500_000)
    log = pd.DataFrame({"actor": np.arange(len(actions)) // 2_500, "action": np.char.mod("s%03d", actions)})
    log.to_csv(path := SCRATCH / "edges.csv", index=False)
    with own_server(), pathloom.connect() as db:
        command(PATHLOOM, "load", path, "--dataset", "edges")
        command(PATHLOOM, "network", "edges")
        wall, peak = command(PATHLOOM, "bootstrap", "edges", "--iterations", 100)
        [[stored]] = db.rows("MATCH (:State)-[edge]->() RETURN count(edge.ci_lower)", {})[1]
    print(f"\nA bootstrap stores the intervals of {stored:,} edges in {wall:.0f} s and {peak:.2f} GB.")


def demo():
    bare, whole = [], []
    for _ in range(3):
        with own_server() as server:
            server.stop()
            bare.append(seconds(server.start, 1, warm=False))
            server.stop()
            whole.append(command(PATHLOOM, "demo", "--out", SCRATCH / "demo")[0])
    bare, whole = statistics.median(bare), statistics.median(whole)
    print(
        f"\nThe demo takes {whole:.1f} s, {whole / bare:.1f} times the server's start of {bare:.1f} s "
        "(target 2)."
    )
    print(
        f"--help takes {statistics.median(command(PATHLOOM, '--help')[0] for _ in range(9)):.2f} s (target "
        "0.3)."
    )


if __name__ == "__main__":
    for part in (million, scale, workers, edges, demo):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
