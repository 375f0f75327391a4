"""A trim leaves what a load of only the other events would have stored."""

import numpy as np
import pandas as pd
import pytest

from pathloom import InputError
from pathloom.loaders.events.trimming import trim
from pathloom.service.http.results import GatedDataset
from support.graph import one, stored_actions, stored_log
from support.servers import cypher

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

ROLES = {"course": "course", "timezone": "Europe/Helsinki", "gap": "30m"}
PERIODS = """
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(c)-[:HAS_PERIOD]->(p)
RETURN c.id, p.period, p.actors, p.events ORDER BY c.id, p.period
"""


def random_log(seed, size=400, start="2026-03-01 18:00"):
    """Dense enough to have sessions across midnight, and rows that are there twice."""
    rng = np.random.default_rng(seed)
    log = pd.DataFrame(
        {
            "actor": rng.choice(list("abcd"), size),
            "course": rng.choice(["maths", "art"], size),
            "action": rng.choice(list("RQ"), size),
            "time": pd.Timestamp(start) + pd.to_timedelta(5 * rng.integers(0, 150, size), "min"),
        }
    )
    return log.sort_values(["time", "action"], kind="stable", ignore_index=True)


LOG = pd.concat(
    [random_log(1), random_log(2, 5).assign(actor="brief", course="art", time="2026-03-01 19:00")]
)
LOG["time"] = pd.to_datetime(LOG["time"])
LOG = LOG.sort_values("time", kind="stable")


def held(db, dataset):
    totals = one(db, "MATCH (d:Dataset {name: $d}) RETURN [d.events, d.sessions]", d=dataset)
    return stored_log(db, dataset), totals, db.rows(PERIODS, {"dataset": dataset})[1]


def loaded_afresh(db, dataset, *logs):
    return held(db, db.load(*logs, dataset=f"{dataset} afresh", **ROLES).name)


def saved(log, path):
    log.to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        ({"until": "2026-03-01"}, "time < '2026-03-02'"),
        ({"since": "2026-03-02 01:00"}, "time >= '2026-03-02 01:00'"),
        (
            {"since": "2026-03-01 21:00", "until": "2026-03-01 21:25", "course": "maths"},
            "'2026-03-01 21:00' <= time < '2026-03-01 21:25' and course == 'maths'",
        ),
        ({"course": "art"}, "course == 'art'"),
    ],
)
def test_a_span_or_a_course_is_deleted(db, dataset, options, gone):
    course = db.load(LOG, dataset=dataset, **ROLES)
    course.network()
    before = held(db, dataset)
    preview = course.trim(**options, dry_run=True)
    assert held(db, dataset) == before
    done = course.trim(**options)
    assert done.events == LOG.eval(gone).sum() > 0
    assert done.facts() == preview.facts() | {"dry_run": False}
    assert held(db, dataset) == loaded_afresh(db, dataset, LOG[~LOG.eval(gone)])
    assert course.networks()["stale"].all()
    assert one(db, "RETURN COUNT { (:Actor {dataset: $d})-[:HAS_SEQUENCE]->() }", d=dataset) == 0

    # Only what is past retention stays out, until that is lifted.
    expired = list(options) == ["until"]
    assert course.load(LOG, **ROLES).added == (0 if expired else done.events)
    if expired:
        course.trim(**options, reloadable=True)
        course.load(LOG, **ROLES)
    assert held(db, dataset) == before


def test_a_load_is_taken_back_without_the_events_that_other_files_have(db, dataset, tmp_path):
    first, third = LOG[LOG["time"] < "2026-03-01 22:00"], LOG[LOG["time"] >= "2026-03-02 02:00"]
    strangers = random_log(3, 60).assign(actor=lambda log: log["actor"].replace("a", "stranger"))
    bad = pd.concat([LOG[LOG["time"].between("2026-03-01 21:00", "2026-03-02 03:00")], strangers])
    files = [
        saved(log, tmp_path / f"{n}.csv") for n, log in enumerate([first, bad.sort_values("time"), third])
    ]
    for file in files:
        course = db.load(file, dataset=dataset, **ROLES)
    everything = held(db, dataset)[1]

    def as_sets(stored):
        """Ties may be in the order that the bad file gave them."""
        actors, *rest = stored
        return [
            (a, [s | {"actions": sorted(s["actions"])} for s in sessions]) for a, sessions in actors
        ], rest

    done = course.trim(load="1.csv")
    assert (done.loads, done.actors) == (("1.csv",), 1)
    assert as_sets(held(db, dataset)) == as_sets(loaded_afresh(db, dataset, first, third))
    assert db.query("loads", dataset=dataset)["file"].tolist() == ["0.csv", "2.csv"]
    assert course.load(files[1], **ROLES).added == done.events
    assert held(db, dataset)[1] == everything


