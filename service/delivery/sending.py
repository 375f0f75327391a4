"""The last steps of a job file, which send its reports and alerts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.wording import counted
from pathloom.cypher.courses import read_courses
from pathloom.cypher.database import Database, Row
from pathloom.cypher.writer import Writer
from pathloom.errors import DeliveryError
from pathloom.service.delivery.channel import Channel, Parcel
from pathloom.service.delivery.dispatch import DryRun, Outcome, Sent, dispatch
from pathloom.service.delivery.due import Due
from pathloom.service.delivery.ledger import Ledger, ledger_of
from pathloom.service.delivery.links import remove_expired_links
from pathloom.service.delivery.smtp import MailServer
from pathloom.service.delivery.webhook import Webhook
from pathloom.service.jobfile.plan import Plan
from pathloom.service.jobfile.steps import Said, StepLog
from pathloom.service.privacy.alerts import shown_alerts
from pathloom.service.report.faculty.written import Page

_MOST_LISTED = 12


def deliver(database: Database, plan: Plan, pages: Sequence[Page], log: StepLog) -> None:
    """Send whatever has not been sent. One failure stops nothing else, and all are raised at the end."""
    delivery = plan.delivery
    if (identity := _identity(database, plan.dataset)) is None:
        return
    with ledger_of(plan.dataset) as ledger:
        due = Due(plan, Sent(ledger, delivery), identity, _unsent_alerts(database, plan))
        run = _Run(plan, due, ledger, log)
        if mail := delivery.mail:
            courses = read_courses(database, plan.dataset) if mail.courses else []
            run.send("[mail]", MailServer(mail), due.mail(mail, pages, courses))
            if mail.link and not delivery.dry_run:
                remove_expired_links(mail)
        for label, webhook in delivery.webhooks if delivery.send_to is None else ():
            run.send(label, Webhook(webhook), due.posts(webhook))
        sent = [
            id_ for id_, keys in due.alert_keys.items() if all(ledger.state(key) == "sent" for key in keys)
        ]
    if sent and not delivery.is_trial:
        with Writer(database, plan.dataset) as writer:
            writer.run("delivery/mark_sent", dataset=plan.dataset, ids=sent)
    if run.faults:
        raise DeliveryError("\n".join(run.faults), passing=run.passing)


def _identity(database: Database, dataset: str) -> Row | None:
    found = database.read("delivery/identity", dataset=dataset)
    if found and found[0]["id"] is None:
        with Writer(database, dataset) as writer:
            writer.run("delivery/identify", dataset=dataset)
        found = database.read("delivery/identity", dataset=dataset)
    return found[0] if found else None


def _unsent_alerts(database: Database, plan: Plan) -> list[Alert]:
    mail, webhooks = plan.delivery.mail, plan.delivery.webhooks
    if not (mail and mail.alerts) and not any("alerts" in webhook.send for _, webhook in webhooks):
        return []
    alerts = shown_alerts(database, plan.dataset, plan.report.min_actors)
    return [alert for alert in alerts if not alert.sent and not alert.resolved]


class _Run:
    """Sends each table's parcels as a step, and gathers what went wrong."""

    def __init__(self, plan: Plan, due: Due, ledger: Ledger, log: StepLog) -> None:
        self._delivery = plan.delivery
        self._due = due
        self._ledger = None if plan.delivery.is_trial else ledger
        self._log = log
        self._dry_run = DryRun((plan.out or plan.path.parent) / "dry-run")
        self.faults: list[str] = []
        self.passing = False
        """Whether some failure may pass by itself."""

    def send(self, label: str, channel: Channel, parcels: Iterable[Parcel]) -> None:
        if not self._log.run(label, partial(self._step, label, channel, parcels)):
            self._log.skip(label)

    def _step(self, label: str, channel: Channel, found: Iterable[Parcel]) -> Said | None:
        due = self._due
        parcels = list(found)
        notes, faults, unanswered = due.notes, due.faults, due.sent.unanswered
        due.notes, due.faults, due.sent.unanswered = [], [], {}
        if self._delivery.dry_run:
            self._dry_run.save(parcels, channel.ending)
            where = f", saved in {self._dry_run.folder}:" if parcels else "."
            lines = [f"Dry run: would send {counted(len(parcels), 'message')}{where}", *map(str, parcels)]
        else:
            outcome = dispatch(channel, parcels, self._ledger)
            faults += _failures(outcome)
            self.passing |= any(error.passing for _, error in outcome.failed)
            if outcome.unconfirmed:
                faults.append(_unconfirmed("No answer came for", map(str, outcome.unconfirmed)))
            of_all = f" of {len(parcels):,}" if len(outcome.sent) < len(parcels) else ""
            count = f"{len(outcome.sent):,}{of_all} {'message' if len(parcels) == 1 else 'messages'}"
            lines = [f"Sent {count}{':' if outcome.sent else '.'}", *_few(map(str, outcome.sent))]
        self.faults += [f"{label} {fault}" for fault in faults]
        if unanswered:
            notes.append(_unconfirmed("The last run was cut off before the answer for", unanswered.values()))
            if self._ledger:
                self._ledger.record(unanswered, "unconfirmed")
        if not (parcels or faults or unanswered or self._delivery.is_trial):
            return None
        return "\n".join(lines), notes


def _few(lines: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(lines))
    more = len(distinct) - _MOST_LISTED
    return [*distinct[:_MOST_LISTED], f"and {more:,} more"] if more > 1 else distinct


def _failures(outcome: Outcome) -> list[str]:
    by_reason = defaultdict(list)
    for parcel, error in outcome.failed:
        by_reason[str(error)].append(str(parcel))
    return [
        f"{reason}. The next run tries again to send: {'; '.join(_few(parcels))}."
        for reason, parcels in by_reason.items()
    ]


def _unconfirmed(opening: str, messages: Iterable[str]) -> str:
    return (
        f"{opening} this message: {'; '.join(_few(messages))}. It has left whole and has probably arrived, "
        "so it is not sent again. If it has not, run with --resend unconfirmed."
    )
