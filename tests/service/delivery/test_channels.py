"""Mail and webhooks against real servers, with no database."""

import re
import socket
from contextlib import suppress
from uuid import uuid4

import pytest

from pathloom import InputError
from pathloom.service.delivery.channel import Parcel
from pathloom.service.delivery.dispatch import dispatch
from pathloom.service.delivery.due import post_parcel
from pathloom.service.delivery.failures import noticing_a_kill, telling_of_failure
from pathloom.service.delivery.ledger import ledger_of
from pathloom.service.delivery.letters import letter
from pathloom.service.delivery.mailboxes import Mailbox, mailboxes
from pathloom.service.delivery.notices import Item, Notice
from pathloom.service.delivery.options import MailOptions, WebhookOptions
from pathloom.service.delivery.smtp import MailServer
from pathloom.service.delivery.webhook import Webhook
from pathloom.service.jobfile.plan import read_job_file
from support.receivers import certificates, mail_server, webhook_receiver

NOTICE = Notice("News", [Item("Something happened.")], {"event": "alerts"})
LOGIN = ("reports", "pässword/@#1")


@pytest.fixture
def ledger():
    with ledger_of(uuid4().hex) as opened:
        yield opened


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("tls"))


def mail(url, *, to=("a@example.edu",), notice=NOTICE, ledger=None, **table):
    options = MailOptions(**{"server": url, "from": "reports@example.edu", "alerts": to, **table})
    parcels = [
        Parcel(
            (one,), "News", lambda one=one: letter(options, Mailbox(one), notice, "1", why="as asked"), one
        )
        for one in to
    ]
    return dispatch(MailServer(options), parcels, ledger)


def post(url, *, notice=NOTICE, ledger=None, **table):
    options = WebhookOptions(url=url, **table)
    return dispatch(Webhook(options), [post_parcel(options, notice, ["key"])], ledger)


def reason(outcome):
    assert not outcome.sent
    return str(outcome.failed[0][1])


@pytest.mark.parametrize(
    ("kind", "without", "auth", "used"),
    [
        ("starttls", [], "password", "PLAIN"),
        ("starttls", ["PLAIN"], "password", "LOGIN"),
        ("starttls", [], "xoauth2", "XOAUTH2"),
        ("smtps", [], "password", "PLAIN"),
    ],
)
def test_mail_goes_over_tls_with_a_login(tls, monkeypatch, kind, without, auth, used):
    monkeypatch.setenv("SMTP_PASSWORD", LOGIN[1])
    with mail_server(**{kind: tls[0]}, login=LOGIN, without=without) as inbox:
        to = ["a@example.edu", "b@example.edu"]
        mail(inbox.url, to=to, user=LOGIN[0], password="env:SMTP_PASSWORD", auth=auth, ca_file=tls[1])
    assert [(one.recipients, one.encrypted) for one in inbox.mails] == [([one], True) for one in to]
    assert inbox.logins == [used]


def test_a_password_goes_only_to_a_trusted_server_over_tls(tls, tmp_path, inbox):
    login = {"user": LOGIN[0], "password": LOGIN[1]}
    assert "offers no TLS" in reason(mail(inbox.url, **login))
    assert "never sent without TLS" in reason(mail(inbox.url, **login, tls=False))
    assert "offers no TLS" in reason(mail(inbox.url, tls=True))
    context, authority = certificates(tmp_path, "other.example.edu")
    with mail_server(starttls=context, login=LOGIN) as other:
        assert "is not trusted" in reason(mail(other.url, **login, ca_file=tls[1]))
        assert "mismatch" in reason(mail(other.url, **login, ca_file=authority))
    assert inbox.logins == inbox.mails == other.logins == other.mails == []


def test_a_wrong_password_is_tried_once_and_never_quoted(tls):
    with mail_server(starttls=tls[0], login=LOGIN) as inbox:
        url = inbox.url.replace("//", "//reports:hunter%402@")
        said = reason(mail(url, to=["a@example.edu", "b@example.edu"], ca_file=tls[1]))
    assert said == f"{inbox.url} refused the login: 535 *** is wrong"
    assert len(inbox.logins) == 1


