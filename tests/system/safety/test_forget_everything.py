"""Every job of the catalog runs on one dataset. The gate must know all that they store, and `forget` too."""

import warnings

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom.cypher.database import Database
from pathloom.cypher.networks import list_stored_networks
from pathloom.service.features.catalog import jobs
from pathloom.service.privacy.properties import is_judged
from support.contacts import planted_contacts
from support.servers import cypher, empty, environment_for, whole_graph
from support.surveys import planted_survey

PERSON = "quillfeather"
MATRIX = pd.DataFrame([[0.0, 2.0], [1.0, 0.0]], index=["a", "b"], columns=["a", "b"])
CHAINS = {"chains": 2, "warmup": 50, "iterations": 60, "max_iterations": 60, "loo": True}
OPTIONS = {
    "network": {},
    "funnel": {"steps": ["Quiz", "Feedback"]},
    "matrix": {"matrix": MATRIX, "name": "typed"},
    "centrality": {"measures": "all"},
    "cluster": {"k": 2},
    "mixture": {"k": 2},
    "compare": {"by": "group", "measures": "in_strength"},
    "entropy-compare": {"by": "group"},
    "among": {"by": "class"},
    "outcomes": {"outcome": "grade"},
    "expand": {"events": True},
    "expsbm": {"k": 1},
    **dict.fromkeys(("hlsm", "hmmsbm", "p2", "srm"), CHAINS),
    "compare-models": {"models": ["hlsm", "p2"]},
    "draws": {"model": "hlsm"},
}
DATA = {
    "Dataset",
    "Actor",
    "Session",
    "Survey",
    "Response",
    "TieNetwork",
    "Load",
    "Course",
    "Period",
    "Tombstone",
}
"""The labels of what was loaded."""
BOOKKEEPING = {"Recipe", "PathloomReceipt", "PathloomFence", "PathloomLock", "PathloomMemo"}
EMPTIED = {"Network", "Comparison", "Model", "Edition", "Finding"}


def sources():
    """For each load, what it is given. One person is in every kind of data."""
    log = pathloom.simulate_course(students=36, weeks=6, seed=1).astype({"student": "str"})
    log["student"] = log["student"].replace(log["student"][0], PERSON)
    people = [*log["student"].unique()]
    classes = pd.DataFrame({"actor": people, "class": [f"c{n % 6}" for n in range(len(people))]})
    contacts = planted_contacts((4, 4))[0].replace("s000", PERSON)
    pairs = [(room, a, b) for room in (0, 1) for a in people[room:12:2] for b in people[room:12:2] if a != b]
    ties = pd.DataFrame(pairs, columns=["network", "sender", "receiver"])
    ties["tie"] = np.random.default_rng(0).integers(2, size=len(ties))
    roles = {"actor": "student", "action": "activity", "attr": ["group", "grade"], "course": "course"}
    return {
        "load": (log.assign(course="maths"), roles),
        "load-survey": (planted_survey(len(people)).assign(id=people), {"actor": "id"}),
        "load-contacts": (contacts, {}),
        "load-ties": (ties, {}),
        "load-actors": (classes, {}),
        "load-courses": (pd.DataFrame({"id": ["maths"], "name": ["Maths"]}), {}),
        "load-enrolments": (pd.DataFrame({"actor": people, "course": "maths", "role": "student"}), {}),
        "load-matrix": (MATRIX, {"name": "loaded"}),
    }


@pytest.fixture(scope="module")
def analysed(plain_server, tmp_path_factory):
    with Database(plain_server) as database, pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore", pathloom.PathloomWarning)
        empty(database)
        for name, value in environment_for(plain_server).items():
            patch.setenv(name, value)
        with pathloom.connect() as db:
            dataset = db.dataset("everything")
            given = sources()
            for job in sorted(jobs().values(), key=lambda job: (job.takes != "files", not job.builds)):
                if job.takes == "files":
                    dataset.run(job.name, given[job.name][0], **given[job.name][1])
                else:
                    short = {"iterations": 20} if "iterations" in job.options.model_fields else {}
                    dataset.run(job.name, **short | OPTIONS.get(job.name, {}))
            job_file = tmp_path_factory.mktemp("job") / "job.toml"
            job_file.write_text('dataset = "everything"\n[report]\nnetwork = "typed"\n')
            db.run(job_file)
            yield dataset
        empty(database)


def test_the_gate_has_judged_every_property_and_forget_leaves_only_data_and_options(analysed):
    database = analysed.connection.database
    stored = list_stored_networks(database, analysed.name)
    assert sorted({name for one in stored for name in one.properties if not is_judged(one.kind, name)}) == []

    def recipes():
        return cypher(database, "MATCH (r:Recipe) RETURN r.job, r.options, r.seed ORDER BY r.job, r.options")

    def labels():
        return {row["label"] for row in cypher(database, "MATCH (n) UNWIND labels(n) AS label RETURN label")}

    before = recipes()
    assert len(labels() - DATA - BOOKKEEPING - EMPTIED) > 30
    analysed.forget(PERSON)
    assert PERSON not in repr(whole_graph(database))
    assert labels() - DATA - BOOKKEEPING - EMPTIED == set()
    assert recipes() == before
    numbers = {
        (name, value)
        for one in list_stored_networks(database, analysed.name)
        for name, value in one.properties.items()
        if isinstance(value, int | float) and not isinstance(value, bool) and value
    }
    assert {name for name, _ in numbers} <= {"gap", "position", "revision"}
