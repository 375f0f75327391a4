"""Keep what a run's report showed, as an edition. It is given nothing but the written pages."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from pathloom.cypher import history
from pathloom.cypher.database import Row
from pathloom.cypher.writer import Writer
from pathloom.service.engine.revision import Revision
from pathloom.service.report.faculty.written import Page
from pathloom.service.report.options import ReportOptions

_OF_SEVERAL_COURSES = ("last-term", "unusual")
"""The kinds of finding that are about one course, and hold numbers of others."""


def keep_edition(
    revision: Revision,
    pages: Sequence[Page],
    files: Sequence[Path],
    *,
    job: str,
    key: str,
    day: date,
    options: ReportOptions,
) -> int | None:
    """Add an edition of these pages and further files, and return its number.

    It adds none if the job's last edition has the same `key`. The first page lies in the report's folder.
    """
    database = revision.database
    if history.read_latest(database, revision.name, job)[0] == key:
        return None
    out = pages[0].path.parent
    ends = [load["last_event"] for load in revision.loads if "last_event" in load]
    edition = {
        "job": job,
        "key": key,
        "day": day,
        "revision": revision.dataset["revision"],
        "last_event": max(ends, default=None),
        "min_actors": options.min_actors,
        "by_course": bool(options.by),
    }
    findings = [row | {"position": at} for at, row in enumerate(_findings(pages, out))]
    of_page = {page.path: {"course": page.course, "courses": page.rests_on} for page in pages}
    with Writer(database, revision.name) as writer:
        kept = history.read_latest(database, revision.name, job)[1]
        new = []
        unchanged = []
        for file in (*of_page, *files):
            content = file.read_bytes()
            path = file.relative_to(out).as_posix()
            digest = hashlib.sha256(content).hexdigest()
            if kept.get(path) == digest:
                unchanged.append(path)
            else:
                new.append(
                    of_page.get(file, {}) | {"path": path, "digest": digest, "data": zlib.compress(content)}
                )
        return writer.write(
            lambda tx: history.store_edition(tx, revision.dataset, edition, findings, new, unchanged)
        )


def _findings(pages: Sequence[Page], out: Path) -> Iterator[Row]:
    for page in pages:
        for finding in page.findings:
            is_own = finding.course is not None and finding.kind not in _OF_SEVERAL_COURSES
            yield {
                "page": page.path.relative_to(out).as_posix(),
                "course": finding.course,
                "courses": [finding.course] if is_own else page.rests_on,
                **{
                    name: getattr(finding, name) for name in ("text", "trust", "kind", "week", "new", "alert")
                },
            }