def test_one_refused_address_stops_no_other_and_a_passing_refusal_is_tried_again(inbox, ledger):
    inbox.refusals["gone@example.edu"] = "550 No such user"
    replies = ["451 Try later", None, "421 Too many messages"]
    inbox.on_data = lambda _: replies.pop(0) if replies else None
    to = [f"{name}@example.edu" for name in ("a", "gone", "b", "c", "d")]
    outcome = mail(inbox.url, to=to, ledger=ledger)
    assert sorted(one.recipients[0][0] for one in inbox.mails) == ["a", "b", "c", "d"]
    assert [(one.recipient, error.passing) for one, error in outcome.failed] == [("gone@example.edu", False)]
    assert [ledger.state(one) for one in to] == ["sent", None, "sent", "sent", "sent"]


def test_a_server_that_is_down_leaves_everything_to_be_sent(ledger):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unheard.getsockname()[1]}"
        outcomes = mail(f"smtp://{place}", ledger=ledger), post(f"http://{place}/T0/s3cret", ledger=ledger)
    for outcome in outcomes:
        assert re.fullmatch(rf"No connection to \w+://{place}: [^/]+", reason(outcome))
        assert outcome.failed[0][1].passing
    assert ledger.state("a@example.edu") is ledger.state("key") is None


def test_a_message_without_an_answer_is_not_repeated(inbox, hook, ledger):
    inbox.on_data = lambda _: "hang up"
    hook.answers = ["hang up"]
    outcome = mail(inbox.url, to=["a@example.edu", "b@example.edu"], ledger=ledger)
    assert len(outcome.unconfirmed) == len(post(hook.url, ledger=ledger).unconfirmed) == 1
    assert len(inbox.mails) == len(hook.posts) == 1
    states = [ledger.state(key) for key in ("a@example.edu", "b@example.edu", "key")]
    assert states == ["unconfirmed", None, "unconfirmed"]


def test_a_mail_that_is_broken_off_before_it_is_recorded_does_not_arrive(inbox):
    def interrupt():
        raise KeyboardInterrupt

    options = MailOptions(**{"server": inbox.url, "from": "r@example.edu", "alerts": "a@example.edu"})
    with pytest.raises(KeyboardInterrupt):
        MailServer(options).send(
            Parcel((), "", lambda: b"Subject: half\r\n\r\n.\r\n", "a@example.edu"), interrupt
        )
    mail(inbox.url)
    assert [one.subject for one in inbox.mails] == ["News"]


@pytest.mark.parametrize(
    "name",
    [
        "STAT101\r\nBcc: other@example.edu\r\n\r\n.\r\nQUIT",
        "=?utf-8?q?x=0D=0ABcc:_other@example.edu?=",
        "<b>Tilastotiede</b> & 统计学\u2028" + "ä" * 150,
    ],
)
def test_a_name_stays_text_in_a_mail(inbox, name):
    sender = {"from": '"Dekaani, Åbo" <reports@example.edu>'}
    mail(inbox.url, notice=Notice(name, [Item(name)]), **sender)
    [got] = inbox.mails
    assert got.raw.isascii()
    assert got.subject == " ".join(name.split())
    assert "Bcc" not in got.message
    assert got.message["From"].addresses[0].display_name == "Dekaani, Åbo"
    assert name.split()[-1] in got.text
    assert "<b>" not in got.html


@pytest.mark.parametrize(
    "cell",
    ["Ann Lee", "a@example.edu\nBcc: b@example.edu", "a@example.edu> NOTIFY=x", "ä@example.edu", "a@b..c"],
)
def test_what_is_no_address_is_refused(cell):
    with pytest.raises(InputError, match="is not a mail address"):
        mailboxes(cell)


def test_a_cell_may_hold_several_addresses():
    found = mailboxes(
        "Ann Lee <ann@example.edu>; o'neil@example.edu\nmailto:bo@bücher.example cy@example.edu,"
    )
    expected = ["ann@example.edu", "o'neil@example.edu", "bo@xn--bcher-kva.example", "cy@example.edu"]
    assert [box.address for box in found] == expected


def test_a_webhook_is_tried_again_under_one_key(tls, monkeypatch):
    with webhook_receiver(tls[0]) as hook:
        monkeypatch.setenv("HOOK", f"{hook.url}/T0/s3cret?sig=a%2Fb")
        assert "is not trusted" in reason(post("env:HOOK"))
        hook.answers = [503, 429]
        assert post("env:HOOK", token="t0ken", ca_file=tls[1]).sent
    assert hook.posts == [{"event": "alerts", "text": "News\n\nSomething happened."}]
    sent = [(path, headers["Authorization"], headers["Idempotency-Key"]) for path, headers in hook.requests]
    assert sent == [("/T0/s3cret?sig=a%2Fb", "Bearer t0ken", sent[0][2])] * 3


