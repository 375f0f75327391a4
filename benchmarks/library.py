"""Each library query's time in the server, against the 50 ms allowed on stored results, and expansion.

`--events 10000000` shows that a network of that size is expanded and rebuilt within the heap.
"""

import argparse
import statistics
from uuid import uuid4

from harness import seconds, synthetic_log

import pathloom
from pathloom.cypher.library import queries

TARGET_MS = 50


def server_ms(database, text, values, repeat):
    """The median of the server's own clock, after a first run that plans the query."""
    times = []
    with database.session() as session:
        for _ in range(1 + repeat):
            result = session.run(text, values)
            rows = len(list(result))
            summary = result.consume()
            times.append(summary.result_available_after + summary.result_consumed_after)
    return statistics.median(times[1:]), rows


def analysed(db, log, name):
    """The dataset with its results, and a value for every parameter."""
    course = db.load(log, dataset=name, actor="student", action="action", time="time", keep="course")
    course.network(expand=False)
    took = seconds(course.expand, repeat=1, warm=False)
    for job in ("centrality", "communities", "entropy", "passage-times"):
        course.run(job)
    for job in ("bootstrap", "assess"):
        course.run(job, seed=1, iterations=50)
    course.hon(max_order=2, seed=1)
    course.cluster(k=3, unit="actor", test="none", seed=1)
    course.network(name="courses", by="course", expand=False)
    groups = [name for name in course.networks()["name"] if name.startswith("courses/")]
    course.compare(network=groups[:2], name="pair", seed=1, iterations=50)
    first, second = db.query("central-states", dataset=name, measure="count")["state"][:2]
    actors = db.query("who-visits", dataset=name, state=first, limit=20)["actor"].tolist()
    course.expand(events=True, actor=actors)
    values = {"dataset": name, "comparison": "pair", "split": "courses", "actor": actors[0], "alpha": 1}
    values["since"] = db.query("weekly-activity", dataset=name)["week"].iloc[1]
    return took, values | {"state": first, "source": first, "target": second, "pattern": [first, second]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--states", type=int, default=12)
    size = parser.parse_args()
    with pathloom.connect() as db:
        course = db.dataset(f"benchmark-{uuid4().hex[:8]}")
        try:
            took, known = analysed(db, synthetic_log(size.events, size.states), course.name)
            print(f"\n### The library, on {size.events:,} events in {size.states} states\n")
            print("| Query | Rows | In the server | Target |\n| --- | --- | --- | --- |")
            for query in queries().values():
                # This log has no contacts or ties, and its courses are only a kept column.
                if "model" in query.parameters or "courses" in query.needs:
                    continue
                values = query.values({name: known[name] for name in query.parameters if name in known})
                stored = not {"expansion", "times", "events"} & set(query.needs)
                ms, rows = server_ms(db.database, query.text, values, 7 if stored else 1)
                verdict = f"{TARGET_MS} ms" + ", **missed**" * (ms > TARGET_MS) if stored else "reads the log"
                print(f"| `{query.name}` | {rows:,} | {ms:,.0f} ms | {verdict} |", flush=True)
            rebuilt = seconds(lambda: course.network(gap="10m", expand=False), repeat=1, warm=False)
            print(f"\nExpanding took {took:.3g} s, and rebuilding the expanded network {rebuilt:.3g} s.")
        finally:
            course.drop()


if __name__ == "__main__":
    main()
