"""Which messages a run owes to whom."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from uuid import uuid4

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import unprefixed
from pathloom.errors import InputError, listing, unknown
from pathloom.service.delivery import notices
from pathloom.service.delivery.channel import Parcel
from pathloom.service.delivery.dispatch import Sent
from pathloom.service.delivery.ledger import key_of
from pathloom.service.delivery.letters import letter
from pathloom.service.delivery.links import new_link
from pathloom.service.delivery.mailboxes import Mailbox, mailboxes, one_line
from pathloom.service.delivery.notices import Notice
from pathloom.service.delivery.options import MailOptions, WebhookOptions
from pathloom.service.delivery.webhook import payload
from pathloom.service.http.tokens import Grant
from pathloom.service.jobfile.plan import Plan
from pathloom.service.report.faculty.written import Page

_ALERTS_IN_A_POST = 20
"""Teams takes 28 kB in one message."""


def distinct(recipients: Iterable[Mailbox]) -> list[Mailbox]:
    return [*{box.address.lower(): box for box in recipients}.values()]


def mail_parcel(
    plan: Plan,
    mail: MailOptions,
    recipient: Mailbox,
    notice: Notice,
    keys: Sequence[str],
    why: str,
    report: tuple[Page, Grant] | None = None,
) -> Parcel:
    """A mail. A report's file is read, and its link made, only when a server is ready to take it."""
    delivery = plan.delivery
    about = one_line(notice.subject)
    # Mail programs hide a message whose id they have seen.
    message_id = uuid4().hex if delivery.is_trial or delivery.resend == "reports" else key_of(keys)
    if delivery.send_to:
        notice = replace(notice, subject=f"[Trial, for {recipient.address}] {notice.subject}")
        recipient = delivery.send_to

    @cache
    def content() -> bytes:
        if report is None:
            return letter(mail, recipient, notice, message_id, why=why)
        try:
            page = report[0].path.read_bytes() if mail.attach else None
            link = new_link(mail, report[1], recipient, dry_run=delivery.dry_run)
        except OSError as error:
            raise InputError(f"{error.filename} cannot be used: {error.strerror}.") from None
        return letter(mail, recipient, notice, message_id, why=why, page=page, link=link)

    return Parcel(tuple(keys), about, content, recipient.address)


def post_parcel(webhook: WebhookOptions, notice: Notice, keys: Sequence[str]) -> Parcel:
    return Parcel(tuple(keys), one_line(notice.subject), partial(payload, notice, webhook))


@dataclass(slots=True)
class Due:
    """Finds the parcels of one run."""

    plan: Plan
    sent: Sent
    identity: Row
    """The dataset's `id`, which a later one of its name does not share, and when it was last `loaded`."""
    alerts: Sequence[Alert]
    """Those that are not marked as sent, as a reader may see them."""
    alert_keys: dict[str, list[str]] = field(default_factory=dict)
    """By an alert's id, its key for each of its recipients."""
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def mail(self, mail: MailOptions, pages: Sequence[Page], courses: Sequence[Row]) -> Iterator[Parcel]:
        for recipient in distinct(mail.alerts):
            if unsent := self._unsent_alerts(recipient.address.lower(), f"alerts, to {recipient.address}"):
                notice = self._notice([*unsent.values()])
                yield mail_parcel(self.plan, mail, recipient, notice, [*unsent], "as you are to get alerts")
        by_id = {course["id"]: course for course in courses}
        running = [page for page in pages if page.running]
        teachers = self._teachers(mail.courses, by_id, running) if mail.courses else {}
        for page in running:
            recipients = mail.report if page.course is None else teachers.get(page.course, [])
            name = by_id.get(page.course, {}).get("name")
            for recipient in distinct(recipients):
                yield from self._report(
                    mail, page, Grant("read", self.plan.dataset, page.course, name), recipient
                )

    def posts(self, webhook: WebhookOptions) -> Iterator[Parcel]:
        if "alerts" in webhook.send:
            unsent = self._unsent_alerts(webhook.url.get_secret_value(), "alerts")
            keys = [*unsent]
            for at in range(0, len(keys), _ALERTS_IN_A_POST):
                batch = keys[at : at + _ALERTS_IN_A_POST]
                yield post_parcel(webhook, self._notice([unsent[key] for key in batch]), batch)

    def _notice(self, alerts: Sequence[Alert]) -> Notice:
        return notices.of_alerts(self.plan.dataset, self.plan.report.title or self.plan.dataset, alerts)

    def _unsent_alerts(self, receiver: str, about: str) -> dict[str, Alert]:
        unsent = {}
        for alert in self.alerts:
            key = key_of(self.identity["id"], alert.id, receiver)
            self.alert_keys.setdefault(alert.id, []).append(key)
            if not self.sent.has(key, about):
                unsent[key] = alert
        return unsent

    def _report(self, mail: MailOptions, page: Page, grant: Grant, recipient: Mailbox) -> Iterator[Parcel]:
        """A week's page goes once, and again if its alerts have changed. Any other goes after each load."""
        by_week = self.plan.report.by is not None
        edition = page.week if by_week else self.identity["loaded"]
        if edition is None:
            return
        of_edition = key_of(
            self.identity["id"], self.plan.path.stem, page.course, edition, recipient.address.lower()
        )
        key = key_of(
            of_edition, sorted(finding.alert for finding in page.findings if finding.alert and by_week)
        )
        about = f"{one_line(page.subject)}, to {recipient.address}"
        if self.sent.has(key, about) and not self.plan.delivery.repeats_reports:
            return
        updated = self.sent.ledger.state(of_edition) is not None and self.sent.ledger.state(key) is None
        why = (
            "as you are to get this report"
            if page.course is None
            else "as the list of courses names you for this one"
        )
        notice = notices.of_page(page, updated=updated)
        # A refused update must not erase the record of the first.
        keys = [key] if updated else [key, of_edition]
        yield mail_parcel(self.plan, mail, recipient, notice, keys, why, (page, grant))

    def _teachers(
        self, column: str, courses: dict[str, Row], pages: Sequence[Page]
    ) -> dict[str, list[Mailbox]]:
        """Who gets each of these courses' pages."""
        facts = {id_: unprefixed("attr_", course) for id_, course in courses.items()}
        columns = {name.casefold(): name for course in facts.values() for name in course}
        if column.casefold() not in columns:
            hint = "Give each course's addresses in the table of [load-courses]."
            self.faults.append(f"courses: {unknown('column of courses', column, columns.values(), hint)}")
            return {}
        teachers, lacking = {}, []
        for id_ in (page.course for page in pages if page.course is not None):
            cell = str(facts[id_].get(columns[column.casefold()], ""))
            try:
                teachers[id_] = [] if cell.strip().lower() == "nobody" else mailboxes(cell)
            except InputError as error:
                self.faults.append(f"The report of {courses[id_]['name']!r} was not sent: {error}")
            if not cell.strip():
                lacking.append(courses[id_]["name"])
        if lacking:
            self.notes.append(
                f"No address in {column!r} for {counted(len(lacking), 'course')}: {listing(lacking)}."
            )
        return teachers
