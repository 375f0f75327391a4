"""Build a dataset's networks: a large one's from its kept counts, and else from its events."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.result import Grouped
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.data.days import local_days
from pathloom.analyses.data.events import Events, concat_events
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.build import build
from pathloom.analyses.network.countable import SequencesNeeded, filtered_columns, grain_for
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import NetworkOptions
from pathloom.analyses.network.weeks import WeeklyCounts
from pathloom.course_key import CourseKey
from pathloom.errors import InputError
from pathloom.service.engine.kept_counts import CountsOf, KeptCounts
from pathloom.service.engine.pulling import settings_of
from pathloom.service.engine.revision import Revision

if TYPE_CHECKING:
    from pathloom.analyses.network.from_counts import CountedLog

FEW_EVENTS = 250_000
"""A dataset of up to this many events is pulled whole, as its networks are stored with their sequences."""
EVENTS_AT_ONCE = 2_000_000
"""Of a larger dataset, the sequences are pulled for one course at a time, and about this many are held."""
_HELD_SPLITS = 3


def build_networks(revision: Revision, options: NetworkOptions) -> Network | Grouped[Network]:
    """The networks of `build(revision.events, options)`, without pulling the events if counts will do."""
    if _is_counted(revision):
        options = options.only(NetworkOptions)
        key = options.model_dump_json()
        with suppress(SequencesNeeded):
            if key not in revision.counted:
                revision.counted[key] = _Counted.of(revision, options).networks
                for old in [*revision.counted][:-_HELD_SPLITS]:
                    del revision.counted[old]
            return revision.counted[key]
    return build(revision.events, options)


def weekly_counts(revision: Revision, options: NetworkOptions) -> Mapping[str | None, WeeklyCounts]:
    """Each actor's transitions and events week by week, for each group of a split, such as each course.

    They come from the kept counts, so only the sessions that changed since those were stored are read.
    Options that need whole sequences, such as `min_length`, pull all events instead. Without a split, the
    only key is None.

    Examples
    --------
    In a job that is given a `Snapshot`::

        for course, counts in weekly_counts(snapshot.revision, NetworkOptions(by="course")).items():
            counts.steps_array()  # actors × counts.weeks × counts.edges
            counts.visits_array()  # actors × counts.weeks × counts.states
    """
    if not revision.dataset.get("timed"):
        raise InputError(f"{revision.name!r} has no events with times, and so no weeks.")
    if not revision.gathers_events:
        with suppress(SequencesNeeded):
            return _Counted.of(revision, options.only(NetworkOptions)).log.weekly_counts()
    built = build(revision.events, options)
    networks = [built] if isinstance(built, Network) else built.values()
    return {network.group: WeeklyCounts.of(network.sequences, network.estimator) for network in networks}


def active_days(revision: Revision, options: NetworkOptions) -> Ints:
    """The days on which the dataset has events. They are read from the counts that these options need."""
    if _is_counted(revision):
        with suppress(SequencesNeeded):
            return _kept_counts(revision, options).counts.days()
    return np.unique(local_days(revision.events))


def pulls_in_parts(revision: Revision, options: NetworkOptions) -> bool:
    """Whether each network pulls only its own sequences: those of some actors in some courses."""
    dataset = revision.dataset
    if not _is_counted(revision) or dataset["events"] <= EVENTS_AT_ONCE or options.split_at or options.cuts:
        return False
    of_events = {name.casefold() for name in ("action", *PERIODS, *dataset["event_columns"])}
    by_course = len(options.by) == 1 and CourseKey.stored(dataset).is_named(options.by[0])
    chosen = by_course or (bool(options.where) and not options.by)
    return chosen and of_events.isdisjoint(filtered_columns(options))


def _is_counted(revision: Revision) -> bool:
    return revision.dataset.get("events", 0) > FEW_EVENTS and not revision.gathers_events


def _kept_counts(revision: Revision, options: NetworkOptions) -> KeptCounts:
    grain = grain_for(options, settings_of(revision.dataset))
    return revision.read(CountsOf(replace(grain, instants=())))


@dataclass(frozen=True, eq=False)
class _Counted:
    """Networks that are built from counts, and the way to their sequences."""

    revision: Revision
    kept: KeptCounts
    log: "CountedLog"
    held: dict[str | None, Sequences] = field(default_factory=dict)
    """The sequences that were last pulled in parts."""

    @staticmethod
    def of(revision: Revision, options: NetworkOptions) -> "_Counted":
        from pathloom.analyses.network.from_counts import CountedLog  # SciPy takes a while to import

        kept = _kept_counts(revision, options)
        grain = grain_for(options, settings_of(revision.dataset))
        counts = revision.read_part(lambda: kept.cut_at(grain.instants)) if grain.instants else kept.counts
        described = replace(counts, rows=kept.log.described(counts.rows))
        return _Counted(revision, kept, CountedLog(described, options, grain.gap))

    @cached_property
    def networks(self) -> Network | Grouped[Network]:
        return self.log.networks(self._sequences)

    @cached_property
    def _from_events(self) -> Network | Grouped[Network]:
        return build(self.revision.events, self.log.options)

    def _sequences(self, group: str | None) -> Sequences:
        if not pulls_in_parts(self.revision, self.log.options):
            return _member(self._from_events, group).sequences
        if group not in self.held:
            # The last one stays in any case, as a comparison goes back and forth between two.
            while len(self.held) > 1 and sum(len(own.events) for own in self.held.values()) > EVENTS_AT_ONCE:
                del self.held[next(iter(self.held))]
            self.held[group] = self._pull(group)
        return self.held[group]

    def _pull(self, group: str | None) -> Sequences:
        """One network's sequences. The counts have settled who passes the filters, and in which course."""
        options = self.log.options
        rows = self.log.rows_of(group)
        events = self.revision.read_part(lambda: self.kept.log.pull_events(like=rows))
        streams = concat_events([_keys_of(rows), _keys_of(events)]).streams()
        events = events.take(np.isin(streams[len(rows) :], streams[: len(rows)]))
        states = _member(self.networks, group).states
        own = options.but(
            where=(), by=(), keep_staff=True, state_list=states[options.start : len(states) - options.end]
        )
        sequences = _member(build(events, own), None).sequences
        if isinstance(self.networks, Network):
            return sequences
        earlier = [*self.networks.values()][: [*self.networks].index(str(group))]
        first = sum(network.n_sequences for network in earlier)
        return replace(sequences, numbers=first + np.arange(len(sequences)), family=self)


def _member(built: Network | Grouped[Network], group: str | None) -> Network:
    return built if isinstance(built, Network) else built[str(group)]


def _keys_of(events: Events) -> Events:
    return Events(events.actor, events.action, keys=events.keys)