@pytest.mark.parametrize("status", [302, 404])
def test_a_webhook_that_refuses_is_named_by_its_host_alone(hook, ledger, status):
    hook.answers = [status]
    said = reason(post(f"{hook.url}/s3cret".replace("//", "//me:pa55@"), ledger=ledger))
    assert said.startswith(f"{hook.url} answered {status}")
    assert "s3cret" not in said
    assert [headers["Authorization"] for _, headers in hook.requests] == ["Basic bWU6cGE1NQ=="]
    assert ledger.state("key") is None


def test_a_name_is_no_markup_in_a_chat(hook):
    name = "<!channel> @all [x](y)"
    for form in ("slack", "teams"):
        post(hook.url, notice=Notice(name, []), format=form)
    slack, teams = hook.posts
    assert slack["text"] == "&lt;!channel&gt; @\N{ZERO WIDTH SPACE}all [x](y)"
    assert teams["attachments"][0]["content"]["body"][0]["inlines"] == [{"type": "TextRun", "text": name}]


def plan_of(folder, tables):
    (folder / "job.toml").write_text(f'dataset = "{uuid4().hex}"\n[network]\n{tables}')
    return read_job_file(folder / "job.toml")


MAIL = '[mail]\nfrom = "r@example.edu"\nserver = "smtp://u:s3cret@127.0.0.1"\n'


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        (MAIL, "It sends nothing"),
        (MAIL + 'to = "a@example.edu"', "say who gets what"),
        (MAIL + 'alert = "a@example.edu"', "Did you mean 'alerts'"),
        (MAIL + 'alerts = "office"', "'office' is not a mail address"),
        (MAIL + 'courses = "email"\n[report]', 'by = "course"'),
        (MAIL + 'report = "a@example.edu"', "Add a [report]"),
        (MAIL + 'alerts = "a@example.edu"\npassword = ["s3cret"]', "one text in quotes"),
        (MAIL.replace("smtp://", "") + 'alerts = "a@example.edu"', "server is smtp://"),
        (MAIL.replace("s3cret", "s3cret/x") + 'alerts = "a@example.edu"', "write @ as %40"),
        ('[mail]\nalerts = "a@example.edu"', "The key server is required"),
        ('[webhook]\nurl = "file:///s3cret"', "url begins with https://"),
        ('[[webhook]]\nurl = "env:HOOK"\nsend = "reports"', "[[webhook]] number 1"),
        ('[mails]\nalerts = "a@example.edu"', "Did you mean 'mail'"),
    ],
)
def test_a_mistake_in_the_job_file_is_named_and_no_secret_is(tmp_path, tables, words):
    with pytest.raises(InputError, match=re.escape(words)) as refusal:
        plan_of(tmp_path, tables)
    assert "s3cret" not in str(refusal.value)


def test_a_failure_is_told_once_and_its_reason_only_by_mail(tmp_path, inbox, hook):
    plan = plan_of(
        tmp_path,
        f'[mail]\nserver = "{inbox.url}"\nfrom = "r@example.edu"\nfailures = "it@example.edu"\n'
        f'[webhook]\nurl = "{hook.url}/s3cret"',
    )
    assert "s3cret" not in repr(plan)

    def run(error=None):
        with suppress(InputError, KeyError), telling_of_failure(plan), noticing_a_kill(plan):
            if error:
                raise error
        return len(inbox.mails), len(hook.posts)

    bad_row = "Row 3 has the actor 'Ann Lee'."
    assert [run(), run(InputError(bad_row)), run(InputError(bad_row))] == [(0, 0), (1, 1), (1, 1)]
    assert [run(), run(InputError(bad_row)), run(KeyError("s3cret"))] == [(1, 1), (2, 2), (3, 3)]
    assert inbox.mails[0].subject == "Pathloom: a run of job.toml failed"
    assert bad_row in inbox.mails[0].text
    assert hook.posts[0]["event"] == "failure"
    assert "Ann Lee" not in str(hook.posts)
    assert "s3cret" not in inbox.mails[2].text
