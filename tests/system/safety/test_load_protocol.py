"""Every safeguard of a load, over every kind of data."""

import ast
import hashlib
from pathlib import Path

import pandas as pd
import pytest

from pathloom import loaders
from pathloom.cypher import room
from pathloom.errors import DiskFullError, InputError
from pathloom.service.features.events.load import set_aside_folder
from support.loaders import KINDS, id_in, load
from support.servers import cypher

pytestmark = pytest.mark.notes("The times are small numbers")

ANN = "ann.lee@example.org"
OTHERS = ["Bo Lindqvist", "Cy Okafor", "Di Varga"]
CLASS = [ANN, "00420017", "Eve  Marsh", *OTHERS]
RESPELLED = ["Ann.Lee@Example.org", "420017", "EVE MARSH", *OTHERS]

every_kind = pytest.mark.parametrize("kind", KINDS)
every_kind_that_brings_people = pytest.mark.parametrize("kind", [k for k in KINDS if k != "actor table"])
with_and_without_pseudonyms = pytest.mark.parametrize("hidden", [False, True], ids=["clear", "pseudonyms"])


@pytest.fixture
def course(db, dataset, monkeypatch):
    """A dataset on the shared server, whose store `forget` must not rebuild."""
    monkeypatch.setattr("pathloom.service.privacy.forget.managed_server", lambda _: None)
    return db.dataset(dataset)


def state(course):
    """The dataset's revision, actors and loads, and the number of its staged nodes."""
    [found] = cypher(
        course.connection.database,
        """OPTIONAL MATCH (d:Dataset {name: $name})
        RETURN d.revision AS revision, COUNT { (:PathloomStaged {dataset: $name}) } AS staged,
          COLLECT { MATCH (d)-[:HAS_ACTOR]->(a) RETURN a {.*, links: COUNT { (a)--() }}
                    ORDER BY a.id } AS actors,
          COLLECT { MATCH (d)-[:HAS_LOAD]->(l) RETURN properties(l) ORDER BY l.revision } AS loads""",
        name=course.name,
    )
    return found


def refused(course, kind, people, message, error=InputError, **options):
    before = state(course)
    with pytest.raises(error, match=message):
        load(course, kind, people, week=1, **options)
    assert state(course) == before


@every_kind
def test_a_load_is_recorded_once_and_accounts_for_every_row(course, kind):
    load(course, kind, CLASS)
    load(course, kind, CLASS, week=1)
    after = state(course)
    assert (after["revision"], len(after["actors"]), after["staged"]) == (2, 6, 0)
    assert [(own["rows"], own["added"], own["repeated"]) for own in after["loads"]] == [(6, 6, 0)] * 2
    assert len({own["digest"] for own in after["loads"]}) == 2
    load(course, kind, CLASS, week=1)
    assert state(course) == after


@every_kind
def test_a_load_that_fails_or_cannot_fit_stores_nothing(course, kind, monkeypatch):
    load(course, kind, OTHERS)
    before = state(course)
    with monkeypatch.context() as patch:
        patch.setattr("pathloom.cypher.people.set_plain_ids", lambda *_: 1 / 0)  # the very last step
        with pytest.raises(ZeroDivisionError):
            load(course, kind, CLASS, week=1)
    load(course, kind, OTHERS)
    assert state(course) == before
    refused(course, kind, [*OTHERS, "x" * 1001], "the limit is 1,000")
    monkeypatch.setattr(room, "RESERVE", 0)
    monkeypatch.setattr(room, "free", lambda _: room.LAST_RESERVE + 100_000)
    refused(course, kind, CLASS, "too full for this load", DiskFullError)


@every_kind
def test_another_key_is_refused(course, kind, monkeypatch):
    load(course, kind, CLASS, pseudonymise=True)
    monkeypatch.setenv("PATHLOOM_KEY", "another key")
    refused(course, kind, CLASS, "another pseudonym key", pseudonymise=True)


@every_kind_that_brings_people
def test_another_key_is_refused_where_the_forgotten_would_return(course, kind, monkeypatch):
    load(course, kind, CLASS)
    course.forget(id_in(kind, ANN))
    course.drop()
    monkeypatch.setenv("PATHLOOM_KEY", "another key")
    refused(course, kind, CLASS, "another pseudonym key")


@every_kind_that_brings_people
@pytest.mark.parametrize("first", ["same kind", "another kind"])
def test_names_and_pseudonyms_never_meet_in_a_dataset(course, kind, first):
    first = kind if first == "same kind" else "survey" if kind == "contacts" else "contacts"
    load(course, first, CLASS)
    refused(course, kind, CLASS, "has pseudonyms for actors", pseudonymise=True)
    course.drop()
    load(course, first, CLASS, pseudonymise=True)
    refused(course, kind, CLASS, "pseudonyms", pseudonymise=False)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("events", "posts")])
