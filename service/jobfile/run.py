"""Run the steps of a job file that have something to do."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.result import Result
from pathloom.cypher.networks import list_stored_networks
from pathloom.cypher.recipes import WHOLE, Recipe
from pathloom.errors import DatabaseError, InputError, unknown
from pathloom.service.database.home import home
from pathloom.service.database.locks import alone
from pathloom.service.delivery.failures import noticing_a_kill
from pathloom.service.engine.announcing import hearing_alerts
from pathloom.service.engine.computing import request_of, run_again, run_on
from pathloom.service.engine.context import Context
from pathloom.service.engine.job import DEFAULT_NETWORK, UpkeepJob, root_of
from pathloom.service.engine.recipes import RecipeBook
from pathloom.service.engine.refreshing import Refresher, current_book
from pathloom.service.engine.revision import Revision, on_one_revision
from pathloom.service.features.alerts.result import Alerts
from pathloom.service.features.alerts.stored import read_alerts
from pathloom.service.features.courses.titles import is_outside
from pathloom.service.jobfile.brevity import said_of
from pathloom.service.jobfile.by_course import with_implied_steps
from pathloom.service.jobfile.faculty_report import ANALYSES, Pages, has_further_analyses, write_pages
from pathloom.service.jobfile.keeping import keep, long_table_files
from pathloom.service.jobfile.loading import load_all
from pathloom.service.jobfile.mailing import pages_to_mail, send
from pathloom.service.jobfile.memo import Memo, fingerprint
from pathloom.service.jobfile.plan import Plan, Step, errors_located_in
from pathloom.service.jobfile.steps import UP_TO_DATE, Done, Said, StepLog
from pathloom.service.report.faculty.written import Page
from pathloom.service.report.files import COURSES, PAGE, TABLES
from pathloom.service.report.inventory import INVENTORY, listed_files, remove_report
from pathloom.service.report.options import ReportOptions
from pathloom.service.report.quiet import note_no_new_data
from pathloom.service.report.scope import scope_of

if TYPE_CHECKING:
    from pathloom.service.report.faculty.writing import FacultyReport
    from pathloom.service.report.writing import Report


@dataclass(frozen=True, eq=False, repr=False)
class RunSummary(Result):
    """What one run of a job file did. `to_frame()` has a row for each step."""

    dataset: str
    """The dataset's name."""
    new_data: bool
    """Whether its loads changed the dataset, or events were posted since the last run."""
    steps: tuple[Done, ...]
    """Each step's table, whether it ran, its seconds and its outcome in words."""
    report: str | None
    """The path of the report, if the job file has a `[report]` table."""
    alerts: tuple[Alert, ...] = ()
    """The alerts that this run raised."""

    def headline(self) -> str:
        return f"{self.dataset}: {'new data were loaded' if self.new_data else 'no new data were found'}."

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"alerts": [alert.as_dict() for alert in self.alerts]}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.steps)

    def summary(self) -> str:
        alerts = [f"Alert: {alert.sentence()}" for alert in self.alerts]
        notes = [f"Note: {note}" for note in self.notes]
        return "\n".join([self.headline(), *map(str, self.steps), *alerts, *notes])


def run_plan(context: Context, plan: Plan) -> RunSummary:
    """Run a job file. The loads come first, and all other steps and the report then rest on one revision.

    The report is written last, and only if every step succeeded, so a failure leaves the last good one.
    Messages are sent after that, when no other job has to wait for this one.
    """
    with _one_run_at_a_time(plan.path), errors_located_in(plan.path.name), noticing_a_kill(plan):
        _check_networks(context, plan)
        analyses = [step for step in plan.steps if step.job.takes != "files"]
        memo = Memo.read(context.database, plan.dataset, plan.path)
        loaded = StepLog()
        raised: list[Alert] = []

        def finish(revision: Revision) -> tuple[StepLog, bool, Sequence[Page]]:
            log = loaded.copy()
            steps, split = with_implied_steps(revision, analyses) if plan.report.by else (analyses, None)
            _analyse(revision, [step.as_of(plan.as_of) for step in steps], memo, log)
            new_data = changed or revision.has_new_posts
            quiet = not new_data and len(analyses) < len(plan.steps)
            pages = None
            if plan.out:
                revision.free_counts()
                pages = _report_and_keep(revision, plan, plan.out, split, memo, log, quiet=quiet)
            return log, new_data, pages_to_mail(revision.database, plan, pages, memo)

        try:
            changed = load_all(context, plan, memo, loaded)
            options = " ".join(step.options.model_dump_json() for step in analyses)
            with context.on_workers(), hearing_alerts(raised.append):
                log, new_data, pages = on_one_revision(context, finish, job_file=options)
            if plan.delivery.labels:
                send(context.database, plan, pages, memo, log)
            page = str(plan.out / PAGE) if plan.out else None
            notes = (*log.notes.values(),)
            return RunSummary(
                plan.dataset, new_data, tuple(log.steps), page, alerts=tuple(raised), notes=notes
            )
        finally:
            with suppress(DatabaseError):  # without its memo, the next run only takes longer
                memo.save(context.database, plan.dataset, plan.path)


