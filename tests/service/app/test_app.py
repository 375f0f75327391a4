"""The routes of `pathloom app`, from signing in to the script that gives the same numbers again."""

import io
import runpy
import shutil
import tomllib
from uuid import uuid4

import pandas as pd
import psutil
import pytest

from pathloom.analyses.simulation import simulate_course
from pathloom.cypher.datasets import read_actors
from pathloom.cypher.views import read_loads
from pathloom.loaders.tables.options import option
from pathloom.service.app.doubts import Mention, mentions
from pathloom.service.app.kinds import KINDS
from pathloom.service.app.routes import bring, takeaway
from pathloom.service.features.catalog import jobs
from pathloom.service.questions.wording import topic_of
from support.cli import run
from support.service import ok, refused

FORUM = [["Post", "Forum"], ["Read forum", "Forum"], ["Ask tutor", ""]]


def uploaded_files(app, pathloom_home):
    return sorted(pathloom_home.glob(f"uploads/*-{app.process.pid}-*/*/*"))


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def preview(app, dataset, upload, kind="load", **options):
    return ok(app.send("app/preview", dataset, uploads=[upload], kind=kind, options=options))


def table(response):
    assert response.is_success, response.text
    return pd.read_csv(io.BytesIO(response.content), float_precision="round_trip")


@pytest.fixture(scope="module")
def course(app, files):
    """A log with grades, whose forum events were grouped by hand."""
    name = f"test-{uuid4().hex[:12]}"
    app.bring(name, files / "log [1].csv", gap=600)
    app.bring(name, files / "grades.csv", kind="load-actors")
    assert app.task(app.send("app/first-network", name, states=FORUM))["outcome"]["network"] == "default"
    return name


def test_every_kind_of_file_and_every_analysis_has_a_plain_name():
    assert {kind.name for kind in KINDS} == {name for name, job in jobs().items() if job.takes == "files"}
    unnamed = [name for name, job in jobs().items() if job.takes != "files" and topic_of(name) == "Other"]
    assert unnamed == ["matrix"]  # which takes a file, and so is never offered
    for kind in KINDS:
        assert kind.fields(()).keys() >= {*kind.roles, *kind.other_columns, *kind.settings}


@pytest.mark.parametrize("value", [None, True, False, "dmy", "%M:%S", "it's", "a\"b'c", "a\\b", "x (--y)"])
def test_an_option_is_found_in_a_message_as_it_was_spelled(value):
    message = f"The cell 'a=1 (--a 1)' is odd. Set {option('time_format', value)}, or not."
    assert mentions(message) == [Mention("time_format", value)]


def test_an_address_works_once_and_no_route_works_without_it(app):
    key = app.address().partition("#key=")[2]
    assert ok(app.anyone.post("/api/app/session", json={"key": key})) == {"token": app.tokens["write"]}
    assert "has been used" in refused(app.anyone.post("/api/app/session", json={"key": key}), 401)
    for route in (*bring.router.routes, *takeaway.router.routes):
        refused(app.anyone.request(*route.methods, f"/api/app{route.path}"), 401)
    listening = [one for one in psutil.Process(app.process.pid).net_connections() if one.status == "LISTEN"]
    assert [one.laddr.ip for one in listening] == ["127.0.0.1"]


