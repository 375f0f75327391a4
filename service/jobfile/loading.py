"""The loads of a job file. A file whose size and time are as they were is not opened again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import check_name, find_dataset
from pathloom.cypher.views import read_loads
from pathloom.errors import InputError
from pathloom.loaders.common.account import LoadReport, joined
from pathloom.loaders.events.ingest.packing import batches
from pathloom.loaders.events.ingest.window import Window
from pathloom.service.engine.context import Context
from pathloom.service.engine.running import run_job
from pathloom.service.jobfile.memo import Memo, fingerprint
from pathloom.service.jobfile.plan import Plan, Step
from pathloom.service.jobfile.steps import Said, StepLog

_FIRST_LOAD_BYTES = 500_000_000
_LOAD_BYTES = 50_000_000
"""Over a million events in a plain CSV file, whose sessions one load can add within the usual heap."""


def load_all(context: Context, plan: Plan, memo: Memo, log: StepLog) -> bool:
    """Run the loads, and then delete what is past retention. Returns whether the loads changed anything."""
    loads = [(step, step.files(plan.path.parent)) for step in plan.steps if step.job.takes == "files"]
    before = find_dataset(context.database, check_name("dataset", plan.dataset)) or {}
    context = replace(context, window=_window(plan, before))
    stored_loads = read_loads(context.database, plan.dataset)
    _refuse_later_events(plan, context.window, stored_loads)
    if memo.taken_back != before.get("taken_back", 0):
        # A file whose events were all there already has no Load, and may have lost them since.
        digests = {load.get("digest") for load in stored_loads}
        memo.logs = {key: entry for key, entry in memo.logs.items() if entry[0] in digests}

    loading = _Loading(context, memo, is_unchanged=memo.stamp == before.get("stamp"))
    try:
        for step, files in loads:
            work = loading.load_logs if step.job.name == "load" else loading.load_tables
            log.run(step.label, partial(work, step, files))
        memo.logs = {key: memo.logs[key] for key in loading.logs}
    finally:
        memo.tables = loading.tables
        memo.taken_back = before.get("taken_back", 0)
    after = find_dataset(context.database, plan.dataset) or {}
    memo.stamp = after.get("stamp", "")
    if before and before.get("lineage") != after.get("lineage"):  # a drop, say, came between two loads
        memo.logs = {}
    if after.get("timed") and not before.get("timed") and _sets_clock_only_at_top(plan):
        log.note(
            "[load]",
            f"The weeks, and any times without an offset, are in {after['timezone']}: the timezone at the "
            f'top of the file does not apply to the log. If that is wrong, add timezone = "{plan.timezone}" '
            "under [load], drop the dataset and run again.",
        )
    if context.window.since and after:
        log.run("[retention]", partial(_expire, context, context.window.since))
    return before.get("revision") != after.get("revision")


def _sets_clock_only_at_top(plan: Plan) -> bool:
    """Whether the file names a time zone other than UTC, and its logs are read without one."""
    logs = [step.options for step in plan.steps if step.job.name == "load"]
    is_named = any("timezone" in options.model_fields_set for options in logs)
    return plan.timezone not in (None, "", "UTC", "Etc/UTC") and bool(logs) and not is_named


def _window(plan: Plan, dataset: Row) -> Window:
    """The events that the run may load: those within the retention period, up to the end of `as_of`."""
    named = [dict(step.options).get("timezone") for step in plan.steps if step.job.name == "load"]
    zone = ZoneInfo(plan.timezone or dataset.get("timezone") or next(filter(None, named), "UTC"))

    def start_of(day: date) -> str:
        return datetime.combine(day, time(), zone).isoformat()

    since = until = None
    if plan.retention:
        count, unit = plan.retention
        today = plan.as_of or datetime.now(zone).date()
        since = start_of((pd.Timestamp(today) - pd.DateOffset(**{unit: count})).date())  # type: ignore[arg-type]
    if plan.as_of:
        until = start_of(plan.as_of + timedelta(days=1))
    return Window(since, until)


def _refuse_later_events(plan: Plan, window: Window, loads: Sequence[Row]) -> None:
    ends = [load["last_event"] for load in loads if "last_event" in load]
    if window.until and ends and max(ends) >= datetime.fromisoformat(window.until):
        raise InputError(
            f"{plan.dataset!r} has events up to {max(ends):%Y-%m-%d}, so it cannot be seen as of "
            f"{plan.as_of}. Replay into a new dataset, with the dates in order."
        )


def _expire(context: Context, since: str) -> Said | None:
    from pathloom.service.features.upkeep.trim import expire

    trimmed = expire(context, since)
    return (trimmed.headline(), trimmed.notes) if trimmed else None


@dataclass(slots=True)
class _Loading:
    """The loads of one run."""

    context: Context
    memo: Memo
    is_unchanged: bool
    """Whether the dataset is as the last run's loads left it."""
    logs: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)

    def load_logs(self, step: Step, files: list[Path]) -> Said:
        """Load the logs that are new or changed, or whose later events are now due."""
        # A fingerprint is taken before its file is read, so a file that changes meanwhile is read again.
        keys = {file: fingerprint(_asked(step), files=[file]) for file in files}
        self.logs += keys.values()
        end = self.context.window.bounds("UTC")[1]
        fresh = [file for file, key in keys.items() if not self._was_read(key, end)]
        if not fresh and not step.sources:
            return _unchanged(files), ()
        from pathloom.service.features.events.load import with_set_aside_file  # imports all the readers

        parts = self._in_parts(fresh)
        reports = []
        for part in parts:
            report = self._load(step if part is parts[-1] else replace(step, sources=()), part)
            digests = {account.file: account.digest for account in report.files}
            for file in part:
                self.memo.logs[keys[file]] = (digests.get(file.name), report.held_back.get(file.name))
            reports.append(report)
        report = reports[0] if len(reports) == 1 else with_set_aside_file(joined(reports))
        return report.headline(), report.notes

    def _in_parts(self, files: list[Path]) -> list[list[Path]]:
        """The files of each load. A load holds its files in memory, and can add only so much to a dataset."""
        sizes = [file.stat().st_size for file in files]
        is_first = find_dataset(self.context.database, self.context.dataset) is None
        if sum(sizes) <= (_FIRST_LOAD_BYTES if is_first else _LOAD_BYTES):
            return [files]
        return [files[part] for part in batches(np.array(sizes), _LOAD_BYTES)]

    def _was_read(self, key: str, end: int) -> bool:
        if key not in self.memo.logs:
            return False
        held_back = self.memo.logs[key][1]
        return held_back is None or held_back >= end

    def load_tables(self, step: Step, files: list[Path]) -> Said:
        """Load tables again if they or the dataset have changed, as their rows may now find an actor."""
        others = [Path(value) for _, value in step.options if isinstance(value, str | Path)]
        key = fingerprint(_asked(step), files=[*files, *others])
        is_known = key in self.memo.tables and not step.sources
        if is_known and self.is_unchanged:
            self.tables.append(key)
            return _unchanged(files), ()
        report = self._load(step, files)
        self.tables.append(key)
        if is_known and not report.changed:
            return _unchanged(files), ()
        return report.headline(), report.notes

    def _load(self, step: Step, files: Sequence[Path]) -> LoadReport:
        report = run_job(self.context, step.job, step.options, sources=[*files, *step.sources])
        assert isinstance(report, LoadReport)
        if report.changed:
            self.is_unchanged = False
        return report


def _asked(step: Step) -> tuple[str, Row]:
    return step.job.name, step.options.model_dump(mode="json", exclude_unset=True)


def _unchanged(files: Sequence[Path]) -> str:
    return f"Nothing new in {counted(len(files), 'file')}."
