"""Run a job of the catalog: pull one revision, compute on the workers, and write back all at once."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Result, for_each
from pathloom.cypher.datasets import finish_drops
from pathloom.errors import InputError
from pathloom.service.engine.context import Context, Outcome, Snapshot
from pathloom.service.engine.job import DEFAULT_NETWORK, GroupsJob, Job
from pathloom.service.engine.revision import Revision, on_one_revision
from pathloom.service.engine.storing import Computed, require_same, store, with_drafts
from pathloom.service.engine.targets import RebuildFirst, Target, find_targets, resolve_default


def run_job(
    context: Context,
    job: Job,
    options: Options,
    *,
    network: str = DEFAULT_NETWORK,
    sources: Sequence[Any] = (),
) -> Result:
    """Run a job on a dataset, store what it finds, and return its result."""
    function = job.run()  # imported first, so that the revision is pulled as soon as it is chosen
    finish_drops(context.database)
    with context.on_workers():
        if job.takes == "files":
            result: Result = function(context, sources, options)
            return result
        return on_one_revision(context, lambda revision: run_on(revision, job, options, network))


def run_on(revision: Revision, job: Job, options: Options, network: str) -> Result:
    """Run an analysis on one revision, after building any network that it needs and that is missing or stale.

    Such networks are only drafts in memory until the job has its result, so a job that fails stores nothing.
    """
    stored_networks = {stored_network.name: stored_network for stored_network in revision.stored}
    built_first: dict[str, Computed] = {}
    while True:
        snapshot = Snapshot(revision, stored_networks)
        try:
            result, computed = _compute(snapshot, job, options, network)
            break
        except RebuildFirst as needed:
            rebuild = needed
        except Exception:
            # A network that is erased or replaced while it is read can fail a job in any way at all.
            require_same(revision, revision.stored_networks(), _stored_names(snapshot))
            raise
        _, built = _compute(snapshot, rebuild.job, rebuild.options, DEFAULT_NETWORK)
        if built.request in built_first:
            raise InputError(
                f"The networks that {job.name} needs take each other's place. Build each under its own name."
            )
        built_first[built.request] = built
        stored_networks = with_drafts(stored_networks, built, revision.name)
    store(revision, [*built_first.values()], computed, _stored_names(snapshot))
    return result


def request_of(job: Job, options: Options, network: str) -> str:
    """A digest of the job, its network and its options, by which a job file finds a step already done.

    Each Run node records it. A seed counts only if the user chose it.
    """
    asked = options.model_dump(mode="json", exclude={"seed"} - options.model_fields_set)
    return hashlib.sha256(json.dumps([job.name, network, asked], sort_keys=True).encode()).hexdigest()[:24]


def _stored_names(snapshot: Snapshot) -> list[str]:
    """The names of the networks that the job read from the graph, which leaves out its drafts."""
    return [stored_network.name for stored_network in snapshot.relied_on if stored_network.draft is None]


def _compute(snapshot: Snapshot, job: Job, options: Options, network: str) -> tuple[Result, Computed]:
    function = job.run()
    request = request_of(job, options, network)
    if job.takes == "dataset":
        outcome = function(snapshot, options)
        return outcome.result, Computed(request, [(None, outcome)])

    outcomes: list[tuple[str | None, Outcome[Result]]] = []

    def analyse(target: Target) -> Result:
        outcome: Outcome[Result] = function(target, options)
        outcomes.append((target.stored_network.name, outcome))
        return outcome.result

    name = resolve_default(snapshot, network)
    targets = find_targets(snapshot, name)
    if isinstance(job, GroupsJob):
        groups = {target.group: target for target in targets}
        joint = function(groups, options)
        result = joint.result
        for group, findings in joint.by_group.items():
            outcomes.append((groups[group].stored_network.name, Outcome(result, findings)))
        outcomes.append((None, joint))
    elif len(targets) == 1 and targets[0].stored_network.name == name:
        result = analyse(targets[0])
    else:
        result = for_each({target.group: target for target in targets}, analyse)
    return result, Computed(request, outcomes)