@pytest.mark.parametrize("headers", [{"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}])
def test_another_sites_page_is_refused_even_with_the_token(app, headers):
    refused(app.writer.post("/api/app/uploads", params={"name": "a"}, content=b"a", headers=headers), 403)


def test_an_upload_has_a_limit_and_stays_only_in_the_apps_folder(app, pathloom_home):
    def send(name, content):
        return app.writer.post("/api/app/uploads", params={"name": name}, content=content)

    before = uploaded_files(app, pathloom_home)
    assert "4 MiB" in app.get("app/kinds")["limit"]
    for content in (bytes(4 * 2**20 + 1), iter([bytes(2**20)] * 5)):  # the second declares no size
        assert "up to 4 MiB" in refused(send("large.csv", content), 413)
    assert "cannot be a file's name" in refused(send("..", b"a"), 400)
    assert uploaded_files(app, pathloom_home) == before

    kept = ok(send("../../log.csv", bytes(4 * 2**20)))
    assert [path.name for path in uploaded_files(app, pathloom_home) if path not in before] == ["log.csv"]
    ok(app.writer.delete(f"/api/app/uploads/{kept['id']}"))
    assert uploaded_files(app, pathloom_home) == before
    assert "Choose the file again" in refused(app.send("app/preview", "d", uploads=[kept["id"]]), 404)


def test_each_doubt_is_a_question_whose_answers_get_the_file_read(
    app, database, dataset, tmp_path, pathloom_home
):
    rows = "".join(f"p{n % 2},q,{'Read' if n % 3 else 'Quiz'},03/04/2026 10:0{n}\n" for n in range(8))
    upload = app.upload(written(tmp_path, "doubtful.csv", "user,student,activity,time\n" + rows))
    options = {}
    for question, label in (
        ("Which column says who it is?", "Who acted: user"),
        ("Which comes first, the day or the month?", "Order of dates: month, day, year"),
    ):
        doubt = preview(app, dataset, upload, **options)["doubt"]
        assert doubt["question"] == question
        assert "--" not in doubt["text"]
        options |= next(answer["options"] for answer in doubt["answers"] if answer["label"] == label)

    failed = app.task(app.send("app/load", dataset, uploads=[upload], options={"actor": "user"}))
    assert failed["outcome"]["doubt"]["question"] == question
    assert dataset not in [row["dataset"] for row in app.get("datasets")]

    found = preview(app, dataset, upload, **options)
    assert "8 events of 2 people, in 2 sessions, from 2026-03-04" in found["facts"][0]
    assert found["head"]["roles"] == ["Who acted", "", "What happened", "When"]
    # What was previewed is not what is loaded, once an option has changed.
    options["date_order"] = "dmy"
    assert app.task(app.send("app/load", dataset, uploads=[upload], options=options))["status"] == "done"
    assert str(read_loads(database, dataset)[0]["first_event"]).startswith("2026-04-03")
    assert "doubtful.csv" not in [path.name for path in uploaded_files(app, pathloom_home)]


def test_a_value_that_was_refused_is_not_offered_as_the_answer(app, dataset, files):
    doubt = preview(app, dataset, app.upload(files / "log [1].csv"), time_format="%Q")["doubt"]
    assert (doubt["answers"], [field["name"] for field in doubt["fields"]]) == ([], ["time_format"])


def test_a_workbook_asks_for_its_sheet_and_a_picture_is_refused(app, dataset, simulated, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for sheet in ("spring", "autumn"):
            simulated.head(20).to_excel(book, sheet_name=sheet, index=False)
    doubt = preview(app, dataset, app.upload(tmp_path / "two.xlsx"))["doubt"]
    assert [answer["options"] for answer in doubt["answers"]] == [{"sheet": "spring"}, {"sheet": "autumn"}]
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    upload = app.upload(tmp_path / "photo.png")
    assert "photo.png" in preview(app, dataset, upload)["doubt"]["text"]
    assert "query" in refused(app.send("app/preview", dataset, uploads=[upload], options={"query": "x"}), 400)


def test_a_later_file_adds_to_the_dataset_in_its_states_and_the_dataset_can_go(app, dataset, tmp_path):
    def week(day, *actions):
        rows = "".join(f"p,{action},2026-03-{day} 10:0{n}\n" for n, action in enumerate(actions))
        return written(tmp_path, f"{day}.csv", "student,activity,time\n" + rows)

    app.bring(dataset, week(10, "Video", "Clip", "Quiz"))
    app.task(app.send("app/first-network", dataset, states=[["Video", "Watch"], ["Clip", "Watch"]]))
    rows = app.bring(dataset, week(17, "Clip", "Quiz", "Essay"))["states"]["rows"]
    assert {row["event"]: row["state"] for row in rows} == {"Clip": "Watch", "Quiz": "Quiz", "Essay": "Essay"}
    app.task(app.send("app/first-network", dataset))
    counts = table(app.send("table", dataset)).set_index(["source", "target"])["count"]
    assert counts.to_dict() == {("Watch", "Watch"): 1, ("Watch", "Quiz"): 2, ("Quiz", "Essay"): 1}

    assert app.task(app.writer.delete("/api/app/dataset", params={"dataset": dataset}))["status"] == "done"
    assert dataset not in [row["dataset"] for row in app.get("datasets")]


@pytest.mark.parametrize(
    ("kind", "text", "offered"),
    [
        (
            "load-survey",
            "a,b,c\n" + "".join(f"{n % 7},{n % 7 + n % 3},{n % 5}\n" for n in range(60)),
            "glasso",
        ),
        (
            "load-contacts",
            "t,i,j\n" + "".join(f"{1385982020 + 20 * n},{n % 3},4\n" for n in range(9)),
            "expsbm",
        ),
        ("load-ties", "sender,receiver\n1,2\n2,3\n3,1\n", "p2"),
    ],
    ids=["survey", "contacts", "ties"],
)
def test_other_data_come_the_same_way_and_get_their_own_analyses(app, dataset, tmp_path, kind, text, offered):
    options = {"resolution": 20} if kind == "load-contacts" else {}
    assert "rows" in app.bring(dataset, written(tmp_path, "data.csv", text), kind=kind, **options)["facts"][0]
    network = app.task(app.send("app/first-network", dataset))["outcome"]["network"]
    assert (network is not None) == (kind == "load-survey")
    names = [one["name"] for one in app.get("offers", dataset=dataset, network=network)["analyses"]]
    assert offered in names
    assert not {"network", "hon", "frequencies"} & set(names)


def test_the_preview_shows_the_columns_that_a_table_of_facts_is_read_by(app, course, files):
    upload = app.upload(files / "grades.csv")
    for kind in ("load-actors", "load-enrolments"):
        roles = preview(app, course, upload, kind)["head"]["roles"]
        assert roles == ["Learner's id", "Facts to store", "Facts to store"]


@pytest.mark.parametrize("pseudonymise", [False, True])
def test_the_preview_counts_the_rows_of_grades_that_the_load_will_match(
    app, database, dataset, tmp_path, pseudonymise
):
    rows = "".join(f"{who},Quiz,2026-03-10 10:0{n}\n" for n in range(2) for who in ("ann", "bo", "cy"))
    log = written(tmp_path, "log.csv", "student,activity,time\n" + rows)
    app.bring(dataset, log, pseudonymise=pseudonymise)
    grades = written(tmp_path, "grades.csv", "student,login,grade\nann,a1,7\nbo,b2,8\nzed,z3,9\n")
    upload = app.upload(grades)
    for kind, fate in (("load-actors", "will be left out"), ("load-enrolments", "have no events")):
        assert preview(app, dataset, upload, kind, actor="student")["facts"] == [
            f"grades.csv: 2 of 3 rows match someone in the dataset. The rest {fate}: 'zed'. "
            "1 person has no row."
        ]
    doubt = preview(app, dataset, upload, "load-actors", actor="login")["doubt"]
    assert "No row of grades.csv matches" in doubt["text"]
    assert [field["name"] for field in doubt["fields"]] == ["actor"]

    asked = {"uploads": [upload], "kind": "load-actors", "options": {"actor": "student"}}
    app.task(app.send("app/load", dataset, **asked))
    assert sum("attr_grade" in actor for actor in read_actors(database, dataset)) == 2


def test_a_matrix_becomes_a_network_and_says_what_it_would_replace(app, dataset, tmp_path):
    matrix = written(tmp_path, "matrix.csv", ",a,b\na,0.25,0.75\nb,1,0\n")
    assert not app.bring(dataset, matrix, kind="load-matrix", name="given")["notes"]
    assert (
        app.task(app.send("app/first-network", dataset, loaded="load-matrix"))["outcome"]["network"]
        == "given"
    )
    again = preview(app, dataset, app.upload(matrix), "load-matrix", name="given")
    assert "replaces the network given" in again["notes"][0]["text"]


def test_a_grade_book_shows_what_it_will_store_and_offers_its_total(app, dataset, files, simulated, tmp_path):
    people = simulated[["student", "grade"]].drop_duplicates()
    book = people.assign(email=people["student"].astype(str) + "@example.org")
    book["Course total"] = book["grade"]
    book.rename(columns={"grade": "Essay grade"}).to_csv(tmp_path / "book.csv", index=False)
    app.bring(dataset, files / "log [1].csv")
    [note] = preview(app, dataset, app.upload(tmp_path / "book.csv"), "load-actors")["notes"]
    assert "'email'" in str(note)
    assert "['Essay grade', 'Course total']" in str(note)

    app.bring(dataset, tmp_path / "book.csv", kind="load-actors")
    app.task(app.send("app/first-network", dataset))
    questions = {one["id"]: one for one in app.get("offers", dataset=dataset, network="default")["questions"]}
    assert questions["grade"]["options"] == {"outcome": "Course total"}


def test_a_question_is_about_the_network_on_screen(app, course):
    assert app.ask(course, "network", name="long", min_length=8)["networks"] == ["long"]
    questions = {one["id"]: one for one in app.get("offers", dataset=course, network="long")["questions"]}
    assert not [one["why_not"] for one in questions.values() if one["why_not"]]
    assert questions["grade"]["options"] == {"outcome": "grade"}
    assert questions["differ"]["options"] == {"by": ["group"]}

    answer = app.ask(course, "compare", "long", by=["group"], seed=1)
    assert "control and prompted" in answer["sentence"]
    compared = table(app.send("table", course, answer=answer["id"]))
    shown = table(app.send("table", course, network="long"))["count"].sum()
    assert (compared["count_a"] + compared["count_b"]).sum() == shown
    assert shown < table(app.send("table", course))["count"].sum()

    comparison = answer["networks"][-1]
    assert "bootstrap" not in str(app.get("offers", dataset=course, network=comparison)["analyses"])
    assert "needs a network" in refused(app.send("run", course, job="bootstrap", network=comparison), 400)


def test_a_replacement_is_announced_and_a_first_result_is_not(app, course):
    def replaces(job, **options):
        return " ".join(ok(app.send("plan", course, job=job, network="default", options=options))["replaces"])

    assert not replaces("bootstrap")
    app.ask(course, "bootstrap", iterations=200)
    assert "Intervals of edges" in replaces("bootstrap", iterations=300)
    assert "Intervals of edges" in replaces("assess")
    assert "replaces the network default" in replaces("network", min_length=3)
    assert not replaces("network", min_length=3, name="another")
    assert "reads no files" in refused(
        app.send("plan", course, job="network", options={"states": "a.csv"}), 400
    )


def test_an_answer_leads_to_its_own_network_and_a_question_keeps_its_own_seed(app, dataset, files):
    app.bring(dataset, files / "log [1].csv")
    for name, seed in (("first", 5), ("second", 7)):
        app.ask(dataset, "network", None, name=name, min_length=seed)
        app.ask(dataset, "bootstrap", name, iterations=200, seed=seed)
    assert app.ask(dataset, "network", "first")["networks"] == ["first"]  # which was up to date
    assert app.ask(dataset, "bootstrap", "first", iterations=200)["options"]["seed"] == 5

    started = app.send("run", dataset, job="summary", network="first")
    assert started.headers["Location"] == f"/api/jobs/{app.ended(ok(started))['id']}"


def test_a_figure_takes_pythons_options_in_each_format(app, course):
    options = {"title": "<b>Mine</b>", "figsize": "5x6", "labels": "Quiz=Test"}
    svg, png, pdf = (app.send("figure", course, format=one, options=options) for one in ("svg", "png", "pdf"))
    assert 'width="360pt" height="432pt"' in svg.text
    assert "&lt;b&gt;Mine" in svg.text
    assert ">Test<" in svg.text
    assert [int.from_bytes(png.content[at : at + 4]) for at in (16, 20)] == [1500, 1800]
    assert pdf.content.startswith(b"%PDF")
    assert "layout" in [field["name"] for field in ok(app.send("figure/options", course))]
    assert "not a colour" in refused(app.send("figure", course, options={"colors": "nocolour"}), 400)
    assert "at most" in refused(app.send("figure", course, format="png", options={"figsize": "40x40"}), 400)


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_the_script_and_the_job_file_give_the_same_numbers_again(app, course, files, tmp_path):
    def stored(dataset):
        names = [one["name"] for one in app.get("networks", dataset=dataset)["networks"]]
        return {name: app.send("table", dataset, network=name).content for name in names}

    def saved(what, dataset):
        return app.writer.get(f"/api/app/{what}", params={"dataset": course}).text.replace(course, dataset)

    app.ask(course, "bootstrap", iterations=200)
    compared = app.send("table", course, answer=app.ask(course, "compare", by=["group"])["id"]).content
    expected = stored(course)
    assert b"ci_lower" in expected["default"]
    folder = shutil.copytree(files, tmp_path / "again")

    runpy.run_path(written(folder, "again.py", saved("script", f"{course}-script")))
    assert stored(f"{course}-script") == expected
    assert compared in [path.read_bytes() for path in folder.glob("results/*compare.csv")]

    run("run", written(folder, "again.toml", saved("job-file", f"{course}-job")))
    assert stored(f"{course}-job") == expected
    assert "Forum" in (folder / "report/report.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_the_script_and_the_job_file_raise_the_same_alerts_again(app, dataset, tmp_path):
    def raised(name):
        return [(alert["kind"], alert["week"], alert["target"]) for alert in app.get("alerts", dataset=name)]

    log = simulate_course(students=20, weeks=12)[["student", "time", "activity"]]
    late = log["time"] > log["time"].min() + pd.Timedelta(weeks=10)
    few = log["student"].isin(log["student"][late].value_counts().index[:4])
    log.assign(activity=log["activity"].astype(str).mask(late & few, "Wiki")).to_csv(
        tmp_path / "log.csv", index=False
    )
    app.bring(dataset, tmp_path / "log.csv")
    app.task(app.send("app/first-network", dataset))
    app.ask(dataset, "alerts", min_actors=2)  # the default of five would raise none
    app.ask(dataset, "alerts")
    assert "Wiki" in [target for _, _, target in raised(dataset)]

    def saved(what):
        text = app.writer.get(f"/api/app/{what}", params={"dataset": dataset}).text
        return text.replace(dataset, f"{dataset}-{what}")

    runpy.run_path(written(tmp_path, "again.py", saved("script")))
    run("run", written(tmp_path, "again.toml", saved("job-file")))
    assert raised(f"{dataset}-script") == raised(f"{dataset}-job-file") == raised(dataset)


def test_the_report_is_a_page_of_its_own(app, course):
    report = app.writer.get("/api/app/report", params={"dataset": course, "network": "default"})
    assert report.headers["Content-Disposition"].endswith("-report.html")
    assert "Forum" in report.text


def test_what_was_erased_is_in_no_answer_and_no_script_loads_it_again(app, db, dataset, files):
    app.bring(dataset, files / "log [1].csv")
    answer = app.ask(dataset, "network", None)
    job_file = app.writer.get("/api/app/job-file", params={"dataset": dataset})
    assert "load" in tomllib.loads(job_file.text)
    db.dataset(dataset).trim(since="2026-09-21")
    refused(app.send("table", dataset, answer=answer["id"]), 404)
    assert "load" not in tomllib.loads(app.writer.get("/api/app/job-file", params={"dataset": dataset}).text)
