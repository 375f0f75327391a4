"""Limited tokens and links. Every route of the application is tried with a token for something else."""

import asyncio
import json
import re
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pandas as pd
import pytest
from click.testing import CliRunner
from fastapi.routing import iter_route_contexts

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.simulation import simulate_course
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.service.app.access import OwnerAccess
from pathloom.service.app.server import _owners_app
from pathloom.service.app.uploads import Uploads
from pathloom.service.cli.token import token
from pathloom.service.features.alerts.stored import store_alerts
from pathloom.service.http.access import Access
from pathloom.service.http.app import create_app
from pathloom.service.http.metrics import Metrics
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.reports import ServedReport, served_reports
from pathloom.service.http.tokens import Grant, TokenStore
from pathloom.service.jobfile.plan import read_job_file
from pathloom.service.report.files import course_page, course_pages
from support.browser import open_page
from support.service import ok, refused, serving

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

THEIRS, MINE = "zoology", "botany"
COURSES = (THEIRS, MINE, "chemistry", "drama", "economics", "french")
THEIR_STATE = "Dissection"
WITHOUT_DATA = {
    *("/", "/docs", "/openapi.json", "/explorer", "/health", "/xapi/about"),
    *("/reports", "/reports/{name:path}"),
}
"""The routes that need no token."""


def bare_app(access=None):
    return create_app(SimpleNamespace(options=ServeOptions(), metrics=Metrics(), access=access))


def command(state, *words):
    arguments = [*map(str, words), "--state", str(state), "--json"]
    return json.loads(CliRunner().invoke(token, arguments, catch_exceptions=False).output)


@pytest.fixture(scope="module")
def faculty(db, tmp_path_factory):
    log = simulate_course(students=120, weeks=4)[["student", "time", "activity"]].astype({"activity": "str"})
    log["course"] = [COURSES[number % 6] for number in pd.factorize(log["student"])[0]]
    log.loc[(log["course"] == THEIRS) & (log["activity"] == "Video"), "activity"] = THEIR_STATE
    dataset = db.load(log, dataset=f"test-access-{uuid4().hex[:12]}", actor="student", action="activity")
    dataset.network(by="course")
    dataset.network(name="whole")
    for job in ("among", "trend", "frequencies", "entropy-trajectory"):
        dataset.run(job, network="default/*")
    monday = datetime(2026, 10, 5).date()
    shared = {"week": monday, "seen": monday, "actors": 20}
    alerts = [Alert(id=one, kind="no-data", course=one, **shared) for one in (THEIRS, MINE)]
    alerts.append(Alert(id="all", kind="no-data", courses=COURSES, before=120, **shared))
    with Writer(db.database, dataset.name) as writer:
        writer.write(lambda tx: store_alerts(tx, dataset.name, 1, alerts))
    job_file = tmp_path_factory.mktemp("kept") / "weekly.toml"
    job_file.write_text(f'dataset = "{dataset.name}"\n[report]\nnetwork = "whole"\n')
    db.run(job_file)  # an edition of the job file that is served
    yield dataset.name
    dataset.drop()


@pytest.fixture(scope="module")
def served(faculty, tmp_path_factory):
    """The service with one job file, whose folder holds pages, a table, and a file that is no report."""
    folder = tmp_path_factory.mktemp("access")
    job_file = folder / "weekly.toml"
    job_file.write_text(f'dataset = "{faculty}"\n[load]\nfiles = "none.csv"\n[report]\nby = "course"\n')
    files = {course_page(one): f"<style>h1 {{ color: red }}</style><h1>{one}</h1>" for one in COURSES}
    files["report.html"] = f'<h1>All</h1><a href="{course_page(THEIRS)}">{THEIRS}</a>'
    files |= dict.fromkeys(("report-tables/all.csv", "log.csv", "courses/log.csv"), THEIRS)
    for path, text in files.items():
        (folder / "report" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "report" / path).write_text(text)
    with serving(folder, job_file, "--max-rate", 100_000) as service:
        service.state = folder / "state"
        yield service


