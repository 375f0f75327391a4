"""Delete a dataset's events: those that the owner chooses, or those past a job file's retention period."""

from datetime import datetime

from pathloom.analyses.data.columns import microseconds
from pathloom.cypher.datasets import finish_drops, require_dataset
from pathloom.cypher.networks import list_stored_networks
from pathloom.cypher.views import read_loads
from pathloom.loaders.events.ingest.horizons import ALL_COURSES, horizons_of
from pathloom.loaders.events.trimming.options import TrimOptions
from pathloom.loaders.events.trimming.trim import TrimReport, trim_events
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.privacy.names import is_by_actor, people_of


def trim(context: Context, options: TrimOptions) -> TrimReport:
    finish_drops(context.database)
    try:
        return trim_events(context.database, context.dataset, options, progress, _named(context))
    finally:
        context.event_cache.free_if_outdated(context.database)


def _named(context: Context) -> set[str]:
    """The actors for whom a result is named. They must stay, or the gate would no longer know the name."""
    require_dataset(context.database, context.dataset)
    people = people_of(context.database, context.dataset)
    names = {
        network.family if is_by_actor(network) else network.name
        for network in list_stored_networks(context.database, context.dataset)
    }
    return {id_ for name in names for id_ in people.ids_in(name)}


def expire(context: Context, since: str) -> TrimReport | None:
    """Delete the events before an ISO time, and keep them out from now on. None if there were none."""
    dataset = require_dataset(context.database, context.dataset)
    cutoff = datetime.fromisoformat(since)
    starts = [load.get("first_event", cutoff) for load in read_loads(context.database, context.dataset)]
    horizon = horizons_of(dataset).get(ALL_COURSES)
    is_done = horizon is not None and horizon >= microseconds(cutoff, "UTC") and min(starts) >= cutoff
    if is_done or "timed" not in dataset:
        return None
    report = trim(context, TrimOptions(until=since))
    return report if report.events or report.enrolments else None
