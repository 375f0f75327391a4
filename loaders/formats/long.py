"""One event a row. Plain tables are read so, and so is every known log once its columns are named."""

from typing import Any

import numpy as np

from pathloom.analyses.arrays import Floats, run_starts, stable_order
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.draft import Draft
from pathloom.loaders.formats.timing import timed_rows
from pathloom.loaders.ledger import EMPTY
from pathloom.loaders.options import option
from pathloom.loaders.owners import identifiers
from pathloom.loaders.tables.cells import filled

NO_COURSE = "(none)"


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
    if others := [name for name in roles.columns() if name != roles.action and name in table.names]:
        draft.set_aside_headers(roles.action, others)
    draft.set_aside_ownerless()
    if not roles.actor and roles.time:
        ledger.set_aside((action.codes < 0) & (table.text(roles.time).codes < 0), EMPTY)
    order = _order(draft, roles.order) if roles.order else None
    time_us, rows = timed_rows(draft, roles.time, newest_first, utc) if roles.time else (None, ledger.rows)
    columns: dict[str, Any] = {}
    if roles.event_id:
        ids = identifiers(table, roles.event_id).take(rows)
        by_id = stable_order(ids.codes)
        again = by_id[~run_starts(ids.codes[by_id]) & (ids.codes[by_id] >= 0)]
        ledger.set_aside(rows[again], "repeated event id")
        first = ledger.kept[rows]
        rows, columns["ids"] = rows[first], ids.take(first)
        time_us = None if time_us is None else time_us[first]
    whole = 0 < len(rows) == table.length and rows[0] == 0
    index = slice(None) if whole else rows
    order = None if order is None else order[index]
    action = draft.states(action).take(index)
    return draft.finish(rows, action, whole=whole, time_us=time_us, order=order, **columns)


def _order(draft: Draft, name: str) -> Floats:
    numbers = draft.numbers(name)
    draft.unreadable(np.isnan(numbers), name, "a number", "order")
    return numbers