def report_by_course(context: Context, out: Path, options: ReportOptions) -> "FacultyReport":
    """Write a report by course without a job file, after computing what it shows and the dataset lacks."""

    def write(revision: Revision) -> "FacultyReport":
        from pathloom.service.report.faculty.writing import write_faculty_report

        steps, split = with_implied_steps(revision, [])
        _analyse(revision, steps, Memo(), StepLog())
        with revision.holding_results():
            return write_faculty_report(revision, split, out, options)

    with context.on_workers():
        return on_one_revision(context, write)


def _analyse(revision: Revision, steps: Sequence[Step], memo: Memo, log: StepLog) -> None:
    """Run the steps that are due, and then refresh what else rests on their networks.

    In this order nothing is computed twice, as a step's result takes the place of an older one's recipe.
    """
    ids = [*map(_recipe_id, steps)]
    refresher = Refresher()
    book = current_book(revision)
    for step, id_ in zip(steps, ids, strict=True):
        recipe = book.recipes.get(id_)
        if recipe and not book.successors(recipe) <= set(ids):  # the report is to show the file's results
            recipe = None
        is_drawn = not step.outputs or memo.plots.get(step.label) == _drawn(step, book)
        if recipe and is_drawn and not book.due(recipe, retry=bool(recipe.problem)):
            log.skip(step.label)
            continue
        log.run(step.label, partial(_run_step, revision, step, recipe, refresher))
        book = current_book(revision)
        if step.outputs:
            memo.plots[step.label] = _drawn(step, book)

    def follow() -> Said | None:
        refresher.follow(revision)
        refreshed = [attempt.result for attempt in refresher.attempts if attempt.computed]
        outcome = f"Refreshed {', '.join(dict.fromkeys(refreshed)) or 'nothing'}."
        return (outcome, refresher.notes) if refresher.attempts else None

    log.run("[other results]", follow)


def _recipe_id(step: Step) -> tuple[str, str]:
    return step.job.name, request_of(step.job, step.options, step.network)


def _drawn(step: Step, book: RecipeBook) -> str:
    """What changes whenever a step's files must be saved again: its result, their options or the files."""
    request = request_of(step.job, step.options, step.network)
    runs = [(run.network, run.at) for run in book.runs if run.request == request]
    return fingerprint(
        runs, step.outputs, version("pathloom"), files=[output.file for output in step.outputs]
    )


def _run_step(revision: Revision, step: Step, recipe: Recipe | None, refresher: Refresher) -> Said:
    """Run a step, and save its plots and its table.

    One that has run before keeps its seed. It skips the groups that are up to date, unless a file needs them.
    """
    try:
        return _compute_step(revision, step, recipe, refresher)
    except InputError as error:
        if not step.optional:
            raise
        return f"is left out. {error}", ()


def _compute_step(revision: Revision, step: Step, recipe: Recipe | None, refresher: Refresher) -> Said:
    result: Result | None
    refresher.prepare(revision, step.networks)
    if isinstance(step.job, UpkeepJob):
        result = step.job.run()(revision, step.options).result
    elif recipe is None:
        result = run_on(revision, step.job, step.options, step.network)
    else:
        book = current_book(revision)
        due = book.due(recipe, retry=True)
        if step.outputs:
            due = [WHOLE] if recipe.network == WHOLE else book.targets(recipe) or due
        result, _ = run_again(revision, step.job, recipe, due)
    if result is not None:
        for output in step.outputs:
            output.save(result)
    if isinstance(result, Alerts) and result.was_up_to_date:
        return UP_TO_DATE, ()
    return said_of(result) if result is not None else ("No further group can be analysed.", ())


