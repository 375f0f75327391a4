"""The report's chapter on alerts."""

from collections.abc import Sequence
from datetime import date, timedelta

import pandas as pd

from pathloom.analyses.alerts.alert import Alert
from pathloom.service.report.chapters import Chapter
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Section, Table

_RECENT = timedelta(weeks=4)
"""An alert that came to light longer than this before the data end is listed, but is no longer news."""


def alerts_chapter(alerts: Sequence[Alert], last_day: date | None) -> Chapter:
    """The alerts that have passed the gate, newest first. The open and recent ones are findings."""
    rows = [
        (
            alert.week.isoformat(),
            alert.title(),
            f"{alert.sentence()} {alert.details()}".strip(),
            alert.trust(),
        )
        for alert in alerts
    ]
    frame = pd.DataFrame(rows, columns=["week", "kind", "what_happened", "how_far_to_trust_it"])
    table = Table("list", frame, wordy=True, title="Every alert, newest first")
    findings = [_candidate(alert, last_day or alert.seen) for alert in alerts if _is_news(alert, last_day)]
    return Chapter("Alerts", [Section("What was noticed", [table], findings=findings)], title="Alerts")


def _is_news(alert: Alert, last_day: date | None) -> bool:
    recent = last_day is None or last_day - alert.seen <= _RECENT
    return recent and not (alert.resolved or alert.cleared)


def _candidate(alert: Alert, last_day: date) -> Candidate:
    return Candidate(
        Rank.ALERT,
        alert.kind,
        alert.sentence(),
        alert.trust(),
        about=(alert.source, alert.target) if alert.kind == "change" else None,
        of_one_group=False,
        week=alert.week,
        alert=alert.id,
        course=alert.course,
        new=last_day - alert.seen < timedelta(days=13),  # its week is the last that is complete
    )