@pytest.fixture(scope="module")
def holder(served):
    """Makes a token with these flags, and gives a client that sends it."""
    clients = []

    def make(*flags):
        made = command(served.state, "create", "--url", served.url, *flags)
        headers = {"Authorization": f"Bearer {made['token']}"}
        clients.append(httpx.Client(base_url=served.url, headers=headers, trust_env=False, timeout=60))
        clients[-1].made = made
        return clients[-1]

    yield make
    for client in clients:
        client.close()


@pytest.fixture(scope="module")
def teacher(holder, faculty):
    return holder("--dataset", faculty, "--course", MINE)


def request_for(method, route, dataset, course, job):
    """A request on this route for one course's things. It changes nothing, as its body is refused."""
    names = {"job_id": job, "job": "weekly", "path:path": course_page(course), "name": "weekly"}
    if route.startswith("/api/queries"):
        names["name"] = "strongest-edges"
    parameters = {"dataset": dataset}
    body = {"network": f"default/{course}", "no_such_option": 1}
    if route.startswith(("/api/figure", "/api/table")):  # these only read
        del body["no_such_option"]
    if route in ("/api/network", "/api/findings", "/api/queries/{name}", "/api/offers"):
        parameters["network"] = f"default/{course}"
    if route == "/api/alerts":
        parameters["course"] = course
    if method == "PUT":
        parameters["statementId"] = "1"
    return {
        "method": method,
        "url": re.sub("{(.*?)}", lambda match: names.get(match[1], "x"), route),
        "params": parameters,
        "json": body if method in ("POST", "PUT") else None,
    }


def test_every_route_keeps_a_course_and_a_dataset_from_other_tokens(served, holder, teacher, faculty):
    job = served.ended(ok(served.writer.post("/api/schedules/weekly")))["id"]
    elsewhere = holder("--dataset", "test-access-elsewhere", "--write")
    routes = [
        (method, route.path or route.original_route.path)
        for route in iter_route_contexts(bare_app().routes)
        for method in sorted(route.methods or ["GET"])
    ]
    assert len(routes) > 60
    assert {path for _, path in routes} >= WITHOUT_DATA
    telling = []
    for method, route in routes:
        if route in WITHOUT_DATA:
            continue
        request = request_for(method, route, faculty, THEIRS, job)
        assert served.anyone.request(**request).status_code == 401, route
        control = served.writer.request(**request)
        assert control.is_success or not route.startswith(("/api/figure", "/api/table")), control.text
        is_owners = route.startswith("/api/week")  # only `pathloom app` answers these
        assert control.status_code in ((403,) if is_owners else (200, 202, 204, 400, 404)), (
            route,
            control.text,
        )
        if control.is_success and (THEIRS in control.text or faculty in control.text):
            telling.append(route)

        # What is forbidden answers as what is missing does, so the answer holds nothing of it.
        for client, missing in (
            (teacher, request_for(method, route, faculty, "qqqq", "0" * 16)),
            (elsewhere, request_for(method, route, "test-access-qqqq", "qqqq", "0" * 16)),
        ):
            answer = client.request(**request)
            blank = client.request(**missing)
            assert answer.status_code == blank.status_code < 500, (route, answer.text)
            assert unquoted(answer.text) == unquoted(blank.text), route
            if answer.is_success:
                assert method == "GET", route
                assert not re.search(f"{THEIRS}|{job}", answer.text), route
                assert client is teacher or faculty not in answer.text
    assert {"/api/networks", "/api/network", "/api/findings", "/api/alerts", "/api/jobs"} <= {*telling}
    assert {"/api/reports", "/reports/{job}/{path:path}", "/api/schedules", "/api/datasets"} <= {*telling}
    assert {"/api/outline", "/api/editions"} <= {*telling}


def test_the_api_page_is_true_to_the_answers_and_the_guards(served, holder, teacher, faculty):
    job = served.ended(ok(served.writer.post("/api/schedules/weekly")))["id"]
    dean = holder("--dataset", faculty)
    compared = 0
    for path, operations in ok(served.anyone.get("/openapi.json"))["paths"].items():
        for method, operation in operations.items():
            request = request_for(method.upper(), path.replace("{path}", "{path:path}"), faculty, MINE, job)
            needed = operation["x-token"]
            [success] = [answer for status, answer in operation["responses"].items() if status < "300"]
            assert success["description"] != "Successful Response", path
            for client, is_refused in (
                (served.reader, "A write" in needed),
                (dean, "A write" in needed or "no limit" in needed),
                (teacher, "A write" in needed or "no limit" in needed or "not one course" in needed),
            ):
                assert (client.request(**request).status_code == 403) == is_refused, (path, needed)
            example = success.get("content", {}).get("application/json", {}).get("example")
            if example and (answer := served.writer.request(**request)).is_success:
                assert not fields_of(example) - fields_of(answer.json()), path
                compared += 1
    assert compared >= 15


