"""A plain table of one event a row, whose roles come from the options or from obvious names."""

from dataclasses import replace

import numpy as np

from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.analyses.sessions import cut_sessions
from pathloom.errors import InputError
from pathloom.loaders.draft import Draft, Request
from pathloom.loaders.formats.long import long_events
from pathloom.loaders.options import option
from pathloom.loaders.roles import Roles, candidates, obvious, resolve_roles
from pathloom.loaders.tables.table import Table
from pathloom.loaders.times.column import read_times
from pathloom.loaders.times.reading import UNREADABLE

_BLOCK, _UNSEEN = 2**16, -2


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
    one = np.full(len(events.actor.labels), _UNSEEN, dtype=column.codes.dtype)
    # A block at a time, which stays in the processor's cache and ends at the first such actor.
    for start in range(0, len(events), _BLOCK):
        block = slice(start, start + _BLOCK)
        values, actors = column.codes.take(events.rows[block]), events.actor.codes[block].astype(np.intp)
        before = one.take(actors)
        if (before != values).any():
            one[actors] = values
            if ((before != values) & (before != _UNSEEN)).any() or (one.take(actors) != values).any():
                return True
    return False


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
