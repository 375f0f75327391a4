"""Learning record stores: Ralph, and a scripted server for what the specification has and Ralph lacks."""

from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import UUID

import httpx
import pytest

from pathloom.errors import InputError, SourceError
from pathloom.loaders.sources import lrs
from support.graph import stored_actions
from support.sources import TELLTALE, BrittleRelay, answering, ralph

START = datetime(2026, 9, 7, 10, tzinfo=UTC)


def statement(number, verb="A", **fields):
    return {
        "id": str(UUID(int=number + 1, version=4)),
        "actor": {"account": {"homePage": "https://lms.example", "name": "ann"}},
        "verb": {"id": f"https://verbs.example/{verb}"},
        "object": {"id": "https://lms.example/quiz"},
        "timestamp": (START + timedelta(seconds=number)).isoformat(),
        **fields,
    }


def actions(db, dataset):
    [sessions] = stored_actions(db, dataset).values()
    return "".join(sessions)


@pytest.mark.notes("does not say up to when it is complete", "Set aside", "Voiding statements", "tied pairs")
def test_ralph_is_read_page_by_page_with_what_is_sent_late_or_voided(db, dataset, tmp_path):
    with ralph(tmp_path) as url, BrittleRelay(urlsplit(url).port, after=6_000, cuts=2) as relay:
        relayed = url.replace(str(urlsplit(url).port), str(relay.port))

        def send(*statements):
            """Ralph's file backend can make its file but not add to it, so the posts' files are joined."""
            file = tmp_path / "fs_lrs.jsonl"
            earlier = file.read_bytes()
            file.unlink()
            httpx.post(f"{url}/statements", json=statements, trust_env=False).raise_for_status()
            file.write_bytes(earlier + file.read_bytes())

        # Two statements share each second, so only the order of their storing tells them apart.
        send(*(statement(n, "AB"[n % 2], timestamp=statement(n // 2 + 1)["timestamp"]) for n in range(1, 51)))
        assert db.load(relayed, dataset=dataset).last_load.added == 50
        assert (relay.cuts, actions(db, dataset)) == (0, "BA" * 25)

        voiding = statement(60) | {
            "verb": {"id": "http://adlnet.gov/expapi/verbs/voided"},
            "object": {"objectType": "StatementRef", "id": statement(50)["id"]},
        }
        send(statement(0, "L"), voiding)
        assert db.load(relayed, dataset=dataset).last_load.added == 1
        assert actions(db, dataset) == "L" + "BA" * 24 + "B"
        assert not db.load(relayed, dataset=dataset).last_load.changed

        with pytest.raises(InputError, match="refused the login: 401") as raised:
            db.load(url.replace("@", "x@"), dataset=dataset)
        assert TELLTALE not in str(raised.value)


class SpecifiedStore:
    """Answers as the specification says, with five statements a page. Statement n is stored at hour n."""

    def __init__(self):
        self.visible = set()
        self.complete_through = 0
        self.fails_at = None

    @staticmethod
    def hour(number):
        return START + timedelta(hours=number)

    def __call__(self, path):
        asked = dict(parse_qsl(urlsplit(path).query))
        since = datetime.fromisoformat(asked.get("since", "2000-01-01T00:00Z"))
        numbers = sorted(
            (n for n in self.visible if self.hour(n) > since), reverse=asked["ascending"] != "true"
        )
        skip = int(asked.get("skip", 0))
        page = numbers[skip : skip + 5]
        if self.fails_at in page:
            return 503, {}, None
        more = f"/xapi/statements?{urlencode(asked | {'skip': skip + 5})}" if numbers[skip + 5 :] else ""
        headers = {"X-Experience-API-Consistent-Through": self.hour(self.complete_through).isoformat()}
        return (
            200,
            headers,
            {"statements": [statement(n, stored=self.hour(n).isoformat()) for n in page], "more": more},
        )


def test_a_store_that_says_how_far_it_is_complete_is_read_from_there(db, dataset, monkeypatch):
    monkeypatch.setattr(lrs, "BATCH_BYTES", 2_000)
    store = SpecifiedStore()
    store.visible = {*range(1, 31)} - {20}
    store.complete_through = 19
    store.fails_at = 13
    with answering(store) as (port, _):
        url = f"http://key:secret@127.0.0.1:{port}/xapi/"
        with pytest.raises(SourceError, match=r"503.*The 10 new events before that are stored"):
            db.load(url, dataset=dataset)
        store.fails_at = None
        report = db.load(url, dataset=dataset).last_load
        assert (report.added, report.repeated) == (19, 1)
        store.visible.add(20)
        store.complete_through = 40
        assert db.load(url, dataset=dataset).last_load.added == 1
        report = db.load(url, dataset=dataset).last_load
        assert (report.added, report.repeated, report.totals["events"]) == (0, 1, 30)


def test_the_login_goes_to_no_other_server(db, dataset):
    with answering(lambda _: (200, {}, {"statements": []})) as (other, overheard):
        elsewhere = f"127.0.0.1:{other}/xapi/statements"
        answers = {
            "redirect on": (307, {"Location": f"http://{elsewhere}"}, None),
            "next page on http:": (200, {}, {"statements": [statement(1)], "more": f"//{elsewhere}"}),
            "never end": (200, {}, {"statements": [statement(1)], "more": "/xapi/statements"}),
            "without end": (302, {"Location": "/xapi/statements/"}, None),
            "not a page of xAPI": (200, {}, [1]),
            "is not a URL": (200, {}, {"statements": [], "more": ["/xapi/statements"]}),
            "Invalid port": (200, {}, {"statements": [], "more": "//127.0.0.1:next/xapi/statements"}),
        }
        for words, answer in answers.items():
            with answering(lambda _, answer=answer: answer) as (port, requests):
                with pytest.raises(InputError, match=words):
                    db.load(f"http://key:secret@127.0.0.1:{port}/xapi", dataset=dataset)
                assert requests[0][1]["Authorization"] == "Basic a2V5OnNlY3JldA=="
    assert not overheard
