"""Gather what may be shown of every course, and write the pages that have changed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from urllib.parse import quote

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.wording import counted
from pathloom.cypher.faculty import read_course_weeks
from pathloom.cypher.writer import Writer
from pathloom.service.engine.revision import Revision
from pathloom.service.privacy.alerts import shown_alerts
from pathloom.service.privacy.course_pages import ShownFaculty, shown_courses
from pathloom.service.privacy.gate import admit
from pathloom.service.report.faculty.findings import (
    Reported,
    course_findings,
    faculty_findings,
)
from pathloom.service.report.faculty.pages import course_page, faculty_page
from pathloom.service.report.faculty.terms import WEEK, Term, terms_of
from pathloom.service.report.faculty.written import Finding, Page
from pathloom.service.report.files import COURSES, PAGE, course_pages, drafting
from pathloom.service.report.findings import MOST_FINDINGS
from pathloom.service.report.inventory import listed_files, replace_report
from pathloom.service.report.options import ReportOptions
from pathloom.service.report.wording import full_date
from pathloom.service.report.writing import Report


@dataclass(frozen=True, kw_only=True)
class FacultyReport(Report):
    """The pages of a report by course. `report` is the faculty's."""

    pages: tuple[Page, ...]
    """Each page with its findings, the faculty's first."""
    shown: ShownFaculty = field(repr=False)
    """All that passed the privacy gate for these pages."""

    def __str__(self) -> str:
        same = sum(not page.rewritten for page in self.pages)
        unchanged = f" {counted(same, 'page')} had not changed." if same else ""
        courses = f"{counted(len(self.pages) - 1, 'course page')} in {self.report.parent / COURSES}"
        return "\n".join([f"Wrote {self.report}, and {courses}.{unchanged}", *self.notes])


def write_faculty_report(
    revision: Revision,
    split: str,
    out: Path,
    options: ReportOptions,
    *,
    as_of: date | None = None,
    further: str | None = None,
) -> FacultyReport:
    """Write the faculty's page and the courses' into `out`, from the networks of a split by course.

    `further` is the address of a report of other analyses, to which the faculty's page then links.
    """
    stored = revision.read(read_course_weeks)
    faculty, alerts = _shown(revision, split, options, as_of)
    week, terms = terms_of(faculty.courses, alerts)
    seen = [alert.seen for term in terms if term.running for alert in term.alerts]
    reported = Reported(week, max([week, *seen]) if week else None, faculty.news)
    paths = course_pages([row["course"]["id"] for row in stored])
    links = {id_: quote(path) for id_, path in paths.items()}
    rows = {term.course.id: f"course-{number}" for number, term in enumerate(terms, 1)}

    texts: dict[Path, bytes] = {}

    def page(term: Term | None, subject: str, findings: Sequence[Finding], text: str) -> Page:
        path = out / (paths[term.course.id] if term else PAGE)
        content = text.encode()
        if not _holds(path, content):
            texts[path] = content
        running = term is None or term.running
        return Page(
            course=term.course.id if term else None,
            path=path,
            subject=subject,
            week=week if running else None,
            findings=tuple(findings[:MOST_FINDINGS]),
            running=running,
            rewritten=path in texts,
            rests_on=term.course_ids if term else None,
        )

    title = options.title or revision.name
    subject = _subject(title, week)
    findings: Sequence[Finding] = faculty_findings(terms, alerts, reported, rows)
    notes = []
    if week and (as_of or date.today()) - week >= 3 * WEEK:
        notes.append(f"No complete week of data has come since that of {full_date(week)}.")
    text = faculty_page(
        faculty,
        terms,
        findings,
        reported,
        title=title,
        subject=subject,
        rows=rows,
        links=links,
        notes=notes,
        further=further,
        min_actors=options.min_actors,
    )
    pages = [page(None, subject, findings, text)]
    for term in terms:
        subject = _subject(term.course.name, week if term.running and term.weeks else None)
        findings = course_findings(term, reported)
        text = course_page(term, subject, findings, options.min_actors)
        pages.append(page(term, subject, findings, text))
    _save(out, texts, kept={one.path for one in pages})
    return _account(faculty, pages, options.min_actors)


def _shown(
    revision: Revision, split: str, options: ReportOptions, as_of: date | None
) -> tuple[ShownFaculty, list[Alert]]:
    stored = revision.read(read_course_weeks)
    with Writer(revision.database, revision.name) as writer:
        networks = [
            network
            for network in revision.stored_networks()
            if network.properties.get("split") == split and "course" in network.properties
        ]
        views = admit(writer, networks, options.min_actors, start_over=options.start_over)
        alerts = shown_alerts(revision.database, revision.name, options.min_actors)
        by_course = {view["course"]: view for view in views}
        faculty = shown_courses(writer, stored, by_course, alerts, min_actors=options.min_actors, today=as_of)
    return faculty, alerts


def _subject(name: str, week: date | None) -> str:
    line = " ".join(name.split())
    return f"{line}: the week of {full_date(week)}" if week else line


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.read_bytes() == content
    return False


def _save(out: Path, texts: Mapping[Path, bytes], *, kept: set[Path]) -> None:
    """Replace the changed pages together. `kept` has all the pages."""
    if not texts and listed_files(out) == kept:
        return
    with drafting(out) as draft:
        moves = {draft / f"{number}.html": path for number, path in enumerate(texts)}
        for source, path in moves.items():
            source.write_bytes(texts[path])
        replace_report(out, draft, moves, kept)


def _account(faculty: ShownFaculty, pages: Sequence[Page], min_actors: int) -> FacultyReport:
    why = "What its students do is held back, or is as it was last shown, to protect a few of them."
    withheld = {course.id: why for course in faculty.courses if course.held_back}
    notes = []
    if faculty.unnamed:
        notes.append(
            f"Left out, with fewer than {counted(min_actors, 'student')} or a person's name: "
            f"{counted(faculty.unnamed, 'course')}."
        )
    if withheld:
        notes.append(
            f"Not brought up to date, to protect a few students: {counted(len(withheld), 'course')}."
        )
    return FacultyReport(
        report=pages[0].path,
        tables=[],
        left_out={"groups": faculty.unnamed},
        stale=[],
        withheld=withheld,
        notes=notes,
        findings=pages[0].findings,
        pages=tuple(pages),
        shown=faculty,
    )
