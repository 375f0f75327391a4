"""Kept editions over HTTP: by token, and only as long as the graph keeps them and the gate remembers them."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from pathloom.cypher.writer import Writer
from pathloom.service.http.tokens import Grant, TokenStore
from pathloom.service.privacy.forget import _erase
from support.people import walks
from support.service import ok, refused, serving

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")


def test_editions_are_served_by_token_and_go_with_their_data(db, tmp_path):
    dataset = db.dataset(f"test-editions-{uuid4().hex[:12]}")
    job = tmp_path / "weekly.toml"
    pages = {}

    def add_edition(keys=""):
        log = walks({"A": 8, "B": 8}, np.random.default_rng(len(pages)), states=2)
        log["time"] += pd.Timedelta(weeks=len(pages))
        db.load(log.rename(columns={"group": "course"}), dataset=dataset.name, course="course")
        job.write_text(f'dataset = "{dataset.name}"\n[report]\nby = "course"\n{keys}')
        db.run(job)
        pages[len(pages) + 1] = (tmp_path / "report/courses/A/report.html").read_bytes()

    def get(path, course=None, of=dataset.name, method="GET"):
        token = TokenStore(tmp_path / "state").create(Grant("read", of, course))[0]
        return service.anyone.request(method, path, headers={"Authorization": f"Bearer {token}"})

    def served():
        """The editions whose page A's teacher can read, which must be those that are listed."""
        answers = {n: get(f"/reports/weekly/editions/{n}/courses/A/report.html", "A") for n in pages}
        found = {n: answer.content for n, answer in answers.items() if answer.status_code != 404}
        assert found.items() <= pages.items()
        listed = ok(get("/api/editions", "A"))
        assert [(page["edition"], page["course"]) for page in listed] == [(n, "A") for n in reversed(found)]
        return list(found)

    add_edition()
    add_edition("min_actors = 2")
    add_edition()
    with serving(tmp_path, job) as service:
        assert served() == [1, 3]
        everything = ok(get("/api/editions"))
        assert [page["course"] for page in everything] == [None, "A", "B"] * 2
        for page in everything:
            path = f"/{page['path']}"
            assert get(path).headers["content-type"].startswith("text/html")
            assert service.anyone.get(path).status_code == 401
            for method in ("GET", "POST"):
                assert get(path, "B", method=method).is_success == (page["course"] == "B")
                refused(get(path, of="another", method=method), 404)
        assert ok(get("/api/editions", of="another")) == []
        for path in ("0/report.html", f"{'9' * 30}/report.html", "1/", "1/courses/B/%2E%2E/A/report.html"):
            refused(get(f"/reports/weekly/editions/{path}", "B"), 404)

        dataset.trim(until="2026-01-12")
        assert served() == [3]
        dataset.export("csv", out=tmp_path / "export", start_over=True)
        assert served() == []
        add_edition()
        assert served() == [4]
        with Writer(db.database, dataset.name) as writer:
            _erase(writer, ["A0"])
        assert served() == []
        dataset.drop()
        assert served() == []
