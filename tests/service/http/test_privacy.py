"""A reader sees what the report would show, and no more."""

from uuid import uuid4

import pytest

from pathloom.cypher.library import queries
from pathloom.service.engine.as_json import to_json
from pathloom.service.http.queries import answer_query
from pathloom.service.http.results import GatedDataset
from pathloom.service.privacy import course_queries
from support.service import ok, refused

SECRETS = ("person-", "Rare appeal")
GIVEN = {"state": "Quiz", "source": "Quiz", "target": "Feedback", "split": "by group", "comparison": "pair"}


@pytest.fixture(scope="module")
def analysed(db, log, tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    log.to_csv(file := folder / "sent by person-1.csv", index=False)
    course = db.load(file, dataset=f"test-{uuid4().hex[:12]}", attr="group")
    course.network(name="without", where=f"actor!={log['student'][0]}", states={"Rare appeal": ""})
    for job in ("centrality", "communities", "entropy", "passage_times"):
        course.run(job)
    course.hon(max_order=2)  # the simulation has no memory, so the order test would allow none
    course.cluster(k=2, seed=1, test="none")
    course.bootstrap(iterations=50)
    course.assess(iterations=20)
    course.network(name="by group", by="group")
    course.compare(split_at=str(log["time"].median().date()), name="pair", iterations=50)
    return course.name


def parameters(name, dataset):
    own = queries()[name].parameters
    given = {key: value for key, value in GIVEN.items() if key in own} | {"dataset": dataset}
    given |= {key: value for key, value in {"limit": 100, "alpha": 1, "min_count": 1}.items() if key in own}
    return given | ({"network": "default hon"} if name == "history-matters" else {})


def test_no_network_or_finding_names_a_person_or_a_rare_event(service, analysed):
    listed = service.get("networks", dataset=analysed)
    assert listed["left_out"] == 1
    seen = [listed]
    for network in listed["networks"]:
        seen += [
            service.get(path, dataset=analysed, network=network["name"]) for path in ("network", "findings")
        ]
    assert not [secret for secret in SECRETS if secret in str(seen)]

    whole = service.get("network", dataset=analysed)
    assert whole["left_out"]["states"] == 1
    assert min(part["actors"] for part in whole["states"] + whole["edges"]) >= 5
    assert service.get("network", dataset=analysed, network="without")["filter"] == ["chosen values of actor"]


def test_no_download_and_no_question_names_a_person_or_a_rare_event(service, analysed):
    def sent(client, path, **body):
        return client.post(f"/api/{path}", params={"dataset": analysed}, json=body)

    names = [network["name"] for network in service.get("networks", dataset=analysed)["networks"]]
    seen = [
        sent(service.reader, "table", network=name, table=one)
        for name in names
        for one in ("edges", "states")
    ]
    seen.append(sent(service.reader, "figure", options={"minimum": 0}))
    seen += [
        service.writer.get("/api/offers", params={"dataset": analysed, "network": name}) for name in names
    ]
    assert all("Quiz" in response.text for response in seen[-len(names) - 1 : -len(names) + 1])
    assert not [secret for secret in SECRETS for response in seen if secret in response.text]

    # A job's own result has not passed the gate, so only the owner's app gives it.
    job = service.ended(ok(sent(service.writer, "run", job="frequencies", network="default")))["id"]
    answer = ok(service.writer.get(f"/api/answers/{job}", params={"dataset": analysed}))
    assert (answer["sentence"], answer["tables"]) == (None, [])
    for path in ("table", "figure"):
        refused(sent(service.writer, path, answer=job), 403)
    assert "stores nothing" in refused(sent(service.writer, "run", job="distances", network="default"), 400)
    refused(service.writer.post("/api/app/uploads", params={"name": "log.csv"}, content=b"a"), 404)


def test_no_query_names_a_person_or_a_rare_event(service, database, analysed):
    edges = {(edge["source"], edge["target"]) for edge in service.get("network", dataset=analysed)["edges"]}
    would_tell = set()
    for name in (query["name"] for query in service.get("queries")):
        if "model" in queries()[name].parameters:  # an event log has no ties
            continue
        if name in (*course_queries.RULES, "alerts"):  # other tests have a faculty for these
            continue
        found = service.get(f"queries/{name}", **parameters(name, analysed))
        assert found["rows"] or name == "stale", name
        assert not [secret for secret in SECRETS if secret in str(found)], name
        assert all(row.get("actors", 5) >= 5 or row["actors"] == 0 for row in found["rows"]), name
        if name.startswith("likeliest"):
            assert all({*zip(row["path"], row["path"][1:], strict=False)} <= edges for row in found["rows"])
        everything = to_json(
            answer_query(GatedDataset(database, analysed, 1), name, parameters(name, analysed))
        )
        would_tell |= {name for secret in SECRETS if secret.encode() in everything}
    assert {"central-states", "communities", "edge-by-group", "networks", "strongest-edges"} <= would_tell


def test_every_query_that_names_nobody_is_served(service):
    served = {query["name"] for query in service.get("queries")}
    of_history = {"editions", "report-said"}  # an edition may have been written with a lower min_actors
    assert served == {name for name, query in queries().items() if not query.names_actors} - of_history


def test_a_misspelt_parameter_does_not_mean_the_default_network(service, analysed):
    for path in ("network", "findings", "queries/strongest-edges"):
        answer = service.reader.get(f"/api/{path}", params={"dataset": analysed, "netwrk": "without"})
        assert "Did you mean 'network'" in refused(answer, 400)


def test_queries_about_people_are_served_to_no_token(service, analysed):
    about_people = [name for name, query in queries().items() if query.names_actors]
    assert about_people
    for name in about_people:
        assert "pathloom query" in refused(service.writer.get(f"/api/queries/{name}?dataset={analysed}"), 403)
    refused(service.writer.get("/api/queries/MATCH (n) RETURN n", params={"dataset": analysed}), 404)


@pytest.mark.parametrize(
    ("path", "given"),
    [
        ("network", {"network": "by group"}),
        ("findings", {"network": "by group/tutor"}),
        ("queries/comes-next", {"state": "Rare"}),
        ("queries/strongest-edges", {"network": "by group"}),
        ("queries/strongest-edges", {"network": "pair"}),
    ],
)
def test_a_wrong_name_is_not_answered_with_hidden_ones(service, analysed, path, given):
    reason = refused(service.reader.get(f"/api/{path}", params={"dataset": analysed, **given}), 404)
    assert "Choose from" in reason
    assert not [secret for secret in SECRETS if secret in reason]
