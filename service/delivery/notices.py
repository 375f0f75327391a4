"""What a message says, whichever way it travels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.wording import counted
from pathloom.errors import DatabaseError, DeliveryError, InputError, PathloomError, SourceError
from pathloom.service.report.faculty.written import Page

_CAUSES: dict[type[BaseException], str] = {
    DeliveryError: "The run did its work, but some messages were not delivered.",
    InputError: "The data or the job file could not be used.",
    SourceError: "The source of the data could not be read.",
    DatabaseError: "Pathloom's database could not be reached or written.",
    PathloomError: "The run could not go ahead.",
    OSError: "A file could not be read or written.",
    MemoryError: "The machine ran out of memory.",
}


class Item(NamedTuple):
    text: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Notice:
    subject: str
    items: Sequence[Item]
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The same for a program."""


def of_page(page: Page, *, updated: bool) -> Notice:
    items = [Item(finding.text, finding.trust) for finding in page.findings]
    return Notice(f"{page.subject}{' (updated)' if updated else ''}", items)


def of_alerts(dataset: str, title: str, alerts: Sequence[Alert]) -> Notice:
    """The alerts must have passed the privacy gate."""
    first = alerts[0]
    where = f" in {first.course_name or first.course}" if first.course else ""
    news = f"{first.title()}{where}" if len(alerts) == 1 else counted(len(alerts), "new alert")
    items = [Item(alert.sentence(), f"{alert.details()} {alert.trust()}".strip()) for alert in alerts]
    shown = [{name: value for name, value in alert.as_dict().items() if name != "sent"} for alert in alerts]
    return Notice(f"{title}: {news}", items, {"event": "alerts", "dataset": dataset, "alerts": shown})


def of_failure(dataset: str, job_file: Path, error: Exception, *, with_reason: bool) -> Notice:
    """The error's own words may quote the data. Those of an unforeseen error could hold anything."""
    cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
    reason = str(error) if cause and with_reason else None
    cause = cause or f"A fault in Pathloom stopped the run ({type(error).__name__})."
    return _of_run(dataset, job_file, "failed", cause, reason)


def of_cut_off_run(dataset: str, job_file: Path, started: datetime) -> Notice:
    cause = (
        f"The run that began at {started.astimezone():%Y-%m-%d %H:%M %Z} never ended: it was killed, or the "
        "machine stopped. A new run has begun, and goes on from there."
    )
    return _of_run(dataset, job_file, "was cut off", cause, None)


def _of_run(dataset: str, job_file: Path, outcome: str, cause: str, reason: str | None) -> Notice:
    facts = {"event": "failure", "dataset": dataset, "job": job_file.name, "cause": cause, "reason": reason}
    return Notice(f"Pathloom: a run of {job_file.name} {outcome}", [Item(cause, reason or "")], facts)
