"""Run the steps of a job file that have something to do."""

import hashlib
import re
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pathloom.analyses.result import Result
from pathloom.cypher.datasets import check_name, find_dataset
from pathloom.cypher.findings import is_answered
from pathloom.cypher.networks import list_owners
from pathloom.errors import InputError, unknown
from pathloom.service.catalog.networks import DEFAULT_NETWORK
from pathloom.service.home import home
from pathloom.service.jobfile.plan import Plan, blaming, root_of
from pathloom.service.jobs.context import Context
from pathloom.service.jobs.running import request_of, run_job
from pathloom.service.locks import alone


@dataclass(frozen=True, slots=True)
class Done:
    step: str
    ran: bool
    seconds: float
    outcome: str


@dataclass(frozen=True, eq=False, repr=False)
class RunSummary(Result):
    dataset: str
    new_data: bool
    steps: tuple[Done, ...]
    report: str | None

    def headline(self) -> str:
        return f"{self.dataset}: {'new data were loaded' if self.new_data else 'no new data were found'}."

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.steps)

    def summary(self) -> str:
        steps = [f"{done.step} " + done.outcome.replace("\n", "\n    ") for done in self.steps]
        return "\n".join([self.headline(), *steps, *(f"Note: {note}" for note in self.notes)])


def run_plan(context: Context, plan: Plan) -> RunSummary:
    """The report is written last, and only if every step succeeded, so a failure leaves the last good one."""
    with _alone(plan.path), blaming(plan.path.name):
        sources = [step.files(plan.path.parent) for step in plan.steps]
        _check_networks(context, plan)
        before = find_dataset(context.database, check_name("dataset", plan.dataset))
        done, rebuilt = [], False
        notes: dict[str, str] = {}
        for step, files in zip(plan.steps, sources, strict=True):
            # A comparison borrows a network's options, so it is due again when those may have changed.
            due = bool(files) or (rebuilt and step.job.takes == "dataset" and not step.job.builds)
            if not due and is_answered(
                context.database, plan.dataset, request_of(step.job, step.options, step.network)
            ):
                done.append(Done(step.label, False, 0.0, "is up to date."))
                continue
            start = time.perf_counter()
            with blaming(step.label):
                result = run_job(context, step.job, step.options, network=step.network, sources=files)
            rebuilt |= step.job.builds
            done.append(Done(step.label, True, round(time.perf_counter() - start, 3), result.headline()))
            notes |= {note: f"{step.label} {note}" for note in result.notes if note not in notes}

        after = find_dataset(context.database, plan.dataset)
        new_data, page = (before or {}).get("revision") != (after or {}).get("revision"), None
        if plan.out:
            from pathloom.service.report.writing import write_report

            start = time.perf_counter()
            quiet = not new_data and any(sources)
            with blaming("[report]"):
                written = write_report(
                    context.database, plan.dataset, plan.out, plan.report, nothing_new=quiet
                )
            done.append(Done("[report]", True, round(time.perf_counter() - start, 3), str(written)))
            page = str(written.report)
    return RunSummary(plan.dataset, new_data, tuple(done), page, notes=tuple(notes.values()))


def _alone(path: Path) -> AbstractContextManager[None]:
    lock = home() / f"locks/{hashlib.sha256(bytes(path)).hexdigest()[:16]}.lock"
    return alone(lock, f"{path.name} is still running from an earlier start, so this run did nothing.")


def _check_networks(context: Context, plan: Plan) -> None:
    """Each network that a step names must be stored already, or be made by this file."""
    stored = [owner.name for owner in list_owners(context.database, plan.dataset)]
    made: list[Any] = [dict(step.options).get("name") for step in plan.steps]
    known = {DEFAULT_NETWORK, *filter(None, made), *map(root_of, stored)}
    derived = "|".join(step.job.derives for step in plan.steps if step.job.derives)
    for step in plan.steps:
        for name in step.networks:
            # Groups exist only once their split is built.
            if root_of(name) not in known and not re.fullmatch(derived, root_of(name)):
                raise InputError(f"{step.label} network: {unknown('network', name, sorted(known))}")
