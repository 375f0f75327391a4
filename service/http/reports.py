"""The reports that the service's job files have written, and which of their files a token may read."""

import logging
import re
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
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
_KEPT_FILE = re.compile(r"editions/(?P<number>[1-9][0-9]{0,8})/(?P<path>.+)")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServedReport:
    """The report of one job file."""

    job: str
    dataset: str
    folder: Path
    by_course: bool
    min_actors: int
    """The service's, below which no kept edition is served."""

    def file(self, grant: Grant, path: str) -> Path | None:
        """A page or a table, or None if there is none or the token may not read it."""
        if not grant.covers(self.dataset, grant.course) or not _REPORT_FILE.fullmatch(path):
            return None
        if grant.course is not None and not (self.by_course and path in _pages_of(grant.course)):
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
        of_courses = [(id_, name, path) for id_, name in names.items() for path in _pages_of(id_)]
        return [
            {
                "job": self.job,
                "dataset": self.dataset,
                "course": course,
                "course_name": name,
                "path": quote(f"reports/{self.job}/{path}"),
            }
            for course, name, path in [(None, None, PAGE), *of_courses]
            if self.file(grant, path)
        ]

    def content(self, grant: Grant, database: Database, path: str) -> bytes | None:
        """A file of the report, or under editions/NUMBER/ of a kept edition, if the token may read it."""
        if kept := _KEPT_FILE.fullmatch(path):
            found = self._kept(grant, database, int(kept["number"]), kept["path"])
            return zlib.decompress(found[0]["data"]) if found else None
        if file := self.file(grant, path):
            with suppress(FileNotFoundError):  # a run is replacing it just now
                return file.read_bytes()
        return None

    def editions(self, grant: Grant, database: Database) -> list[Row]:
        """The kept pages that a token may read, the newest first."""
        return [
            {
                "job": self.job,
                "dataset": self.dataset,
                "edition": page["edition"],
                "day": page["day"],
                "course": page["course"],
                "path": quote(f"reports/{self.job}/editions/{page['edition']}/{page['path']}"),
            }
            for page in self._kept(grant, database)
        ]

    def _kept(
        self, grant: Grant, database: Database, number: int | None = None, path: str | None = None
    ) -> list[Row]:
        if not grant.covers(self.dataset, grant.course):
            return []
        return database.read(
            "history/served",
            dataset=self.dataset,
            job=self.job,
            min_actors=self.min_actors,
            course=grant.course,
            number=number,
            path=path,
        )


def _pages_of(course: str) -> set[str]:
    """Where a course's page may be. It has a digest if another course's id differs only in letter case."""
    return {course_page(course), course_page(course, with_digest=True)}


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
            served[name] = ServedReport(name, plan.dataset, folder, plan.report.by == "course", min_actors)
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
