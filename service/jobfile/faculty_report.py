"""The last step of a report by course, which writes its pages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pathloom.service.engine.revision import Revision
from pathloom.service.features.alerts.stored import read_alerts
from pathloom.service.jobfile.by_course import IMPLIED
from pathloom.service.jobfile.memo import Memo, fingerprint
from pathloom.service.jobfile.plan import Step
from pathloom.service.jobfile.steps import StepLog
from pathloom.service.report.files import COURSES, PAGE
from pathloom.service.report.inventory import INVENTORY
from pathloom.service.report.options import ReportOptions

if TYPE_CHECKING:
    from pathloom.service.report.faculty.writing import FacultyReport

ANALYSES = "analyses"
"""The folder of the general report, which a job file with further analyses gets too."""

Pages = Callable[[], "FacultyReport"]
"""Gives the pages and their findings. If the step was up to date, the first call has to gather them."""


def has_further_analyses(steps: Sequence[Step]) -> bool:
    """Whether some step finds something that the pages by course do not show."""
    return any(step.job.name not in ("network", *IMPLIED) and step.job.sections() for step in steps)


def write_pages(
    revision: Revision,
    split: str,
    out: Path,
    options: ReportOptions,
    memo: Memo,
    log: StepLog,
    *,
    results: object,
    as_of: date | None = None,
    further: bool = False,
) -> Pages:
    """Write the pages, unless the last run's show the same and their files are as they were left.

    `results` is what changes whenever a stored result does.
    """
    alerts = [replace(alert, sent=False) for alert in read_alerts(revision.database, revision.name)]
    # A week is complete on its Sunday, and late from a Monday on.
    year, week, weekday = (as_of or date.today()).isocalendar()
    shown = results, revision.dataset["stamp"], options, alerts, further, (year, week, weekday == 7)

    def state() -> str:
        files = [out / PAGE, out / INVENTORY, *sorted((out / COURSES).glob(f"*/{PAGE}"))]
        return fingerprint(shown, version("pathloom"), files=files)

    @cache
    def pages() -> "FacultyReport":
        from pathloom.service.report.faculty.writing import write_faculty_report

        link = f"{ANALYSES}/{PAGE}" if further else None
        return write_faculty_report(revision, split, out, options, as_of=as_of, further=link)

    if memo.pages != state() or options.start_over:
        log.run("[report]", lambda: (str(pages()), ()))
    else:
        log.skip("[report]")
    memo.pages = state()
    return pages
