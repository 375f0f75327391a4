"""Gather the chapters, and write the page and its tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from pathloom.analyses.core.csv_out import write_csv
from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.views import read_holdings, read_loads, server_version
from pathloom.cypher.writer import Writer
from pathloom.service.engine.progress import progress
from pathloom.service.engine.revision import Revision
from pathloom.service.features.courses.titles import is_outside
from pathloom.service.privacy.alerts import shown_alerts
from pathloom.service.privacy.explanations import left_out_of, unnamed_results, withholding_notes
from pathloom.service.privacy.gate import admit
from pathloom.service.privacy.view import all_named
from pathloom.service.report.alerts import alerts_chapter
from pathloom.service.report.chapters import Chapter, chapters_of, place
from pathloom.service.report.faculty.written import Finding
from pathloom.service.report.figures import figure_html
from pathloom.service.report.files import PAGE, TABLES, drafting, slug
from pathloom.service.report.health import health, warnings_on
from pathloom.service.report.inventory import replace_report
from pathloom.service.report.opening import findings_in
from pathloom.service.report.options import ReportOptions
from pathloom.service.report.page import template
from pathloom.service.report.scope import Scope
from pathloom.service.report.section import Figure, Section, Table
from pathloom.service.report.subject import subject_of, words_for


@dataclass(frozen=True)
class Report:
    """The files of a report that was written, and what it left out."""

    report: Path
    """The HTML page."""
    tables: list[Path]
    """The CSV files that hold the page's tables in full."""
    left_out: dict[str, int]
    """How many different states and edges are withheld somewhere, and how many groups go unnamed."""
    stale: list[str]
    """The names of the shown results whose data have changed since they were computed."""
    withheld: dict[str, str]
    """The results that are named but not shown, each with the reason."""
    notes: list[str]
    """All that was left out, in words."""
    findings: tuple[Finding, ...] = ()
    """The findings with which the page opens, each with how far to trust it."""
    results: tuple[str, ...] = ()
    """The networks, comparisons and models that it names."""

    def __str__(self) -> str:
        tables = counted(len(self.tables), "table")
        lines = [f"Wrote {self.report}, and {tables} in {self.report.parent / TABLES}."]
        lines += self.notes
        if self.stale:
            lines.append(f"Marked as stale: {', '.join(self.stale)}.")
        return "\n".join(lines)


def write_report(
    database: Database,
    name: str,
    out: Path,
    options: ReportOptions,
    *,
    nothing_new: bool = False,
    as_of: Revision | None = None,
    scope: Scope | None = None,
) -> Report:
    """Write `report.html` and its tables into the folder `out`.

    With `as_of`, the report is of the revision that a job file's steps read, whatever was posted since. With
    `scope`, it holds only the results of those steps, and any that the options name.
    """
    require_dataset(database, name)
    with Writer(database, name) as writer:  # held only to read one whole state of the dataset
        if as_of:
            stored_networks = as_of.stored_networks()
            dataset = as_of.dataset
            loads = as_of.loads
            holdings = as_of.holdings
        else:
            dataset = require_dataset(database, name)
            stored_networks = list_stored_networks(database, name)
            loads = read_loads(database, name)
            holdings = read_holdings(database, name)
        chosen = _chosen(dataset, stored_networks, options.network, scope)
        views = admit(writer, chosen, options.min_actors, start_over=options.start_over)
        filled = [view for view in views if not view.emptied]
        named = [view for view in filled if not view.unnamed]
        subject = subject_of(name, holdings, loads, views if options.network else ())
        chapters = [] if as_of else chapters_of(named, scope)
    if as_of:  # a job file has the results to itself, so posts need not wait for this
        with as_of.reading_results():
            chapters = chapters_of(named, scope)
    wants_alerts = (scope is None or scope.alerts) and (subject.whole or subject.course)
    if wants_alerts and (alerts := shown_alerts(database, name, options.min_actors, subject.course)):
        chapters.insert(0, alerts_chapter(alerts, subject.last_day))
    for number, chapter in enumerate(chapters, 1):
        chapter.anchor = f"part-{number}"
    findings = findings_in(chapters, subject.course)

    shown = [view for view in named if not view.withheld]
    stale = [view.stored_network.name for view in shown if view.stored_network.stale]
    left_out = left_out_of(shown) | {"groups": len(filled) - len(named)}
    withheld = {view.stored_network.name: view.why_withheld for view in named if view.withheld}
    state = health(loads) if subject.whole else Section("", [])
    files = _table_files([Chapter("", [state]), *chapters])
    figures = sum(isinstance(part, Figure) for chapter in chapters for part in chapter.parts)
    with drafting(out) as draft, progress("Drawing", figures) as advance:

        def draw(figure: Figure) -> str:
            advance(1)
            return figure_html(figure.drawing, "" if figure.drawing.name else figure.caption)

        page = template().render(
            title=options.title or subject.name,
            written=datetime.now().astimezone(),
            dataset=dataset,
            subject=subject,
            warnings=warnings_on(stale=len(stale), emptied=len(views) - len(filled), nothing_new=nothing_new),
            findings=findings,
            words=words_for(shown),
            health=state,
            chapters=chapters,
            unnamed=unnamed_results(filled),
            elsewhere=scope.elsewhere if scope else 0,
            min_actors=options.min_actors,
            files=files,
            folder=TABLES,
            draw=draw,
            versions=sorted(
                {used for chapter in chapters for used in chapter.versions} or {version("pathloom")}
            ),
            libraries={
                "Neo4j": server_version(database),
                "NumPy": version("numpy"),
                "Numba": version("numba"),
            },
        )
        _save(draft, out, page, files)
    return Report(
        out / PAGE,
        [out / TABLES / file for file in files.values()],
        left_out,
        stale,
        withheld,
        withholding_notes(filled),
        findings,
        tuple(view.stored_network.name for view in named),
    )


def _chosen(
    dataset: Row, stored: Sequence[StoredNetwork], names: Sequence[str], scope: Scope | None
) -> list[StoredNetwork]:
    """The results that are named, in that order, or else all those of the scope.

    In a split by course, the group that is no course is shown only if its own name is given.
    """
    if names:
        by_name = {one.name: one for name in names for one in sorted(all_named(stored, [name]), key=place)}
        chosen = list(by_name.values())
    else:
        chosen = sorted((one for one in stored if scope is None or one.name in scope.analyses), key=place)
    return [one for one in chosen if one.name in names or not is_outside(dataset, one.properties)]


def _table_files(chapters: list[Chapter]) -> dict[Table, str]:
    files: dict[Table, str] = {}
    taken: set[str] = set()
    for chapter in chapters:
        for part in chapter.parts:
            if isinstance(part, Table):
                stem = f"{slug(chapter.name)}-{part.name}".lstrip("-")
                files[part] = f"{stem}.{len(files)}.csv" if stem in taken else f"{stem}.csv"
                taken.add(stem)
    return files


def _save(draft: Path, out: Path, page: str, files: dict[Table, str]) -> None:
    (draft / PAGE).write_text(page, encoding="utf-8")
    for table, file in files.items():
        write_csv(table.frame, draft / file)
    moves = {draft / file: out / TABLES / file for file in files.values()} | {draft / PAGE: out / PAGE}
    replace_report(out, draft, moves)
