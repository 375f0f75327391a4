"""Fit a new export to what a dataset holds, so that no event counts twice and no two people become one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import NO_COURSE, Events, concat_events
from pathloom.errors import InputError
from pathloom.loaders.common.limits import MAX_STATE_LENGTH
from pathloom.loaders.events.ingest.doubles import FARTHEST_CLOCK, may_be_shifted, refuse_doubles
from pathloom.loaders.events.ingest.merge import FRESH, Known
from pathloom.loaders.events.ingest.sheets import with_own_row_ids
from pathloom.loaders.events.remembered import follows_first_rules
from pathloom.loaders.events.sittings import sitting_courses
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.options import option
from pathloom.loaders.times.clocks import MINUTES, earlier_clock


def admitted(events: Events, reading: Mapping[str, Any]) -> Events:
    """The events as a dataset with this `reading` takes them. They may have been read without it in view."""
    origin = events.origin
    if (longest := pc.max(pc.utf8_length(events.action.labels)).as_py() or 0) > MAX_STATE_LENGTH:
        raise InputError(
            f"An action in {origin.name} has {longest:,} characters; the limit is {MAX_STATE_LENGTH:,}. "
            "Shorten it, or remove its rows."
        )
    clock = origin.facts.get("clock")
    stored_clock = earlier_clock(reading)
    if clock and stored_clock and (clock == MINUTES) != (stored_clock == MINUTES):
        raise InputError(
            f"The dataset's times were read as {stored_clock}, and those of {origin.name} as {clock}. Load "
            f"all files into a new dataset, with one {option('time_format')}."
        )
    facts = dict(origin.facts)
    for name in ("last_day", "longest_event"):
        if name in facts and name in reading:
            facts[name] = max(facts[name], reading[name])
    if follows_first_rules(reading):
        facts.pop("rules", None)
        return replace(events, origin=replace(origin, facts=facts))
    events = replace(events, origin=replace(origin, facts=facts))
    return with_own_row_ids(events, reading) if events.anonymous else events


def look_back(events: Events, reading: Mapping[str, Any]) -> float:
    """How many seconds further back than the gap the stored events reach that these may join or repeat."""
    return float(2 * reading.get("longest_event", 0) + (FARTHEST_CLOCK if may_be_shifted(events) else 0))


def farthest_reach(gap: float | None, reading: Mapping[str, Any]) -> float | None:
    """How many seconds from any export the events lie that it may join or repeat. None sets no limit."""
    return None if gap is None else min(gap + 2 * reading.get("longest_event", 0) + FARTHEST_CLOCK, 1e10)


def reconciled(known: Known, new: Events, conflicts: str) -> tuple[Known, Events]:
    """Both sides, ready to be merged. With `conflicts` "add", the user has said that the events are new."""
    if not len(known.events) or not len(new):
        return known, new
    if conflicts != "add":
        refuse_doubles(known.events, new)
    key = new.origin.facts.get("shared_key")
    key = next((name for name in new.keys if key and name.casefold() == key.casefold()), None)
    return (known, new) if key is None else _with_sitting_courses(known, new, key)


def _with_sitting_courses(known: Known, new: Events, key: str) -> tuple[Known, Events]:
    """Give events without a course that of their sitting, among known and new events together.

    An export or a post may hold only part of a sitting, and so not show the course of its events.
    """
    if new.ids is None and not any(NO_COURSE in side.keys[key].names for side in (known.events, new)):
        return known, new
    both = concat_events([known.events, new])
    n_old = len(known.events)
    before = both.keys[key]
    codes = before.codes.copy()
    if both.ids is not None:
        # An event that is stored under a course stays there. The last entry is for events without ids.
        stored_under = np.full(len(both.ids.labels) + 1, -1)
        placed = np.flatnonzero(~among(before, [NO_COURSE])[:n_old] & (both.ids.codes[:n_old] >= 0))
        stored_under[both.ids.codes[placed]] = placed
        twin = stored_under[both.ids.codes[n_old:]]
        same = (twin >= 0) & (both.actor.codes[twin] == both.actor.codes[n_old:])
        if both.time_us is not None:
            same &= both.time_us[twin] == both.time_us[n_old:]
        codes[n_old:][same] = codes[twin[same]]
    course = sitting_courses(replace(both, keys={**both.keys, key: Coded(codes, before.labels)}), key)
    stored_as = np.where(course.codes[:n_old] == before.codes[:n_old], known.stored_as, FRESH)
    old = replace(known.events, keys={**known.events.keys, key: course.take(slice(n_old))})
    return Known(old, stored_as), replace(new, keys={**new.keys, key: course.take(slice(n_old, None))})
