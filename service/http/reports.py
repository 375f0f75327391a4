"""The reports that the service's job files have written, and which of their files a token may read."""

import logging
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pathloom.cypher.database import Database, Row
from pathloom.service.export.options import LONG_TABLES
from pathloom.service.http.tokens import Grant
from pathloom.service.jobfile.plan import Plan
from pathloom.service.privacy.names import shown_course_names
from pathloom.service.report.files import LONG_TABLES_FOLDER, PAGE, TABLES, course_page

_NAME = r"[^/\\:.\x00][^/\\:\x00]*"
_REPORT_FILE = re.compile(
    rf"(analyses/|courses/{_NAME}/)?({re.escape(PAGE)}|{TABLES}/{_NAME}\.csv)"
    rf"|{LONG_TABLES_FOLDER}/({'|'.join(LONG_TABLES)})\.csv"
)
"""A report's folder may hold anything else, such as the logs themselves if it is the job file's own."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServedReport:
    """The report of one job file."""

    job: str
    dataset: str
    folder: Path
    by_course: bool

    def file(self, grant: Grant, path: str) -> Path | None:
        """A page or a table, or None if there is none or the token may not read it."""
        if not grant.covers(self.dataset, grant.course) or not _REPORT_FILE.fullmatch(path):
            return None
        if grant.course is not None and not (self.by_course and path == course_page(grant.course)):
            return None
        file = self.folder / path
        try:
            is_there = file.is_file() and file.resolve() == self.folder.resolve() / path  # so no link
        except OSError:  # such as a name that is too long
            return None
        return file if is_there else None

    def pages(self, grant: Grant, database: Database) -> list[Row]:
        """The pages that a token may read, the whole dataset's first."""
        if not grant.covers(self.dataset, grant.course):
            return []
        names = shown_course_names(database, self.dataset) if self.by_course else {}
        pages = [(None, None, PAGE), *((id_, name, course_page(id_)) for id_, name in names.items())]
        return [
            {
                "job": self.job,
                "dataset": self.dataset,
                "course": course,
                "course_name": name,
                "path": quote(f"reports/{self.job}/{path}"),
            }
            for course, name, path in pages
            if self.file(grant, path)
        ]


def served_reports(plans: Mapping[str, Plan], min_actors: int) -> dict[str, ServedReport]:
    """The reports of these job files, except any that could show more than the service may."""
    folders = {name: plan.out.resolve() for name, plan in plans.items() if plan.out}
    served = {}
    for name, folder in folders.items():
        plan = plans[name]
        sharing = [plans[other] for other in folders if folders[other] == folder]
        if any(other.dataset != plan.dataset for other in sharing):
            _log.warning("The report of %s is not served, as another dataset's has the same folder.", name)
        elif any(other.report.min_actors < min_actors for other in sharing):
            _log.warning("The report of %s is not served, as its min_actors is below the service's.", name)
        else:
            served[name] = ServedReport(name, plan.dataset, folder, plan.report.by == "course")
    return served


class ServedReports:
    """The served reports, kept in step with their job files, which are read again for each run."""

    def __init__(self, plans: Mapping[str, Plan], min_actors: int) -> None:
        self._plans = dict(plans)
        self._min_actors = min_actors
        self._lock = threading.Lock()
        self.by_job = served_reports(plans, min_actors)

    def follow(self, plan: Plan) -> None:
        """Apply a job file as it now reads, before it runs.

        A report that was not served stays so until a restart, as its folder still holds the earlier pages.
        """
        with self._lock:
            self._plans[plan.path.stem] = plan
            allowed = served_reports(self._plans, self._min_actors)
            self.by_job = {job: report for job, report in allowed.items() if job in self.by_job}
