"""One event a row. Plain tables are read so, and so is every known log once its columns are named."""

from typing import Any

import numpy as np

from pathloom.analyses.core.arrays import Floats, stable_runs
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import NO_COURSE, Events
from pathloom.errors import InputError, listing
from pathloom.loaders.common.row_account import EMPTY
from pathloom.loaders.events.draft import Draft
from pathloom.loaders.events.formats.direction import BACKWARD
from pathloom.loaders.events.formats.lifecycle import one_row_each
from pathloom.loaders.events.formats.timing import Rows, doubt_assumed_hours, timed_rows
from pathloom.loaders.tables.cells import filled
from pathloom.loaders.tables.options import option


def name_course(draft: Draft) -> None:
    """Call a known format's course key "course". An event outside any course is still its actor's."""
    if name := draft.roles.course:
        sessions = {session: draft.keys[session] for session in draft.roles.session}
        draft.keys = {"course": filled(draft.keys[name], NO_COURSE), **sessions}


def long_events(
    draft: Draft,
    action: Coded | None = None,
    *,
    newest_first: bool = False,
    utc: bool = False,
    steps: str | None = None,
) -> Events:
    """The events of a table that has a row for each event.

    `action` replaces the action column, and the column `steps` may say which rows start or end one.

    A format may say that it lists events `newest_first`, and that all its times are in `utc`.
    """
    table = draft.table
    roles = draft.roles
    row_account = draft.row_account
    if roles.action is None:
        raise InputError(
            f"Which column of {table.name} says what happened? Set {option('action')} to one of "
            f"{listing(table.names)}. If each row is a whole sequence, set {option('format', 'wide')}, "
            f"and if one cell is, as in A-B-C, set {option('separator', '-')}."
        )
    action = table.text(roles.action) if action is None else action
    if others := [name for name in roles.columns() if name != roles.action and name in table.names]:
        draft.set_aside_headers(roles.action, others)
    draft.set_aside_without_keys()
    if not roles.actor and roles.time:
        row_account.set_aside((action.codes < 0) & (table.text(roles.time).codes < 0), EMPTY)
    order = _order(draft, roles.order) if roles.order else None
    action = draft.states(action)
    draft.refuse_long_states(action)
    if roles.time:
        rows = timed_rows(draft, roles.time, newest_first, utc)
    else:
        rows = Rows(row_account.rows)
        if draft.options.row_order == "newest-first":
            rows = rows.take(BACKWARD)
    if steps:
        rows = one_row_each(draft, steps, rows, action, order)
    columns: dict[str, Any] = {}
    if roles.event_id:
        ids = draft.keys_in(roles.event_id).take(rows.positions)
        by_id, is_first = stable_runs(ids.codes)
        again = by_id[~is_first & (ids.codes[by_id] >= 0)]
        row_account.set_aside(rows.positions[again], "repeated event id")
        first = row_account.kept[rows.positions]
        rows = rows.take(first)
        columns["ids"] = ids.take(first)
    at = rows.positions
    whole = 0 < len(at) == table.length and bool((at[1:] > at[:-1]).all())
    index = slice(None) if whole else at
    order = None if order is None else order[index]
    events = draft.finish(
        at,
        action.take(index),
        whole=whole,
        seconds=rows.seconds,
        time_us=rows.time_us,
        order=order,
        **columns,
    )
    doubt_assumed_hours(draft, events)
    return events


def _order(draft: Draft, name: str) -> Floats:
    numbers = draft.numbers(name)
    draft.unreadable(np.isnan(numbers), name, "a number", "order")
    return numbers