def _report_and_keep(
    revision: Revision, plan: Plan, out: Path, split: str | None, memo: Memo, log: StepLog, *, quiet: bool
) -> Pages | None:
    """Write the report. If that wrote anything, keep it as an edition, and write the long tables."""

    def state() -> str:
        return fingerprint(memo.pages, memo.report, files=long_table_files(out))

    if memo.kept != state():  # a table has gone, or the last run failed after its report
        memo.pages = memo.report = ""
    first = len(log.steps)
    pages = None
    was_by_course = any(file.is_relative_to(out / COURSES) for file in listed_files(out))
    if split:
        pages, general = _report_by_course(revision, plan, out, split, memo, log)
    else:
        general = _report(revision, plan, out, memo, log, quiet=quiet)
    if was_by_course and not (split and has_further_analyses(plan.steps)):
        remove_report(out / ANALYSES)
    if any(step.ran for step in log.steps[first:]):
        memo.kept = ""
        log.continue_last(lambda: keep(revision, plan, out, split, pages() if pages else None, general))
    memo.kept = state()
    return pages


def _report_by_course(
    revision: Revision, plan: Plan, out: Path, split: str, memo: Memo, log: StepLog
) -> tuple[Pages, "Report | None"]:
    """Write the pages of the faculty and its courses, and a report of any further analyses beside them."""
    further = has_further_analyses(plan.steps)
    results = _shown(current_book(revision))
    pages = write_pages(
        revision, split, out, plan.report, memo, log, results=results, as_of=plan.as_of, further=further
    )
    if not further:
        return pages, None
    if log.steps[-1].ran:  # an edition holds both
        memo.report = ""
    general = replace(plan, report=plan.report.model_copy(update={"by": None, "start_over": False}))
    return pages, _report(revision, general, out / ANALYSES, memo, log, quiet=False, split=split)


def _report(
    revision: Revision, plan: Plan, out: Path, memo: Memo, log: StepLog, *, quiet: bool, split: str = ""
) -> "Report | None":
    """Write the report, unless the last one shows the same and its files are as they were left.

    `split` names the courses, if they have pages of their own.
    """
    book = current_book(revision)
    own = [_recipe_id(step.as_of(plan.as_of)) for step in plan.steps if step.job.takes != "files"]
    scope = scope_of(book, own)
    if scope and split:
        outside = [name for name, one in book.stored.items() if is_outside(revision.dataset, one.properties)]
        scope = scope.beside_pages(split, outside)
    shown = _shown(book), scope, revision.dataset["stamp"], len(revision.loads), plan.report
    alerts = [replace(alert, sent=False) for alert in read_alerts(revision.database, plan.dataset)]

    def state() -> str:
        files = [out / PAGE, out / INVENTORY, *sorted((out / TABLES).glob("*"))]
        return fingerprint(shown, alerts, version("pathloom"), files=files)

    written = None

    def write() -> Said:
        from pathloom.service.report.writing import write_report

        nonlocal written
        database = revision.database
        written = write_report(
            database, plan.dataset, out, plan.report, nothing_new=quiet, as_of=revision, scope=scope
        )
        return str(written), ()

    if memo.report != state() or plan.report.start_over:
        log.run("[report]", write)
    else:
        if quiet:
            with errors_located_in("[report]"):
                note_no_new_data(out / PAGE)
        log.skip("[report]")
    memo.report = state()
    return written


def _shown(book: RecipeBook) -> object:
    """What changes whenever a stored result does."""
    stamps = [(network.properties["stamp"], network.stale) for network in book.stored.values()]
    return stamps, [(run.network, run.analysis, run.request, run.at) for run in book.runs]


def _one_run_at_a_time(path: Path) -> AbstractContextManager[None]:
    lock = home() / f"locks/{hashlib.sha256(bytes(path)).hexdigest()[:16]}.lock"
    return alone(lock, f"{path.name} is still running from an earlier start, so this run did nothing.")


def _check_networks(context: Context, plan: Plan) -> None:
    """Each network that a step names must be stored already, or be made by this file."""
    stored = [stored_network.name for stored_network in list_stored_networks(context.database, plan.dataset)]
    made: list[Any] = [dict(step.options).get("name") for step in plan.steps]
    known = {DEFAULT_NETWORK, *filter(None, made), *map(root_of, stored)}
    derived = "|".join(step.job.derives for step in plan.steps if step.job.derives)
    for step in plan.steps:
        for name in step.networks:
            # Groups exist only once their split is built.
            if root_of(name) not in known and not re.fullmatch(derived, root_of(name)):
                raise InputError(f"{step.label} network: {unknown('network', name, sorted(known))}")