def fields_of(value, path=()):
    """The path of each field, at any depth."""
    if isinstance(value, list):
        return set().union(*(fields_of(item, path) for item in value))
    items = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(fields_of(item, (*path, name)) for name, item in items))


def test_what_the_api_page_says_of_lists_and_times_holds(db, served, faculty):
    def funnel(**parameters):
        return served.reader.get("/api/queries/funnel-by-course", params={"dataset": faculty, **parameters})

    assert "no state named 'Nope'" in refused(funnel(states=["Nope", "Quiz"]), 404)
    assert "takes one value" in refused(funnel(states="Quiz", split=["a", "default"]), 400)
    short = served.submit(faculty, "bootstrap", consistency_range=[0.5])
    assert "consistency_range has too few values: [0.5]" in refused(short, 400)

    name = f"test-access-{uuid4().hex[:12]}"
    event = {
        "event_id": 1,
        "actor": "s1",
        "action": "Quiz",
        "Day of": "2026-09-07",
        "Time": "09:30",
        "a": 1,
        "b": 2,
    }
    address = f"/api/events?dataset={name}&keep=a&keep=b&time="
    assert "need their time" in refused(served.writer.post(address + "none", json=event), 400)
    assert ok(served.writer.post(address + "Day+of+Time", json=event))["stored"] == 1
    db.dataset(name).drop()


def unquoted(text):
    """An answer without the name that the request itself gave, and the guess that follows from that."""
    return re.sub(
        r"(named|the id) '.*?'\.( Did you mean '(default/botany|test-access-elsewhere)'\?)?", "", text
    )


def test_a_route_that_is_added_later_is_closed_to_limited_tokens(tmp_path):
    access = Access(tmp_path, rate=100)
    app = bare_app(access)
    app.get("/api/new")(lambda: "data")
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
    limited = [TokenStore(tmp_path).create(Grant("read", "d", course))[0] for course in (None, "c")]
    statuses = [
        asyncio.run(client.get("/api/new", headers={"Authorization": f"Bearer {sent}"})).status_code
        for sent in (access.tokens["read"], *limited, "")
    ]
    assert statuses == [200, 403, 403, 401]


def test_no_route_of_the_owners_app_takes_a_token_of_the_service(tmp_path):
    secret, _ = TokenStore(tmp_path).create(Grant("read", "d", "c"))
    for access, status in ((OwnerAccess(print), 401), (Access(tmp_path, rate=1_000), 403)):
        service = SimpleNamespace(options=ServeOptions(), metrics=Metrics(), access=access)
        app = _owners_app(service, Uploads(tmp_path, 1))
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        routes = [route for route in iter_route_contexts(app.routes) if "/api/app/" in (route.path or "")]
        assert len(routes) > 10
        for route in routes:
            for method in route.methods if route.path != "/api/app/session" else ():
                request = client.request(method, route.path, headers={"Authorization": f"Bearer {secret}"})
                assert asyncio.run(request).status_code == status, route.path


def test_a_course_sees_its_own_results_and_nothing_that_came_from_the_others(served, teacher, faculty):
    def both(path, **parameters):
        given = {"dataset": faculty, **parameters}
        return [ok(client.get(f"/api/{path}", params=given)) for client in (teacher, served.reader)]

    own, full = both("network", network=f"default/{MINE}")
    assert [edge["count"] for edge in own["edges"]] == [edge["count"] for edge in full["edges"]] != []
    for column in ("typical", "shrunk", "expected_lower", "unusual"):
        assert column in full["edges"][0]
        assert column not in own["edges"][0]
    assert {"among_groups", "position"} <= full.keys() - own.keys()
    assert set(own["runs"]) == {"network", "trend", "entropy-trajectory"}
    assert own["n_states"] == len(own["states"])

    listed = both("networks")[0]
    assert [one["name"] for one in listed["networks"]] == [f"default/{MINE}"]
    assert listed["left_out"] == 0
    assert ok(teacher.get("/api/datasets")) == [{"dataset": faculty}]
    assert ok(teacher.get("/api/access")).items() >= {"dataset": faculty, "course": MINE}.items()
    alerts = both("alerts")[0]
    assert {(one["id"], one["course"], one["before"]) for one in alerts} == {
        (MINE, MINE, None),
        ("all", MINE, None),
    }

    findings, full_findings = map(json.dumps, both("findings", network=f"default/{MINE}", figures=True))
    assert "typical" in full_findings
    assert THEIRS in full_findings
    assert "Trends" in findings
    everything = json.dumps([own, listed, alerts]) + findings
    assert not [word for word in (*COURSES, THEIR_STATE, "typical") if word != MINE and word in everything]