def test_after_the_only_load_is_taken_back_the_file_may_be_read_in_another_way(db, dataset):
    course = db.load(LOG, dataset=dataset, course="none", gap="2h")
    assert course.trim(load="last").events_left == 0
    course.load(LOG, **ROLES)
    assert held(db, dataset) == loaded_afresh(db, dataset, LOG)


def test_a_log_without_times_loses_only_what_the_load_continued(db, dataset):
    course = db.load(pd.DataFrame({"actor": "a", "action": list("ABA")}), dataset=dataset)
    course.load(pd.DataFrame({"actor": list("aaaaabb"), "action": list("ABAABCC")}))
    with pytest.raises(InputError, match="have no times"):
        course.trim(until="2026-01-01")
    course.trim(revision=2)
    assert stored_actions(db, dataset) == {"a": ["ABA"]}


def test_a_load_of_format_1_is_taken_back_only_if_no_other_overlaps_it(db, dataset):
    early, late = LOG[LOG["time"] < "2026-03-02"], LOG[LOG["time"] >= "2026-03-02"]
    course = db.load(early, dataset=dataset, **ROLES)
    course.load(late, **ROLES)
    cypher(db.database, "MATCH (:Dataset {name: $d})-[:HAS_RECEIPT]->(r) DETACH DELETE r", d=dataset)
    assert course.trim(load="last").events == len(late)
    course.load(LOG, **ROLES)
    for revision in (1, 4):
        with pytest.raises(InputError, match="cannot be told from"):
            course.trim(revision=revision)


def test_a_failure_or_a_mistake_deletes_nothing_and_only_retention_goes_in_parts(db, dataset, monkeypatch):
    course = db.load(LOG, dataset=dataset, **ROLES)
    before = held(db, dataset)
    for options, message in [
        ({}, "Say which events"),
        ({"course": ["art", "math"]}, "Did you mean 'maths'"),
        ({"load": "week.csv"}, "no loaded log named 'week.csv'"),
        ({"revision": 9}, "No load of events made revision 9"),
        ({"load": "last", "until": "2026-03-01"}, "taken back whole"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, "must come before"),
        ({"until": "1.3.2026"}, "Write a date as"),
    ]:
        with pytest.raises(InputError, match=message):
            course.trim(**options)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trim, "swap_receipts", interrupt)  # the sessions have been swapped by then
        with pytest.raises(KeyboardInterrupt):
            course.trim(since="2026-03-01 21:10")
    monkeypatch.setattr(trim, "MAX_REPLACED", 30)
    monkeypatch.setattr(trim, "_BATCH_WEIGHT", 100)
    with pytest.raises(InputError, match="more than 30 sessions"):
        course.trim(course="art")
    assert held(db, dataset) == before

    course.trim(until="2026-03-01")
    assert one(db, "MATCH (d:Dataset {name: $d}) RETURN d.revision", d=dataset) > 2
    assert held(db, dataset) == loaded_afresh(db, dataset, LOG[LOG["time"] >= "2026-03-02"])


def test_the_name_of_a_result_still_counts_as_a_persons_after_their_events_have_gone(db, dataset):
    course = db.load(LOG, dataset=dataset, **ROLES)
    course.network(name="without brief", where="actor!=brief")
    assert course.trim(until="2026-03-01").actors == 0
    course.refresh()
    assert GatedDataset(db.database, dataset, 2).views() == ({}, 1)