def test_a_table_joins_pseudonyms_as_pseudonyms(course, kind):
    load(course, "events", CLASS, pseudonymise=True)
    assert load(course, kind, CLASS, week=1) == []
    after = state(course)
    assert len(after["actors"]) == (12 if kind == "ties within networks" else 6)
    assert not [person for person in CLASS if person in repr(after)]


@every_kind
@with_and_without_pseudonyms
def test_ids_that_have_lost_their_zeros_are_refused(course, kind, hidden):
    load(course, kind, ["0071", "0072", "0073", "8000"], pseudonymise=hidden)
    refused(course, kind, ["71", "72", "73", "8000"], "3 new ids differ", pseudonymise=hidden)


@pytest.mark.parametrize(
    "kind", [kind for kind in KINDS if kind not in ("posts", "actor table", "enrolments")]
)
@with_and_without_pseudonyms
def test_a_stored_id_in_another_letter_case_is_in_doubt(course, kind, hidden):
    load(course, kind, OTHERS, pseudonymise=hidden)
    refused(course, kind, ["bo lindqvist", *OTHERS[1:]], "may be one or two", pseudonymise=hidden)


@with_and_without_pseudonyms
@pytest.mark.parametrize("kind", ["actor table", "enrolments"])
def test_a_table_of_facts_finds_a_stored_id_in_another_letter_case(course, kind, hidden):
    load(course, "events", OTHERS, pseudonymise=hidden)
    assert load(course, kind, [person.upper() for person in OTHERS], week=1) == []
    assert len(state(course)["actors"]) == len(OTHERS)


@every_kind
@with_and_without_pseudonyms
@pytest.mark.notes(
    "forgotten actors are left out with their ties", "ids are a forgotten one in another spelling"
)
def test_the_forgotten_stay_out_in_any_spelling(course, kind, hidden, tmp_path):
    load(course, kind, CLASS, pseudonymise=hidden)
    assert course.forget([id_in(kind, person) for person in CLASS[:3]]).actors == 3
    remaining = [actor["id"] for actor in state(course)["actors"]]
    lost_rows = 4 if KINDS[kind][3] == 2 else 3  # three in a row touch four pairs of the ring
    for week, people in enumerate([CLASS, RESPELLED], 1):
        file = tmp_path / f"week_{week}_{people[0]}.csv"
        reasons = load(course, kind, people, week=week, file=file, pseudonymise=hidden)
        assert reasons == ["forgotten actor"] * lost_rows
    after = state(course)
    assert [actor["id"] for actor in after["actors"]] == remaining
    assert [own["added"] + own["rejected"] for own in after["loads"][1:]] == [6, 6]
    listed = [path.read_text(encoding="utf-8") for path in set_aside_folder(course.name).glob("*")]
    assert listed or kind == "posts"
    for trace in ("ann.lee", "420017", "marsh"):
        assert trace not in repr((after, listed)).lower()


@every_kind_that_brings_people
@with_and_without_pseudonyms
@pytest.mark.notes(
    "forgotten actors are left out with their ties", "ids are a forgotten one in another spelling"
)
def test_the_forgotten_stay_out_after_a_drop_and_a_change_of_pseudonyms(course, kind, hidden):
    """They are forgotten by their stored ids, so behind pseudonyms their names are never given."""
    load(course, kind, OTHERS, pseudonymise=hidden)
    others = {actor["id"] for actor in state(course)["actors"]}
    load(course, kind, CLASS, week=1, pseudonymise=hidden)
    course.forget({actor["id"] for actor in state(course)["actors"]} - others)
    for people in (CLASS, RESPELLED):
        course.drop()
        load(course, kind, people, pseudonymise=not hidden)
        assert len(state(course)["actors"]) == 3


@every_kind
@pytest.mark.notes(
    "forgotten actor is left out with their ties",
    "id is a forgotten one in another spelling",
    "of the dataset",
)
def test_someone_forgotten_in_one_kind_of_data_stays_out_of_the_others(course, kind):
    first = "contacts" if kind == "ties within networks" else "ties within networks"
    load(course, "events", OTHERS)
    load(course, first, [ANN, *OTHERS])
    course.forget(ANN)
    assert set(load(course, kind, [RESPELLED[0], *OTHERS], week=1)) == {"forgotten actor"}
    assert "ann.lee" not in repr(state(course)).lower()


@every_kind
@pytest.mark.notes(
    "forgotten actor is left out with their ties",
    "id is a forgotten one in another spelling",
    "of the dataset",
)
def test_a_tombstone_with_only_a_digest_still_works(course, kind):
    load(course, kind, CLASS)
    course.forget(id_in(kind, "00420017"))
    older = "MATCH (t:Tombstone {dataset: $name}) SET t = t {.dataset, .kind, .digest}"
    cypher(course.connection.database, older, name=course.name)
    assert set(load(course, kind, CLASS, week=1)) == {"forgotten actor"}
    assert course.forget(id_in(kind, "00420017")).actors == 0  # which teaches it the other spellings
    assert set(load(course, kind, ["420017", *OTHERS], week=2)) == {"forgotten actor"}