def test_a_course_asks_queries_of_its_own_network_only(served, teacher, faculty):
    offered = {query["name"] for query in ok(teacher.get("/api/queries"))}
    given = {"state": "Quiz", "source": "Quiz", "target": "Quiz", "states": "Quiz,Quiz"}
    answered = 0
    for query in ok(served.reader.get("/api/queries")):
        path = f"/api/queries/{query['name']}"
        values = {"dataset": faculty} | {name: given[name] for name in query["parameters"] if name in given}
        own = teacher.get(path, params=values)
        if query["name"] not in offered:
            refused(own, 404)
            continue
        assert THEIRS not in own.text
        if own.is_success and "course" in query["parameters"]:
            assert own.json() == ok(served.reader.get(path, params=values | {"course": MINE}))
            answered += bool(own.json()["rows"])
        for other in ({"course": THEIRS}, {"network": f"default/{THEIRS}"}, {"network": "whole"}):
            assert teacher.get(path, params=values | other).status_code in (400, 404), (path, other)
    assert answered >= 5


def test_reports_are_served_by_token_and_no_other_file_is(served, holder, teacher, faculty):
    dean = holder("--dataset", faculty)
    assert len(ok(dean.get("/api/reports"))) == 1 + len(COURSES)
    [page] = ok(teacher.get("/api/reports"))
    assert MINE in teacher.get(f"/{page['path']}").text
    for path in ("report.html", "report-tables/all.csv"):
        assert THEIRS in dean.get(f"/reports/weekly/{path}").text
        refused(teacher.get(f"/reports/weekly/{path}"), 404)
    for path in ("log.csv", "courses/log.csv", "courses/%2E%2E/report.html", "%2E%2E/weekly.toml", "a%00/b"):
        refused(served.writer.get(f"/reports/weekly/{path}"), 404)
    refused(teacher.get(f"/reports/weekly/courses/{MINE}/%2E%2E/{THEIRS}/report.html"), 404)


def test_courses_whose_ids_differ_in_letter_case_each_read_their_own_page(tmp_path):
    pages = course_pages(["art", "ART"])
    for course, path in pages.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(course)
    report = ServedReport("weekly", "d", tmp_path, by_course=True, min_actors=5)
    for course, own in pages.items():
        assert [path for path in pages.values() if report.file(Grant("read", "d", course), path)] == [own]


def test_a_report_that_could_show_too_much_is_not_served(tmp_path):
    tables = {"a": "", "b": "", "open": 'out = "open"\nmin_actors = 1', "own": 'out = "own"'}
    for name, table in tables.items():
        (tmp_path / f"{name}.toml").write_text(f'dataset = "{name}"\n[report]\n{table}')
    plans = {name: read_job_file(tmp_path / f"{name}.toml") for name in tables}
    assert list(served_reports(plans, min_actors=5)) == ["own"]


