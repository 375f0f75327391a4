"""Statements sent as to a learning record store."""

import json
from uuid import UUID, uuid4

from support.graph import stored_actions
from support.service import ok, refused


def from_moodle(verb, second, session="first"):
    """As Moodle's plugin writes a statement: with no id, and with a registration of the sending session."""
    course = {
        "id": "https://lms.example/course/view.php?id=2",
        "definition": {"type": "https://w3id.org/xapi/cmi5/activitytype/course"},
    }
    return {
        "actor": {"name": "Ann Lee", "account": {"homePage": "https://lms.example", "name": "17"}},
        "verb": {"id": f"https://verbs.example/{verb}", "display": {"en": verb}},
        "object": course,
        "context": {"registration": session},
        "timestamp": f"2026-09-07T10:00:{second:02}+03:00",
    }


def send(service, user, statements, method="POST", token="write", **parameters):
    return service.anyone.request(
        method,
        "/xapi/statements",
        json=statements,
        params=parameters,
        auth=(user, service.tokens.get(token, token)),
        headers={"X-Experience-API-Version": "1.0.0"},
    )


def actions(db, dataset):
    [sessions] = stored_actions(db, dataset).values()
    return "".join(sessions)


def test_moodles_batch_counts_once_however_it_is_sent_again(service, db, dataset):
    dataset += "-työ"
    steps = [("A", 1), ("A", 1), ("B", 2), ("C", 3)]
    answer = send(service, dataset, [from_moodle(*step) for step in steps])
    assert (answer.status_code, answer.headers["X-Experience-API-Version"]) == (200, "1.0.3")
    ids = answer.json()
    assert len({*map(UUID, ids)}) == 4
    again = [from_moodle(*step, session="second") for step in steps]
    assert (
        ok(send(service, dataset, again[:2])) + ok(send(service, "moodle", again[2:], dataset=dataset)) == ids
    )
    assert ok(send(service, dataset, [])) == []
    assert actions(db, dataset) == "AABC"

    voiding = from_moodle("V", 4) | {
        "verb": {"id": "http://adlnet.gov/expapi/verbs/voided"},
        "object": {"objectType": "StatementRef", "id": ids[2]},
    }
    ok(send(service, dataset, voiding))
    assert actions(db, dataset) == "AAC"


def test_a_statement_without_a_time_is_timed_by_its_first_arrival(service, db, dataset):
    statement = from_moodle("A", 0) | {"timestamp": None}
    statement_id = str(uuid4()).upper()
    for _ in range(2):
        assert send(service, dataset, statement, "PUT", statementId=statement_id).status_code == 204
    assert actions(db, dataset) == "A"
    ok(send(service, dataset, statement))
    assert actions(db, dataset) == "AA"


def test_attachments_are_left_out(service, db, dataset):
    parts = [
        ("application/json", json.dumps(from_moodle("Ä", 1), ensure_ascii=False)),
        ("text/plain", "essay"),
    ]
    body = "".join(f"--edge\r\nContent-Type: {kind}\r\n\r\n{text}\r\n" for kind, text in parts) + "--edge--"
    headers = {"Content-Type": "multipart/mixed; boundary=edge"}
    ok(service.writer.post("/xapi/statements", params={"dataset": dataset}, content=body, headers=headers))
    assert actions(db, dataset) == "Ä"


def test_refusals_say_what_to_send_and_store_nothing(service, db, dataset):
    statement = from_moodle("A", 1)
    wrong = send(service, dataset, statement, token="wrong")
    assert "dataset's name as the user" in refused(wrong, 401)
    assert wrong.headers["WWW-Authenticate"].startswith("Basic")
    refused(send(service, dataset, statement, token="read"), 403)
    refused(service.anyone.post("/xapi/statements", headers={"Authorization": "Basic ä".encode()}), 401)
    assert "names no dataset" in refused(send(service, service.tokens["write"], statement), 400)
    assert "Item 2" in refused(send(service, dataset, [statement, {"actor": "ann"}]), 400)
    assert "statementId" in refused(
        send(service, dataset, statement | {"id": "1"}, "PUT", statementId="2"), 400
    )
    assert dataset not in db.datasets()["dataset"].tolist()
    assert ok(service.anyone.get("/xapi/about")) == {"version": ["1.0.3"]}


def test_no_client_can_name_a_source(service, dataset):
    source = {"source": f"{service.url}/xapi", "files": [f"{service.url}/xapi"]}
    assert "takes no file paths" in refused(service.submit(dataset, "load", **source), 404)
    assert "no option named 'source'" in refused(service.post(dataset, [], **source), 400)