@every_kind_that_brings_people
@with_and_without_pseudonyms
@pytest.mark.notes("forgotten actor is left out with their ties")
def test_someone_else_with_a_like_id_is_not_forgotten(course, kind, hidden):
    people = ["007", "7", *OTHERS]
    load(course, kind, people, pseudonymise=hidden)
    assert "1 other actor with the same id" in str(course.forget(id_in(kind, "007")))
    assert load(course, kind, people[1:], week=1, pseudonymise=hidden) == []
    course.drop()
    load(course, kind, people, pseudonymise=not hidden)
    assert len(state(course)["actors"]) == 4


@pytest.mark.notes("Labels that differ only in letter case", "lacks 1 of the dataset")
def test_no_note_quotes_a_file_that_is_named_for_someone_forgotten(course, tmp_path):
    load(course, "events", OTHERS)
    course.forget(OTHERS[0])
    tables = {
        "load": pd.DataFrame({"actor": OTHERS[1:], "action": ["quiz", "Quiz"], "time": "2026-02-02 10:00"}),
        "load-actors": pd.DataFrame({"actor": OTHERS[1:2], "grade": 4}),
    }
    for job, table in tables.items():
        table.to_csv(file := tmp_path / "from bo lindqvist.csv", index=False)
        [note] = course.run(job, file).notes
        assert "(forgotten)" in note
        assert "lindqvist" not in note


def test_a_forgotten_mailbox_stays_out_as_its_sha1(course):
    load(course, "events", CLASS, pseudonymise=True)
    course.forget(ANN)
    digest = hashlib.sha1(f"mailto:{ANN}".encode()).hexdigest()
    assert load(course, "posts", [digest, *OTHERS], week=1, pseudonymise=True) == ["forgotten actor"]


def test_the_files_of_one_load_are_compared_with_each_other(course):
    table = KINDS["contacts"][1]
    with pytest.raises(InputError, match="3 new ids differ from those of another file"):
        course.load_contacts(table(["01", "02", "03"], 0), table(["1", "2", "3"], 1))
    assert course.load_contacts(table(OTHERS, 0), table(OTHERS, 1)).added == 6


def test_the_graph_and_python_agree_on_which_ids_are_alike(course):
    ids = ["Ann Lee", "00A-7.b", "0 07", "Jörg  STRAUß", "ｑｕｉｚ.", "mailto:X@y.z", '["7B", "007"]', "İpek"]
    respelled = ["annlee", "a-7.B", "7", "JÖRG STRAUSS", "Quiz", "x@Y.z", '["7b", "7"]', "ipek"]
    load(course, "posts", ids)
    refused(course, "posts", [*respelled, "Ann Leeds", "70"], "8 new ids differ")


def test_an_older_pseudonym_learns_its_plain_id_from_a_later_load(course):
    load(course, "events", OTHERS, pseudonymise=True)
    older = "MATCH (d:Dataset {name: $name})-->(a:Actor) REMOVE a.plain_id, d.pseudonyms"
    cypher(course.connection.database, older, name=course.name)
    load(course, "events", OTHERS, week=1, pseudonymise=True)
    refused(course, "survey", [person.upper() for person in OTHERS], "3 new ids differ")


def test_an_older_dataset_with_clear_ties_beside_pseudonyms_takes_later_loads_of_each(course):
    load(course, "ties", OTHERS)
    older = "MATCH (d:Dataset {name: $name}) SET d.pseudonymous_tables = true"
    cypher(course.connection.database, older, name=course.name)
    refused(course, "ties", OTHERS, "ties were loaded with pseudonymise=False")
    load(course, "ties", OTHERS, week=1, pseudonymise=False)
    load(course, "survey", CLASS)
    assert (state(course)["revision"], len(state(course)["actors"])) == (3, 9)


def test_a_wide_file_without_ids_can_follow_another_behind_pseudonyms(course):
    for rows in ([["read", "quiz"], ["quiz", "read"]], [["post", "read", "post"]]):
        course.load(pd.DataFrame(rows).add_prefix("T"), format="wide", pseudonymise=True)
    assert len(state(course)["actors"]) == 3


def test_no_load_takes_the_lock_or_publishes_past_the_protocol():
    """A trim reads no file, so it has no people to check. Retention takes the lock to write one setting."""
    folder = Path(loaders.__file__).parent
    callers = {"Writer": set(), "publish": set()}
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and (name := ast.unparse(node.func).rpartition(".")[2]) in callers:
                callers[name].add(path.relative_to(folder).as_posix())
    assert callers["publish"] == {"common/protocol.py", "events/trimming/trim.py"}
    assert callers["Writer"] == callers["publish"] | {"courses/retention.py"}
