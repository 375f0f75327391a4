"""One event a row. Plain tables are read so, and so is every known log once its columns are named."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from pathloom.analyses.arrays import Floats, Ints, run_starts, stable_order
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.analyses.sessions import cut_sessions
from pathloom.errors import InputError, listing
from pathloom.loaders.draft import Draft, Request
from pathloom.loaders.ledger import EMPTY
from pathloom.loaders.options import option
from pathloom.loaders.owners import identifiers
from pathloom.loaders.roles import Roles, candidates, obvious, resolve_roles
from pathloom.loaders.tables.cells import filled
from pathloom.loaders.tables.numbers import to_numbers
from pathloom.loaders.tables.table import Table
from pathloom.loaders.times.column import read_times
from pathloom.loaders.times.reading import TIMES_OF_DAY, UNREADABLE
from pathloom.loaders.times.zones import to_utc

NO_COURSE = "(none)"
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(T00:00:00)?$")


def read_long(table: Table, request: Request) -> Events:
    options = request.options
    actor = None if options.session else obvious(table, "actor", options)
    action = obvious(table, "action", options)
    # Someone who names the action or the order, but no time, means the order of the rows or of that column.
    time = None if options.action or options.order else obvious(table, "time", options)
    roles = resolve_roles(table, options, Roles((actor,) if actor else (), action, time))
    course = None if options.course else table.first_of("course", "course_id", "course_name", "course_code")
    draft = Draft("long", table, roles, request, looks_at=[*filter(None, [course])])
    found = [
        f"{name!r} is the {role}"
        for role, name in (("actor", actor), ("action", action), ("time", time))
        if name and name != role
    ]
    if found:
        draft.notes.append(f"Going by the names of the columns, {', '.join(found)}.")
    unused = [] if roles.time or roles.order or options.time else candidates(table, "time")
    if unused:
        draft.notes.append(
            f"Events are in row order, and no gap applies. To use times, set {option('time', unused[0])}."
        )
    if roles.session and not options.actor and (people := set(candidates(table, "actor")) - {*roles.session}):
        draft.notes.append(
            f"Each session counts as an actor. To resample whole people, set {option('actor', min(people))}."
        )
    if not roles.actor and not roles.session and not options.one_stream:
        draft.notes.append(
            "No column names the actor, so all rows are one stream, which cannot be resampled. "
            f"Set {option('actor')}."
        )
    events = long_events(draft)
    if unused:
        _require_rows_in_time(draft, events, unused[0])
    if course and course not in roles.columns() and _varies(table.text(course), events):
        note = (
            f"Some actors have events in several courses, and their sequences run across them. To keep "
            f"courses apart, set {option('course', course)}."
        )
        events = replace(events, origin=replace(events.origin, notes=(*events.origin.notes, note)))
    return events


def _varies(column: Coded, events: Events) -> bool:
    """Whether any actor has more than one value."""
    assert events.rows is not None
    values, actors = column.codes.take(events.rows), events.actor.codes.astype(np.intp)
    one = np.empty(len(events.actor.labels), dtype=values.dtype)
    one[actors] = values
    return bool((one.take(actors) != values).any())


def _require_rows_in_time(draft: Draft, events: Events, name: str) -> None:
    """Where a column of times that nobody named contradicts the order of the rows, either may be meant."""
    table, rows = draft.table, cut_sessions(events, None)
    assert rows.events.rows is not None
    try:
        times = read_times(table.column(name), name, draft.options, {}).micros[rows.events.rows]
    except InputError:
        return
    falls = np.append(False, (times[1:] < times[:-1]) & (times[1:] != UNREADABLE))
    falls[rows.offsets[:-1]] = False
    if falls.any():
        raise InputError(
            f"The rows are not in the order of column {name!r}, which goes back in "
            f"{table.place(rows.events.rows[falls].min())}. Set {option('time', name)} to order the events "
            f"by it, or {option('time', 'none')} to keep the order of the rows."
        )


def name_course(draft: Draft) -> None:
    """Call a known format's course key "course". An event outside any course is still its actor's."""
    if name := draft.roles.course:
        sessions = {session: draft.keys[session] for session in draft.roles.session}
        draft.keys = {"course": filled(draft.keys[name], NO_COURSE), **sessions}


def long_events(
    draft: Draft, action: Coded | None = None, *, newest_first: bool = False, utc: bool = False
) -> Events:
    """`action` replaces the action column.

    A format may say that it lists events `newest_first`, and that all its times are in `utc`.
    """
    table, roles, ledger = draft.table, draft.roles, draft.ledger
    if roles.action is None:
        raise InputError(
            f"Which column of {table.name} says what happened? Set {option('action')} to one of "
            f"{listing(table.names)}. If each row is a whole sequence, set {option('format', 'wide')}."
        )
    action = table.text(roles.action) if action is None else action
    draft.set_aside_headers(roles.action, action)
    draft.set_aside_ownerless()
    if not roles.actor and roles.time:
        ledger.set_aside((action.codes < 0) & (table.text(roles.time).codes < 0), EMPTY)
    order = _order(draft, roles.order) if roles.order else None
    time_us, rows = (
        _times(draft, roles.time, newest_first, utc) if roles.time else (None, np.flatnonzero(ledger.kept))
    )
    columns: dict[str, Any] = {}
    if roles.event_id:
        ids = identifiers(table, roles.event_id).take(rows)
        by_id = stable_order(ids.codes)
        again = by_id[~run_starts(ids.codes[by_id]) & (ids.codes[by_id] >= 0)]
        ledger.set_aside(rows[again], "repeated event id")
        first = ledger.kept[rows]
        rows, columns["ids"] = rows[first], ids.take(first)
        time_us = None if time_us is None else time_us[first]
    order = None if order is None else order[rows]
    return draft.finish(rows, draft.states(action).take(rows), time_us=time_us, order=order, **columns)


def _order(draft: Draft, name: str) -> Floats:
    numbers = to_numbers(draft.table.column(name), f"column {name!r} of {draft.table.name}")
    draft.ledger.unreadable(
        np.isnan(numbers),
        "unreadable order",
        lambda position: (
            f"the order in column {name!r} is {draft.table.quoted(name, position)}, not a number."
        ),
    )
    return numbers


def _date_column(table: Table, time: str) -> str | None:
    """Another column that holds dates, by its name or its values."""
    others = [name for name in table.names if name != time]
    dated = (name for name in others if any(DATE.match(text) for text in table.sample(name)[:3]))
    named = table.first_of("date", "day")
    return named if named in others else next(dated, None)


def _times(draft: Draft, name: str, newest_first: bool, utc: bool) -> tuple[Ints, Ints]:
    """The times of the rows that are kept, and those rows, oldest first if the file runs the other way."""
    table, options = draft.table, draft.options
    rows = np.flatnonzero(draft.ledger.kept)
    column = table.column(name) if len(rows) == table.length else table.column(name).take(rows)
    where = f"column {name!r} of {table.name}"
    times = read_times(column, where, options, draft.request.previous, moodle=draft.format == "moodle")
    micros, local = times.micros, False if utc else times.local

    def explain(position: int) -> str:
        value = draft.table.quoted(name, position)
        fix = "" if value == "empty" else f", which is no time. Correct it, or set {option('time_format')}"
        return f"the time in column {name!r} is {value}{fix}."

    if (bad := micros == UNREADABLE).any():
        draft.ledger.unreadable(rows[bad], "unreadable time", explain)
        rows, micros, local = rows[~bad], micros[~bad], np.broadcast_to(local, len(bad))[~bad]
    if times.spelling == TIMES_OF_DAY and (day := _date_column(table, name)):
        raise InputError(f"The times in {where} have no date. Use {option('time', f'{day}+{name}')}.")
    draft.notes += times.notes
    if np.any(local) and not np.all(local):
        draft.notes.append(
            f"Only some times have an offset. The others were taken to be in {options.timezone}."
        )
    micros = to_utc(micros, local, options.timezone, draft.actor.codes[rows], draft.notes)

    falls, rises = np.count_nonzero(micros[1:] < micros[:-1]), np.count_nonzero(micros[1:] > micros[:-1])
    if falls or rises:
        reverse = falls > rises if newest_first else not rises
    else:
        reverse = newest_first or draft.request.previous.get("newest_first", False)
    if reverse and rises and np.any(local):
        draft.notes.append(
            f"The log runs newest first, but its clock goes the other way {rises:,} times. If summer time "
            f"ended then, set {option('timezone')}."
        )
    elif newest_first and not reverse and falls + rises < len(micros) - 1:
        draft.notes.append(
            "The log has been sorted oldest first. If a spreadsheet did that, events with the same time are "
            "now backwards: use the file as it was downloaded."
        )
    elif not reverse and falls > 10 * rises and not draft.roles.order and falls + rises < len(micros) - 1:
        draft.notes.append(
            "The rows run mostly, but not wholly, newest first. Tied events were left in row order, which "
            "may be backwards."
        )
    draft.facts |= {"times": times.spelling, **times.settled, "newest_first": bool(reverse)}
    return (micros[::-1].copy(), rows[::-1].copy()) if reverse else (micros, rows)
