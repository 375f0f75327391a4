"""From events to the sequences of a network."""

from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.core.arrays import (
    Bools,
)
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.columns import event_column, instant, times_of
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.data.sessions import GapCut, cut_sessions
from pathloom.analyses.data.subsets import passing
from pathloom.analyses.network.options import SequenceOptions
from pathloom.analyses.network.staff import leaves_staff_out
from pathloom.analyses.network.states import list_states, map_states, type_states
from pathloom.errors import InputError


@dataclass(frozen=True, slots=True)
class Selection:
    """The sequences that a network counts, and what was learnt in choosing them."""

    sequences: Sequences
    gap: float | None
    node_types: dict[str, str]
    notes: list[str]
    cut: GapCut | None = None
    """How often the gap cut the whole log. None if the log has no times."""
    without_staff: bool = False
    """Whether the roles of enrolments have left the staff out."""


def select_sequences(events: Events, options: SequenceOptions) -> Selection:
    """The sequences that remain after the gap, the filters and the state map.

    The whole log is cut into sessions before it is filtered, so that nothing joins across a removed event.
    """
    if not len(events):
        raise InputError("There are no events.")
    gap = events.gap if options.gap == "auto" else options.gap
    sessions = cut_sessions(events, gap)
    if options.gap == "auto":
        sessions.require_fitting_gap()
    events = sessions.events
    notes = sessions.notes()
    keep = passing_events(events, options)
    if options.states:
        action = Coded(np.where(keep, events.action.codes, MISSING), events.action.labels)
        mapped, unmapped = map_states(action, options.states, options.unmapped)
        if not events.indicators:
            keep &= (mapped.codes >= 0) | (action.codes < 0)
        events = replace(events, action=mapped)
        notes += unmapped

    sequences = Sequences(events, sessions.offsets, np.arange(len(sessions)))
    if not keep.all():
        sequences = sequences.pieces(keep)
    if options.min_length > 1 and len(sequences):
        sequences = sequences.select(sequences.count(sequences.steps()) >= options.min_length)
    if not len(sequences):
        raise nothing_passes(events, options)

    action = sequences.events.action
    node_types: dict[str, str] = {}
    if options.actor_type or options.node_types:
        action, node_types = type_states(sequences.events, options)
    elif options.disambiguate:
        raise InputError("disambiguate needs the types of actor: name their column as actor_type.")
    renamed = options.states or options.disambiguate
    action = list_states(action, options.state_list, () if renamed else events.indicators)
    sequences = replace(sequences, events=replace(sequences.events, action=action))
    without_staff = leaves_staff_out(events, options)
    if events.time_us is None:
        return Selection(sequences, None, node_types, notes, None, without_staff)
    return Selection(sequences, gap, node_types, notes, sessions.cut, without_staff)


def passing_events(events: Events, options: SequenceOptions) -> Bools:
    """Which events pass the filters. Each is judged by its own columns, so `from_counts` can ask too."""
    keep = passing(options.where, lambda name: event_column(events, name), len(events))
    if leaves_staff_out(events, options):
        keep &= ~events.joined_facts().staff()
    if options.since:
        keep &= times_of(events, "since") >= instant(events, options.since)
    if options.until:
        keep &= times_of(events, "until") < instant(events, options.until, end_of_day=True)
    return keep


def nothing_passes(events: Events, options: SequenceOptions) -> InputError:
    staff = " Staff are left out, unless keep_staff is set." if leaves_staff_out(events, options) else ""
    return InputError(f"No event passes the filters.{staff}")
