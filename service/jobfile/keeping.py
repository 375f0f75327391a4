"""What a job file adds to its report: an edition in the graph, and the long tables beside the pages."""

from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from pathloom.cypher.writer import Writer
from pathloom.service.engine.refreshing import current_book
from pathloom.service.engine.revision import Revision
from pathloom.service.export.options import LONG_TABLES
from pathloom.service.features.courses.titles import is_outside
from pathloom.service.jobfile.memo import fingerprint
from pathloom.service.jobfile.plan import Plan
from pathloom.service.report.faculty.written import Page
from pathloom.service.report.files import LONG_TABLES_FOLDER

if TYPE_CHECKING:
    from pathloom.service.report.faculty.writing import FacultyReport
    from pathloom.service.report.writing import Report


def long_table_files(out: Path) -> list[Path]:
    return [out / LONG_TABLES_FOLDER / f"{name}.csv" for name in LONG_TABLES]


def keep(
    revision: Revision,
    plan: Plan,
    out: Path,
    split: str | None,
    by_course: "FacultyReport | None",
    general: "Report | None",
) -> str:
    """Keep the reports that were just written, and write the tables of their results. Says what it did."""
    from pathloom.service.export.long_tables import long_tables, save_tables
    from pathloom.service.history.keeping import keep_edition
    from pathloom.service.privacy.gate import admit

    pages = list(by_course.pages if by_course else ())
    networks = {
        one.name
        for one in revision.stored_networks()
        if split and one.properties.get("split") == split and not is_outside(revision.dataset, one.properties)
    }
    if general:
        pages.append(Page(None, general.report, "", None, general.findings))
        networks.update(general.results)
    files = general.tables if general else []
    faculty = by_course.shown if by_course else None
    options = plan.report
    job = plan.path.stem
    day = (
        plan.as_of or datetime.now(ZoneInfo(plan.timezone or revision.dataset.get("timezone", "UTC"))).date()
    )
    key = _key(revision, plan, pages, networks)
    number = keep_edition(revision, pages, files, job=job, key=key, day=day, options=options)
    with Writer(revision.database, revision.name) as writer:
        chosen = [network for network in revision.stored_networks() if network.name in networks]
        views = admit(writer, chosen, options.min_actors)
        tables = long_tables(writer, revision.dataset, views, options.min_actors, faculty=faculty, job=job)
    folder = out / LONG_TABLES_FOLDER
    save_tables(tables, folder)
    kept = f" The report is kept as edition {number}." if number else ""
    return f"Wrote {len(tables)} long tables in {folder}.{kept}"


def _key(revision: Revision, plan: Plan, pages: Sequence[Page], networks: Collection[str]) -> str:
    """What changes when a report has something new. The day alone, or a deleted file, does not change it."""
    book = current_book(revision)
    stamps = sorted(one.properties["stamp"] for name, one in book.stored.items() if name in networks)
    runs = sorted((run.network, run.analysis, run.request) for run in book.runs if run.network in networks)
    said = [(page.course, finding.text) for page in pages for finding in page.findings]
    options = plan.report.model_dump(exclude={"start_over"})
    return fingerprint(revision.dataset["stamp"], stamps, runs, said, options)
