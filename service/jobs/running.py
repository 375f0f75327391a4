"""Run a job of the catalog: pull, compute on the workers, and write back all at once."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

from pathloom.analyses.options.base import Options
from pathloom.analyses.parallel import Runner, running_on
from pathloom.analyses.result import Result, for_each
from pathloom.cypher.database import Transaction
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.findings import store_findings
from pathloom.cypher.networks import Owner, delete_owner, expand, list_owners, store_graph, unchanged
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError
from pathloom.service.catalog import Job
from pathloom.service.catalog.networks import DEFAULT_NETWORK
from pathloom.service.jobs.context import Context, Outcome, Snapshot
from pathloom.service.jobs.targets import RebuildFirst, find_targets

_ATTEMPTS = 5
Writes = list[tuple[Owner | None, Outcome]]


class _Overtaken(Exception):
    """The dataset or a network changed while the job ran."""


def run_job(
    context: Context,
    runner: Runner,
    job: Job,
    options: Options,
    *,
    network: str = DEFAULT_NETWORK,
    sources: Sequence[Any] = (),
) -> Result:
    function = pkgutil.resolve_name(f"pathloom.service.jobs.{job.function}")
    with running_on(runner):
        if job.takes == "files":
            result: Result = function(context, sources, options)
            return result
        if job.takes == "dataset":
            return _until_current(context, runner, lambda snapshot: _on_dataset(function(snapshot, options)))
        return _until_current(
            context, runner, lambda snapshot: _on_networks(snapshot, network, function, options)
        )


def _on_dataset(outcome: Outcome) -> tuple[Result, Writes]:
    return outcome.result, [(None, outcome)]


def _on_networks(
    snapshot: Snapshot, name: str, function: Callable[..., Outcome], options: Options
) -> tuple[Result, Writes]:
    writes: Writes = []

    def analyse(target: Any) -> Result:
        writes.append((target.owner, function(target, options)))
        return writes[-1][1].result

    targets = find_targets(snapshot, name)
    if len(targets) == 1 and targets[0].owner.name == name:
        return analyse(targets[0]), writes
    return for_each({target.group: target for target in targets}, analyse), writes


def _until_current(
    context: Context, runner: Runner, work: Callable[[Snapshot], tuple[Result, Writes]]
) -> Result:
    """Compute without the lock, so that loads need not wait, and start again if one has landed meanwhile."""
    database, attempts, rebuilt = context.database, 0, None
    while attempts < _ATTEMPTS:
        dataset = require_dataset(database, context.dataset)
        snapshot = Snapshot(
            database, dataset, {owner.name: owner for owner in list_owners(database, context.dataset)}
        )
        try:
            result, writes = work(snapshot)
            _write_back(snapshot, writes)
        except RebuildFirst as first:
            attempts += first.options == rebuilt
            rebuilt = first.options
            run_job(context, runner, first.job, first.options)
        except Exception:
            # Half of one revision and half of the next can fail in any way at all.
            if not _is_overtaken(snapshot):
                raise
            attempts += 1
        else:
            return result
    raise DatabaseError(
        f"{context.dataset!r} changed {_ATTEMPTS} times while this job ran. Run it when loads pause."
    )


def _is_overtaken(snapshot: Snapshot) -> bool:
    return not snapshot.database.write(lambda tx: unchanged(tx, snapshot.dataset, snapshot.relied_on))


def _write_back(snapshot: Snapshot, writes: Writes) -> None:
    def write(tx: Transaction) -> None:
        if not unchanged(tx, snapshot.dataset, snapshot.relied_on):
            raise _Overtaken
        stored = {owner.name: owner for owner in list_owners(tx, snapshot.name)}
        for owner, outcome in writes:
            for name in outcome.dropped:
                if name in stored:
                    delete_owner(tx, stored.pop(name).handle)
            for findings in outcome.findings:
                assert owner is not None
                store_findings(tx, owner, findings)
            for new in outcome.new:
                made = store_graph(tx, snapshot.name, new.graph, stored.get(new.graph.name))
                expand(tx, made, new.expansion, snapshot.dataset.get("timezone", "UTC"))
                for findings in new.findings:
                    store_findings(tx, made, findings)

    if any(outcome.findings or outcome.new or outcome.dropped for _, outcome in writes):
        with Writer(snapshot.database, snapshot.name) as writer:
            writer.write(write)
    elif _is_overtaken(snapshot):
        raise _Overtaken
