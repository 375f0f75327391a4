"""Plain logs in which an activity has several rows, such as one for its start and one for its end."""

from collections.abc import Sequence

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, run_starts
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.streams import stream_codes
from pathloom.errors import InputError, listing
from pathloom.loaders.common.roles import Roles, bare
from pathloom.loaders.events.draft import Draft, Request
from pathloom.loaders.events.formats.timing import Rows
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.table import Table
from pathloom.loaders.times.reading import SECOND

_START, _END, _POINT, _OTHER = range(4)
_WORDS = {
    _START: "start started starts statestart begin began begun beginning on onset beginn anfang debut inicio",
    _END: "complete completed stop stopped stops statestop end ended ends finish finished off offset "
    "ende stopp fin",
    _POINT: "point statepoint pointevent instant punkt",
    _OTHER: "schedule scheduled assign assigned reassign suspend suspended resume resumed withdraw autoskip "
    "manualskip ateabort piabort abortactivity abortcase unknown",
}
_STEPS = {word: step for step, words in _WORDS.items() for word in words.split()}
_SURELY_PAIRED = 0.8
_SELDOM_PAIRED = 1 / 3


def _is_named(name: str) -> bool:
    return "lifecycle" in bare(name) or bare(name) == "transition"


def step_column(table: Table, roles: Roles, request: Request) -> str | None:
    """The column that may say which step of its activity a row is, by its name or its first values."""
    wanted = request.options.lifecycle.casefold()
    if wanted == "all" or (request.first_rules and wanted == "auto"):
        return None
    free = [name for name in table.names if name in roles.keep or name not in roles.columns()]
    if (earlier := table.first_of(request.previous.get("steps", ""))) in free:
        return earlier
    for name in sorted(free, key=lambda name: not _is_named(name)):
        words = {bare(text) for text in set(table.sample(name)) - {name}}
        steps = {_STEPS.get(word) for word in words}
        if wanted != "auto" and (_is_named(name) or bare(wanted) in words):
            return name
        if (_is_named(name) and steps & {_START, _END}) or (_START in steps and None not in steps):
            return name
    return None


def one_row_each(draft: Draft, name: str, rows: Rows, action: Coded, order: Floats | None) -> Rows:
    """The rows that stand for their activities, which last from their start row to their end row.

    A column that is called a lifecycle is read as in XES, where the completions count. Otherwise the starts
    do, as in coded video, where what is still going on at the end has happened too.
    """
    at = rows.positions
    previous = draft.request.previous
    words = draft.table.text(name).take(at)
    step = words.lookup(np.array([_STEPS.get(bare(word), _OTHER) for word in words.names], dtype=int), _POINT)
    action = action.take(at)
    clocks = [clock for clock in (None if order is None else order[at], rows.time_us) if clock is not None]
    opening, closing = _pairs(draft, rows, action, step, clocks)

    wanted = draft.options.lifecycle.casefold()
    if wanted == "auto" and "steps" not in previous and not _is_named(name):
        ends = np.count_nonzero(step == _END)
        if len(closing) <= _SELDOM_PAIRED * ends:  # outcomes, each of another event
            return rows
        if len(closing) < _SURELY_PAIRED * ends:
            raise InputError(
                f"In {draft.where(name)}, only {len(closing):,} of {ends:,} ends follow a start of the same "
                f"activity, so the rows may be steps or events. Set {option('lifecycle')} to the step that "
                f"counts, one of {listing(words.compact().names)}, or {option('lifecycle', 'all')}."
            )
    if wanted != "auto":
        counts = words.lookup(
            np.array([bare(word) == bare(wanted) for word in words.names], dtype=bool), True
        )
        if not counts.any() and not previous:
            raise InputError(
                f"No row of {draft.table.name} has the step {wanted!r}. Set {option('lifecycle')} to one of "
                f"{listing([*words.compact().names, 'all'])}."
            )
        counts |= step == _POINT
    else:
        completes = any(bare(word).startswith("complete") for word in words.compact().names)
        wanted = previous.get("counted_step") or ("complete" if completes and _is_named(name) else "start")
        counts = _counted(draft, step, action, wanted)
        draft.facts["counted_step"] = wanted
    draft.facts["steps"] = name
    draft.may_be_empty |= bool(previous)
    draft.row_account.set_aside(at[~counts], f"lifecycle is not {wanted}")
    if rows.time_us is not None and rows.seconds is None and len(opening):
        seconds = np.full(len(at), np.nan)
        seconds[opening] = (rows.time_us[closing] - rows.time_us[opening]) / SECOND
        seconds[closing] = -seconds[opening]
        rows = Rows(at, rows.time_us, seconds)
    return rows.take(counts)


def _pairs(
    draft: Draft, rows: Rows, action: Coded, step: np.ndarray, clocks: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that start an activity, and for each the row that ends it."""
    keys = [key.take(rows.positions) for key in (draft.actor, *draft.keys.values())]
    activity = stream_codes(*keys, action)
    order = np.lexsort((*clocks, activity))
    order = order[step[order] <= _END]
    paired = (step[order[:-1]] == _START) & (step[order[1:]] == _END) & ~run_starts(activity[order])[1:]
    return order[:-1][paired], order[1:][paired]


def _counted(draft: Draft, step: np.ndarray, action: Coded, wanted: str) -> Bools:
    if wanted == "complete":
        return np.isin(step, (_END, _POINT))
    # An activity that is only ever logged as ended still happened.
    started = {*draft.request.previous.get("started", ()), *action.take(step == _START).compact().names}
    draft.facts["started"] = sorted(started)
    never_started = action.lookup(np.array([name not in started for name in action.names], dtype=bool), False)
    return np.asarray(np.isin(step, (_START, _POINT)) | ((step == _END) & never_started))
