"""Run a job of the catalog: pull, compute on the workers, and write back all at once."""

import hashlib
import json
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

from pathloom.analyses.options.base import Options
from pathloom.analyses.parallel import running_on
from pathloom.analyses.result import Result, for_each
from pathloom.cypher.database import Transaction
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.expansion import expand
from pathloom.cypher.findings import store_findings
from pathloom.cypher.networks import (
    Owner,
    delete_owners,
    list_owners,
    refuse_taken_names,
    stage_edges,
    store_graph,
    unchanged,
)
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError
from pathloom.service.catalog import Job
from pathloom.service.catalog.networks import DEFAULT_NETWORK
from pathloom.service.jobs.context import Context, Outcome, Snapshot
from pathloom.service.jobs.expansion import Expanding, write_expansions
from pathloom.service.jobs.targets import RebuildFirst, find_targets, meant

_ATTEMPTS = 5
Writes = list[tuple[Owner | None, Outcome]]


def run_job(
    context: Context,
    job: Job,
    options: Options,
    *,
    network: str = DEFAULT_NETWORK,
    sources: Sequence[Any] = (),
) -> Result:
    function = pkgutil.resolve_name(f"pathloom.service.jobs.{job.function}")

    def work(snapshot: Snapshot) -> tuple[Result, Writes]:
        if job.takes == "network":
            return _on_networks(snapshot, meant(snapshot, network), function, options)
        outcome = function(snapshot, options)
        return outcome.result, [(None, outcome)]

    with running_on(context.runner):
        if job.takes == "files":
            result: Result = function(context, sources, options)
            return result
        return _until_current(context, work, request_of(job, options, network))


def request_of(job: Job, options: Options, network: str) -> str:
    """What was asked for, as each Run records it. A seed that was left to chance is no part of that."""
    asked = options.model_dump(mode="json", exclude={"seed"} - options.model_fields_set)
    return hashlib.sha256(json.dumps([job.name, network, asked], sort_keys=True).encode()).hexdigest()[:24]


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
    context: Context, work: Callable[[Snapshot], tuple[Result, Writes]], request: str
) -> Result:
    """Compute without the lock, so that loads need not wait, and start again if one has landed meanwhile."""
    database, attempts, rebuilt = context.database, 0, None
    while attempts < _ATTEMPTS:
        dataset = require_dataset(database, context.dataset)
        owners = {owner.name: owner for owner in list_owners(database, context.dataset)}
        snapshot = Snapshot(database, dataset, owners, context.pulled)
        try:
            result, writes = work(snapshot)
            if _write_back(snapshot, writes, request):
                return result
            attempts += 1
        except RebuildFirst as first:
            attempts += first.options == rebuilt
            rebuilt = first.options
            run_job(context, first.job, first.options)
        except Exception:
            # Half of one revision and half of the next can fail in any way at all.
            if not _is_overtaken(snapshot):
                raise
            attempts += 1
    raise DatabaseError(
        f"{context.dataset!r} changed {_ATTEMPTS} times while this job ran. Run it when loads pause."
    )


def _is_overtaken(snapshot: Snapshot) -> bool:
    return not snapshot.database.write(lambda tx: unchanged(tx, snapshot.dataset, snapshot.relied_on))


def _write_back(snapshot: Snapshot, writes: Writes, request: str) -> bool:
    """False if the dataset or a network changed while the job ran. Then nothing is written, or staged."""
    timezone = snapshot.dataset.get("timezone", "UTC")
    later = [one for _, outcome in writes if isinstance(outcome, Expanding) for one in outcome.expansions]
    graphs = [new.graph for _, outcome in writes for new in outcome.new]
    dropped = {name for _, outcome in writes for name in outcome.dropped}
    if not (later or graphs or dropped or any(outcome.findings for _, outcome in writes)):
        return not _is_overtaken(snapshot)

    def write(tx: Transaction) -> None:
        delete_owners(tx, [stored[name] for name in dropped if name in stored])
        for owner, outcome in writes:
            for findings in outcome.findings:
                assert owner is not None
                store_findings(tx, owner, findings, request)
            for new in outcome.new:
                made = store_graph(
                    tx, snapshot.name, new.graph, stored.get(new.graph.name), staged.get(new.graph)
                )
                expand(tx, made, new.expansion, timezone)
                for findings in new.findings:
                    store_findings(tx, made, findings, "" if later else request)

    with Writer(snapshot.database, snapshot.name) as writer:
        if _is_overtaken(snapshot):
            return False
        stored = {owner.name: owner for owner in list_owners(snapshot.database, snapshot.name)}
        refuse_taken_names(stored, graphs)
        staged = stage_edges(writer, graphs)
        writer.write(write)
        if later:
            write_expansions(writer, later, timezone, request)
    return True
