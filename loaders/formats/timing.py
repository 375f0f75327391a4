"""When the events of a log happened, and which way its rows run."""

import re

import numpy as np

from pathloom.analyses.arrays import Bools, Ints, run_starts, stable_order, tuple_codes
from pathloom.analyses.wording import counted
from pathloom.errors import InputError
from pathloom.loaders.draft import Draft
from pathloom.loaders.options import option
from pathloom.loaders.tables.table import Table
from pathloom.loaders.times.column import read_times
from pathloom.loaders.times.reading import TIMES_OF_DAY, UNREADABLE
from pathloom.loaders.times.zones import to_utc

DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(T00:00:00)?$")


def _date_column(table: Table, time: str) -> str | None:
    """Another column that holds dates, by its name or its values."""
    others = [name for name in table.names if name != time]
    dated = (name for name in others if any(DATE.match(text) for text in table.sample(name)[:3]))
    named = table.first_of("date", "day")
    return named if named in others else next(dated, None)


def timed_rows(draft: Draft, name: str, newest_first: bool, utc: bool) -> tuple[Ints, Ints]:
    """The times of the rows that are kept, and those rows, oldest first if the file runs the other way."""
    table, options = draft.table, draft.options
    rows = draft.ledger.rows
    column = table.column(name) if len(rows) == table.length else table.column(name).take(rows)
    where = draft.where(name)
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
    if options.timezone != "UTC":
        micros = to_utc(micros, local, options.timezone, draft.actor.codes[rows], draft.notes)

    falls, rises = _falls_and_rises(micros)
    if draft.format == "moodle":
        reverse = True
        if rises and not draft.roles.order:
            _doubt_sorted_download(draft, micros, rows)
    elif not falls and not rises:
        reverse = newest_first or draft.request.previous.get("newest_first", False)
    else:
        reverse = falls > rises if newest_first else not rises
    if reverse and 0 < rises < falls and newest_first and np.any(local):
        draft.notes.append(
            f"The log runs newest first, but its clock goes the other way {counted(rises, 'time')}. If "
            f"summer time ended then, set {option('timezone')}."
        )
    elif not reverse and not draft.roles.order and rises < falls < len(micros) - 1 - rises:
        order, inside = _by_stream(draft, rows)
        falls, rises = _falls_and_rises(micros[order], inside)
        if falls > 10 * rises:
            draft.notes.append(
                "Each actor's rows run newest first, or mostly so, but the whole file does not. Tied events "
                f"were left in row order. If that is backwards, set {option('order')} to a column that "
                "numbers them."
            )
    draft.facts |= {"times": times.spelling, **times.settled, "newest_first": bool(reverse)}
    return (micros[::-1].copy(), rows[::-1].copy()) if reverse else (micros, rows)


def _falls_and_rises(micros: Ints, counts: Bools | None = None) -> tuple[int, int]:
    """Of all the steps from one time to the next, or of those that `counts` marks."""
    falls, rises = micros[1:] < micros[:-1], micros[1:] > micros[:-1]
    if counts is not None:
        falls, rises = falls & counts, rises & counts
    return int(np.count_nonzero(falls)), int(np.count_nonzero(rises))


def _by_stream(draft: Draft, rows: Ints) -> tuple[Ints, Bools]:
    """An order that brings each actor's rows of one key together, and which of its steps stay among them."""
    streams = tuple_codes(*(key.codes[rows] for key in (draft.actor, *draft.keys.values())))
    order = stable_order(streams)
    return order, ~run_starts(streams[order])[1:]


def _doubt_sorted_download(draft: Draft, micros: Ints, rows: Ints) -> None:
    """Only the order of the rows tells Moodle's tied events apart, and it lists them newest first.

    A sort by user leaves them so, and a sort by anything else but time tears them apart. In a file that runs
    oldest first, a spreadsheet's sort has left them newest first and turning the rows round has not.
    """
    order, inside = _by_stream(draft, rows)
    times = micros[order]
    falls, rises = _falls_and_rises(times, inside)
    moments = tuple_codes(np.cumsum(np.append(True, ~inside)), times)
    tied, torn = len(times) - moments.max() - 1, run_starts(moments).sum() - moments.max() - 1
    actions = draft.table.text(str(draft.roles.action)).codes[rows[order]]
    if tuple_codes(moments, actions).max() == moments.max():  # only equal events tie
        return
    if rises and (rises > falls or torn > tied / 10):
        raise InputError(
            f"The rows of {draft.table.name} have been sorted or joined since the download, so the order of "
            "events with the same time is lost. Load each download as it came, or set "
            f"{option('order')} to a column that numbers the rows from the oldest."
        )
