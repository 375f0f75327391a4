"""Submitting, following and cancelling jobs."""

import json
import re

import pytest

import pathloom
from pathloom.service.features.catalog import jobs
from support.servers import wait_until
from support.service import ok, refused


@pytest.mark.notes("The state map does not name")
def test_a_job_gives_the_numbers_of_a_notebook(service, db, dataset, log):
    # What the gate shows depends on what it has shown, so no other test shares this dataset.
    db.load(log, dataset=dataset, actor="student", action="activity", time="time", attr="group")
    states = {"Rare appeal": "", "Read forum": "Forum", "Post": "Forum"}
    service.run(dataset, "network", name="mapped", states=states)
    service.run(dataset, "bootstrap", network="mapped", seed=3, iterations=200)
    network = pathloom.build_network(log, actor="student", action="activity", time="time", states=states)
    expected = (
        pathloom.bootstrap_network(network, seed=3, iterations=200).to_frame().set_index(["source", "target"])
    )
    served = service.get("network", dataset=dataset, network="mapped")
    assert (served["runs"]["bootstrap"]["seed"], len(served["edges"]) > 30) == (3, True)
    for edge in served["edges"]:
        own = expected.loc[edge["source"], edge["target"]]
        assert (edge["weight"], edge["ci_lower"], edge["ci_upper"]) == tuple(
            own[["weight", "ci_lower", "ci_upper"]]
        )


def test_every_job_that_needs_no_file_and_stores_its_results_is_offered_and_documented(service):
    wanted = {name for name, job in jobs().items() if job.takes != "files"} - {
        "compare-models",
        "distances",
        "draws",
    }
    catalog, paths = service.get("catalog"), ok(service.anyone.get("/openapi.json"))["paths"]
    assert {job["name"] for job in catalog} == wanted
    assert {f"/api/jobs/{name}" for name in wanted} <= paths.keys()
    assert not [word for word in ('"path"', '"file-path"', "$ref") if word in json.dumps(catalog)]


@pytest.mark.parametrize("option", ["states", "node_types"])
def test_a_path_is_never_read(service, course, tmp_path, option):
    (table := tmp_path / "map.csv").write_text("event,state\nQuiz,from the file\n")
    assert "reads no files" in refused(service.submit(course, "network", **{option: str(table)}), 400)
    assert "reads files" in refused(service.submit(course, "load", files=str(table)), 404)


def test_mistakes_are_refused_before_anything_is_queued(service, course):
    before = service.get("jobs")
    assert "Did you mean 'iterations'" in refused(service.submit(course, "bootstrap", iteration=5), 400)
    assert "iterations" in refused(service.submit(course, "bootstrap", iterations=10**9), 400)
    assert "Did you mean 'bootstrap'" in refused(service.submit(course, "bootstrp"), 404)
    assert "no dataset" in refused(service.submit("no such course", "bootstrap"), 404)
    assert "dataset" in refused(service.writer.post("/api/jobs/bootstrap"), 400)
    assert "object" in refused(
        service.writer.post("/api/jobs/prune", params={"dataset": course}, json=[1]), 400
    )
    assert "one network" in refused(service.submit(course, "prune", network=["a", "b"]), 400)
    assert "another word" in refused(service.submit(course, "network", by="a", group="b"), 400)
    assert "pathloom draws" in refused(service.submit(course, "draws"), 404)
    astray = service.writer.post("/api/jobs/bootstrap", params={"dataset": course, "seed": 1})
    assert "go in the body" in refused(astray, 400)
    assert "no job" in refused(service.reader.get("/api/jobs/0123"), 404)
    assert service.get("jobs") == before


def test_only_the_write_token_is_told_why_a_job_failed(service, course):
    failed = service.ended(ok(service.submit(course, "network", name="broken", by="grup")))
    assert failed["status"] == "failed"
    assert "grup" in failed["error"]
    assert service.get(f"jobs/{failed['id']}") == failed | {"error": None}


def test_the_queue_is_bounded_and_jobs_can_be_cancelled(service, course):
    service.run(course, "network")
    running = service.start_endless_job(course)
    assert 0 < running["progress"]["done"] < running["progress"]["total"]
    dropped, kept = (ok(service.submit(course, "network", name=name)) for name in ("dropped", "kept"))
    full = service.submit(course, "prune")
    assert "queue is full" in refused(full, 429)
    assert "Retry-After" in full.headers

    assert [service.cancel(job)["status"] for job in (dropped, running)] == ["cancelled"] * 2
    assert service.ended(kept)["status"] == service.cancel(kept)["status"] == "done"
    names = {network["name"] for network in service.get("networks", dataset=course)["networks"]}
    assert names & {"dropped", "kept"} == {"kept"}
    assert "casedrop" not in service.get("network", dataset=course)["runs"]
    assert 'pathloom_jobs_total{job="casedrop",status="cancelled"}' in service.reader.get("/metrics").text


def test_events_are_kept_between_jobs_until_another_process_changes_them(service, db, dataset, log):
    def kept():
        return float(re.search(r"^pathloom_kept_events (.+)", service.reader.get("/metrics").text, re.M)[1])

    course = db.load(log.head(200), dataset=dataset, actor="student", action="activity", time="time")
    service.run(dataset, "network")
    assert kept() == 200
    course.drop()
    wait_until(lambda: kept() == 0)


def test_a_matrix_and_the_descriptions_are_jobs(service, course):
    service.run(course, "matrix", name="printed", matrix={"a": {"a": 1, "b": 3}, "b": {"a": 2}}, actors=20)
    assert [
        edge["weight"] for edge in service.get("network", dataset=course, network="printed")["edges"]
    ] == [
        0.25,
        0.75,
        1,
    ]
    assert "reads no files" in refused(service.submit(course, "matrix", matrix="matrix.csv"), 400)
    service.run(course, "sequences")
    [section] = [
        one
        for one in service.get("findings", dataset=course, network="default")["sections"]
        if one["title"] == "The sequences"
    ]
    assert [part["table"] for part in section["parts"]] == ["sequence-indices"]


def test_an_analysis_splits_its_network_by_a_column(service, course):
    service.run(course, "flow", by=["group", "week"])
    served = service.get("network", dataset=course, network="by group/prompted")
    assert (served["group_by"], "flow" in served["runs"]) == ("group", True)
