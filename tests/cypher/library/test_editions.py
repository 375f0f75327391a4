"""The queries of kept reports, on editions that are stored by hand."""

from datetime import date

import numpy as np

from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.history import store_edition
from pathloom.cypher.writer import Writer
from support.people import ROLES, walks


def test_a_day_chooses_the_last_edition_of_each_job(db, dataset):
    db.load(walks({"A": 6}, np.random.default_rng(0), states=2), dataset=dataset, **ROLES)
    stored = require_dataset(db.database, dataset)

    def add(job, day, text, read=stored):
        edition = {"job": job, "day": date(2026, 10, day), "by_course": False}
        findings = [{"page": "report.html", "text": text, "position": 0}]
        with Writer(db.database, dataset) as writer:
            return writer.write(lambda tx: store_edition(tx, read, edition, findings, [], []))

    assert [add("weekly", 5, "a"), add("monthly", 6, "b"), add("weekly", 12, "c")] == [1, 2, 3]
    assert add("weekly", 19, "read before an erasure", stored | {"lineage": "another"}) is None
    assert db.query("editions", dataset=dataset)["job"].tolist() == ["weekly", "monthly", "weekly"]
    for day, said in (("2026-10-04", []), ("2026-10-11", ["a", "b"]), ("2026-10-12", ["b", "c"])):
        assert db.query("report-said", dataset=dataset, day=day)["text"].tolist() == said
