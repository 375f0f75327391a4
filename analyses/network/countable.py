"""Which networks can be built from counts of steps, and how finely those must be counted."""

from pathloom.analyses.data.columns import instant
from pathloom.analyses.data.conditions import parse_condition
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.ranges import parse_grouping
from pathloom.analyses.data.steps import Grain
from pathloom.analyses.network.options import NetworkOptions

_COUNTABLE = {
    "gap", "where", "since", "until", "states", "unmapped", "state_list", "keep_staff",
    "method", "start", "end", "scaling", "threshold",
    "by", "cuts", "split_at",
}  # fmt: skip
"""Any other option that is not at its default needs whole sequences."""


class SequencesNeeded(Exception):
    """Counts of steps do not determine this network, so it must be built from the events."""


def filtered_columns(options: NetworkOptions) -> set[str]:
    """The columns that the filters name, in lower case."""
    return {parse_condition(text).column.casefold() for text in options.where}


def grain_for(options: NetworkOptions, log: Events) -> Grain:
    """The grain of the counts that give this network. Only the settings and column names of `log` matter."""
    given = options.only(NetworkOptions).model_dump(exclude_defaults=True, by_alias=False)
    split_by = {name.casefold() for text in options.by for name in (text, parse_grouping(text)[0])}
    plain = options.method in ("relative", "frequency") and given.keys() <= _COUNTABLE
    if not plain or log.indicators or "action" in split_by:
        raise SequencesNeeded
    named = split_by | filtered_columns(options)
    if log.time_us is None:
        return Grain(None, tuple(sorted(name for name in log.other_columns if name.casefold() in named)))
    columns = {name for name in (*log.other_columns, "day", "month", "year") if name.casefold() in named}
    instants = {instant(log, text) for text in (options.since, *options.split_at) if text}
    if options.until:
        instants.add(instant(log, options.until, end_of_day=True))
    gap = log.gap if options.gap == "auto" else options.gap
    return Grain(gap, tuple(sorted(columns)), tuple(sorted(instants)))
