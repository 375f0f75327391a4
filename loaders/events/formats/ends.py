"""Events that last: a column says when each ended, or how long it took. Silence begins at that end."""

import re

import numpy as np
import pyarrow as pa

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.errors import InputError
from pathloom.loaders.common.roles import USUAL, Roles, bare, usual
from pathloom.loaders.events.draft import Draft
from pathloom.loaders.tables.cells import to_coded
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.table import Table
from pathloom.loaders.tables.values import stated
from pathloom.loaders.times import clocks
from pathloom.loaders.times.column import read_times
from pathloom.loaders.times.reading import DAY, SECOND, TIMES_OF_DAY, UNREADABLE, Times
from pathloom.loaders.times.zones import to_utc

_SECONDS_IN = {
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3_600.0),
}
_LENGTH = re.compile(rf"(?:duration|dur|dauer|duree|duracion|timespent)(?:in)?({'|'.join(_SECONDS_IN)})?")
_SOUND_SHARE = 0.9


def _is_start(name: str) -> bool:
    return bare(name.rpartition("+")[2]) in USUAL["start"]


def end_column(table: Table, roles: Roles) -> str | None:
    """The column whose name says that it holds the events' ends, or their durations in a stated unit."""
    if roles.time is None or bare(roles.time) in USUAL["end date"]:
        return None
    taken = [name for name in roles.columns() if name not in roles.keep]
    ends = usual(table, "end", taken)
    if _is_start(roles.time):
        ends += usual(table, "end date", taken)
    else:  # one value for many rows is the end of a course or a session, and not of an event
        ends = [name for name in ends if 2 * len(set(table.sample(name))) > len(table.sample(name))]
    for name in table.names:
        length = _LENGTH.fullmatch(bare(name))
        if length and (
            length[1] or (clocks.are_bare(table.sample(name)) and table.sample(name)[0].count(":") == 2)
        ):
            ends.append(name)
    return next(iter(ends), None)


def durations(draft: Draft, rows: Ints, starts: Times) -> Floats | None:
    """Each row's duration in seconds, or NaN for an event that has no end."""
    name = draft.roles.end
    if name is None or not len(rows):
        return None
    certain = draft.options.end is not None or _is_start(str(draft.roles.time))
    cells = stated(draft.table.text(name).take(rows)).compact()
    given = cells.codes >= 0
    if not given.any():
        return None
    try:
        seconds = _seconds(draft, name, rows, starts, cells.labels.take(pa.array(cells.codes, mask=~given)))
    except InputError:
        if certain:
            raise
        seconds = np.full(len(rows), np.nan)
    wrong = given & ~(seconds >= 0)
    if not certain and wrong.sum() > (1 - _SOUND_SHARE) * given.sum():  # such as a flag called "completed"
        draft.facts.pop("end", None)
        return None
    if wrong.any():
        position = int(rows[wrong][0])
        raise InputError(
            f"Column {name!r} is {draft.table.quoted(name, position)} in {draft.table.place(position)}, "
            f"which is no end at or after the event's start. Correct it, or set {option('end', 'none')} "
            "to ignore the column."
        )
    return np.where(given, seconds, np.nan)


def _seconds(draft: Draft, name: str, rows: Ints, starts: Times, texts: pa.Array) -> Floats:
    column = draft.table.column(name)
    if length := _LENGTH.fullmatch(bare(name)):
        if clocks.are_bare(to_coded(texts[:25]).names):
            micros = clocks.elapsed_times(texts).micros
            return np.where(micros == UNREADABLE, np.nan, micros / SECOND)
        return draft.numbers(name)[rows] * _SECONDS_IN.get(length[1], 1.0)

    typed = pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
    previous = {**draft.request.previous, **starts.settled}
    ends = read_times(column.take(rows) if typed else texts, draft.where(name), draft.options, previous)
    known = ends.micros != UNREADABLE
    end = np.where(known, ends.micros, starts.micros)
    if ends.spelling == TIMES_OF_DAY:
        # The clock may have passed midnight, but an end that is just before its start is a slip.
        lasted = (end - starts.micros) % DAY
        return np.where(known & (lasted <= DAY // 2), lasted / SECOND, np.nan)
    zone = draft.options.timezone
    actors = draft.actor.codes[rows]
    start = to_utc(starts.micros, starts.local, zone, actors, [])
    lasted = to_utc(end, ends.local, zone, actors, []) - start
    # In the hour that summer time repeats, an end can read earlier than its start.
    repeated_hour = (lasted < 0) & (
        to_utc(end + clocks.HOUR, ends.local, zone, actors, []) - start - lasted > clocks.HOUR
    )
    return np.where(known, (lasted + clocks.HOUR * repeated_hour) / SECOND, np.nan)
