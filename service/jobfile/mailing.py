"""Which pages a job file's run hands to its mail."""

from collections.abc import Sequence

from pathloom.cypher.database import Database
from pathloom.service.jobfile.faculty_report import Pages
from pathloom.service.jobfile.memo import Memo, fingerprint
from pathloom.service.jobfile.plan import Plan
from pathloom.service.jobfile.steps import StepLog
from pathloom.service.report.faculty.written import Finding, Page
from pathloom.service.report.files import PAGE


def pages_to_mail(database: Database, plan: Plan, by_course: Pages | None, memo: Memo) -> Sequence[Page]:
    """The pages that someone may still lack. Those by course take seconds to gather, so not in every run."""
    delivery = plan.delivery
    if not (plan.out and delivery.mail and (delivery.mail.courses or delivery.mail.report)):
        return ()
    if by_course:
        is_done = memo.mailed == _mailed(plan, memo) and not (delivery.resend or delivery.repeats_reports)
        return () if is_done else by_course().pages
    said = database.read("delivery/findings", dataset=plan.dataset, job=plan.path.stem)
    findings = tuple(Finding(course=None, week=None, anchor="", **row) for row in said)
    return [Page(None, plan.out / PAGE, f"{plan.report.title or plan.dataset}: a new report", None, findings)]


def send(database: Database, plan: Plan, pages: Sequence[Page], memo: Memo, log: StepLog) -> None:
    from pathloom.service.delivery.sending import deliver

    if pages:
        memo.mailed = ""
    deliver(database, plan, pages, log)
    if not plan.delivery.is_trial:
        memo.mailed = _mailed(plan, memo)


def _mailed(plan: Plan, memo: Memo) -> str:
    mail = plan.delivery.mail
    return fingerprint(memo.pages, mail and (mail.courses, mail.report))
