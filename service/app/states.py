"""Grouping raw events into states by hand, and the first network that is built with them."""

from collections.abc import Mapping, Sequence
from itertools import islice

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.network.states import MAX_STATES, map_states
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.networks import StoredNetwork, list_stored_networks, named
from pathloom.loaders.events.state_map import suggest_state_map
from pathloom.service.engine.context import Context
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.engine.running import run_job
from pathloom.service.engine.targets import recipe
from pathloom.service.features.catalog import job_named
from pathloom.service.features.network.jobs import BuildOptions
from pathloom.service.features.surveys.options import SURVEY_NETWORK, GlassoOptions


def _stored(context: Context, name: str) -> list[StoredNetwork]:
    return named(list_stored_networks(context.database, context.dataset), name)


def _default_options(context: Context) -> BuildOptions | None:
    """The options of the dataset's default network, if it has one."""
    options = next((recipe(network)[1] for network in _stored(context, DEFAULT_NETWORK)), None)
    return options if isinstance(options, BuildOptions) else None


def _states_under(options: BuildOptions, events: Sequence[str]) -> list[str]:
    """The state of each event under a network's map. It is empty for an event that is left out."""
    if not options.states:
        return list(events)
    unmapped = "drop" if options.unmapped == "drop" else "keep"
    return map_states(Coded.of(events), options.states, unmapped)[0].to_list("")


def state_rows(context: Context, counts: Mapping[str, int]) -> Row:
    """A row for each event or pattern, with the state that it has in the dataset, or else a suggested one."""
    options = _default_options(context)
    if options is None:
        rows = list(suggest_state_map(counts).itertuples(index=False, name=None))
    else:
        events = sorted(counts, key=lambda event: (-counts[event], event))
        rows = list(zip(events, _states_under(options, events), map(counts.get, events), strict=True))
    return {
        "rows": [
            {"event": event, "label": short_name(event), "state": state, "count": count}
            for event, state, count in islice(rows, MAX_STATES)
        ],
        "unlisted": max(len(rows) - MAX_STATES, 0),
        "has_network": options is not None,
    }


def build_first_network(
    context: Context, states: Mapping[str, str], *, drop_others: bool = False, loaded: str = "load"
) -> str | None:
    """Build or refresh the network of the kind of file that was `loaded`. Returns a network to show."""
    dataset = require_dataset(context.database, context.dataset)
    stored = list_stored_networks(context.database, context.dataset)
    if loaded == "load-matrix":
        matrices = [network for network in stored if network.properties.get("job") == "matrix"]
        return max(matrices, key=lambda network: network.properties["at"]).name if matrices else None
    if dataset.get("survey") and (loaded == "load-survey" or not dataset.get("events")):
        earlier = [recipe(network)[1] for network in named(stored, SURVEY_NETWORK)]
        run_job(context, job_named("glasso"), earlier[0] if earlier else GlassoOptions())
        return _stored(context, SURVEY_NETWORK)[0].name
    options = _default_options(context)
    # Something else may have the default network's name, and is not to be replaced unasked.
    if dataset.get("events") and (options or not named(stored, DEFAULT_NETWORK)):
        options = options or BuildOptions()
        if states and (drop_others or _states_under(options, [*states]) != [*states.values()]):
            unmapped = "drop" if drop_others else options.unmapped
            options = options.but(states={**options.states, **states}, unmapped=unmapped)
        run_job(context, job_named("network"), options)
        return _stored(context, DEFAULT_NETWORK)[0].name
    return next((network.name for network in stored), None)