def test_a_report_follows_its_job_file_and_is_withdrawn_when_that_allows_less(course, tmp_path):
    def page_after_a_run(table):
        job_file.write_text(f'dataset = "{course}"\n[network]\n[report]\n{table}')
        assert service.ended(ok(service.writer.post("/api/schedules/weekly")))["status"] == "done"
        return service.reader.get("/reports/weekly/report.html")

    job_file = tmp_path / "weekly.toml"
    job_file.write_text(f'dataset = "{course}"\n[network]\n[report]\n')
    with serving(tmp_path, job_file) as service:
        moved = page_after_a_run('out = "moved"')
        opened = page_after_a_run("min_actors = 1")
    assert (moved.status_code, opened.status_code) == (200, 404)
    assert "Rare appeal" not in moved.text
    assert "Rare appeal" in (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert "The report of weekly is not served" in service.log.read_text()


def test_a_link_opens_its_report_until_it_is_revoked(served, holder, faculty):
    made = holder("--dataset", faculty, "--course", MINE).made
    with open_page() as page:
        sent = []
        page.on("request", lambda request: sent.append(f"{request.url} {request.headers.get('referer')}"))
        page.goto(made["link"])
        page.wait_for_url(f"**/{course_page(MINE)}")
        assert page.inner_text("h1") == MINE
        assert page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(255, 0, 0)"
        [cookie] = page.context.cookies()
        assert cookie["httpOnly"]
        assert cookie["path"] == f"/reports/weekly/courses/{MINE}"
        assert made["token"] not in f"{sent}{cookie}{page.url}{served.log.read_text()}"

        with_cookie = {"Cookie": f"{cookie['name']}={cookie['value']}"}
        refused(served.anyone.get("/reports/weekly/report.html", headers=with_cookie), 404)
        refused(served.anyone.get("/api/datasets", headers=with_cookie), 401)
        unsigned = {"Cookie": with_cookie["Cookie"].partition(".")[0] + "."}
        refused(served.anyone.get(page.url, headers=unsigned), 401)

        command(served.state, "revoke", made["link"])
        assert page.reload().status == 401
        page.goto(made["link"])
        page.get_by_text("was revoked").wait_for()

        page.goto(holder("--dataset", faculty).made["link"])
        page.get_by_role("link", name=THEIRS).click()
        assert page.inner_text("h1") == THEIRS


def test_tokens_expire_are_revoked_and_are_stored_as_digests(served, holder, faculty):
    client = holder("--dataset", faculty, "--expires", "2h", "--name", "the dean")
    made = client.made
    expires = datetime.fromisoformat(ok(client.get("/api/access"))["expires"])
    assert abs(expires - datetime.now(UTC) - timedelta(hours=2)) < timedelta(minutes=5)
    listed = command(served.state, "list")
    assert [one["name"] for one in listed if one["id"] == made["id"]] == ["the dean"]
    stored = "".join(f"{file}{file.read_text()}" for file in served.state.glob("tokens/*"))
    assert made["id"] in stored
    assert made["token"] not in f"{stored}{listed}"
    assert command(served.state, "revoke", made["id"]) == {"revoked": [made["id"]]}
    refused(client.get("/api/access"), 401)

    old = TokenStore(served.state).create(Grant("read", expires=datetime.now(UTC)))[0]
    refused(served.anyone.get("/api/access", headers={"Authorization": f"Bearer {old}"}), 401)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--course", MINE], "needs --dataset"),
        (["--dataset", "{}", "--course", "botanny"], "Did you mean 'botany'"),
        (["--dataset", "{}", "--course", MINE, "--write"], "can only read"),
        (["--dataset", "test-access-qqqq"], "no dataset"),
        (["--expires", "soon"], "such as 12h"),
        (["--expires", "2020-01-01"], "in the future"),
        (["--url", "logs.example.edu"], "such as https"),
        (["--url", "https://[logs"], "such as https"),
    ],
)
def test_a_token_that_would_not_work_is_not_made(faculty, tmp_path, flags, cause):
    with pytest.raises(InputError, match=cause):
        command(tmp_path, "create", *(flag.format(faculty) for flag in flags))
    assert command(tmp_path, "list") == []


def test_a_write_token_for_one_dataset_takes_a_platforms_statements(db, served, holder, faculty):
    name = f"test-access-{uuid4().hex[:12]}"
    secret = holder("--dataset", name, "--write").made["token"]
    statement = {
        "actor": {"mbox": "mailto:ann@example.org"},
        "verb": {"id": "http://example.org/verbs/viewed"},
        "object": {"id": "http://example.org/page"},
    }

    def post(user):
        return served.anyone.post("/xapi/statements", json=statement, auth=(user, secret))

    refused(post(faculty), 404)
    assert secret not in refused(post(secret), 400)
    assert len(ok(post(name))) == 1
    db.dataset(name).drop()
