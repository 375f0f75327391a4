"""Which way the rows of a log run. That decides the order of events with the same time."""

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints, run_starts, to_offsets, tuple_codes
from pathloom.analyses.core.wording import counted
from pathloom.errors import InputError
from pathloom.loaders.events.draft import Draft
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.records import RecordTable
from pathloom.loaders.times.clocks import HOUR
from pathloom.loaders.times.reading import DAY

FORWARD = slice(None)
BACKWARD = slice(None, None, -1)
_SUNDAY = 3
"""1970 began on a Thursday."""
_GLANCE = 10_000
"""How many rows at either end of a long log are sampled, before all of it is sorted by actor."""


def oldest_first(draft: Draft, micros: Ints, rows: Ints, *, newest_first: bool, local: bool) -> slice | Ints:
    """The index that lists tied events from the oldest. A format may say that it runs `newest_first`."""
    if draft.options.row_order != "auto":
        return BACKWARD if draft.options.row_order == "newest-first" else FORWARD
    if draft.format == "xes" and isinstance(draft.table, RecordTable):
        return FORWARD  # a trace is in order, whatever the order of the traces
    falls, rises = _falls_and_rises(micros)
    if draft.format == "moodle" and rises and not draft.roles.order:
        _doubt_sorted_download(draft, micros, rows)
    if draft.format == "moodle" or (newest_first and falls > rises):
        if 0 < rises < falls and local:
            _require_zone_of_repeated_hour(draft, micros, rows)
            draft.notes.append(
                f"The log runs newest first, but its clock goes the other way {counted(rises, 'time')}. If "
                f"summer time ended then, set {option('timezone')}."
            )
        return BACKWARD
    if not falls:
        as_before = newest_first or draft.request.previous.get("newest_first", False)
        return BACKWARD if as_before and not rises else FORWARD
    if not rises:
        return BACKWARD if draft.roles.order else _falling_file(draft, micros, rows)
    return FORWARD if draft.roles.order else _stream_by_stream(draft, micros, rows)


def _falls_and_rises(micros: Ints, counts: Bools | None = None) -> tuple[int, int]:
    """How many steps from one time to the next go back, and how many forward, among `counts`."""
    falls = micros[1:] < micros[:-1]
    rises = micros[1:] > micros[:-1]
    if counts is not None:
        falls &= counts
        rises &= counts
    return int(np.count_nonzero(falls)), int(np.count_nonzero(rises))


def _require_zone_of_repeated_hour(draft: Draft, micros: Ints, rows: Ints) -> None:
    """Refuse a log that crosses the end of summer time without a time zone.

    On UTC, the two passes of the hour that ends summer time would be shuffled into one.
    """
    if draft.options.timezone != "UTC" or draft.request.previous:
        return
    order, starts = draft.by_stream(rows)
    times = micros[order]
    steps = np.where(starts, 0, np.diff(times, prepend=0))
    on_sunday_night = (times // DAY % 7 == _SUNDAY) & (times % DAY < 4 * HOUR)
    if (turns := (steps > 0) & (steps < HOUR) & on_sunday_night).any():
        raise InputError(
            f"The clock goes back in {draft.table.place(int(rows[order[turns.argmax()]]))}, as it does when "
            f"summer time ends. Set {option('timezone')} to the zone of the log, such as Europe/Helsinki."
        )


def _falling_file(draft: Draft, micros: Ints, rows: Ints) -> slice:
    """The direction of tied events in a file whose times never rise.

    Times that fall only from one actor's run of rows to the next say nothing of the order inside.
    """
    for part in (slice(_GLANCE), FORWARD):
        order, starts = draft.by_stream(rows[part])
        if _falls_and_rises(micros[part][order], ~starts[1:])[0]:
            return BACKWARD
    in_runs = (np.diff(order) == 1)[~starts[1:]].all()
    actions = draft.table.text(str(draft.roles.action)).codes[rows[order]]
    varied = np.unique(np.cumsum(starts)[run_starts(actions) & ~starts])
    if not in_runs or len(varied) < 2 or draft.request.first_rules:
        return FORWARD if draft.format == "xes" else BACKWARD
    if draft.format == "xes" or "newest_first" in draft.request.previous:
        return BACKWARD if draft.request.previous.get("newest_first") else FORWARD
    raise InputError(
        f"In {draft.table.name}, the latest sequence comes first, and all events of a sequence have one "
        f"time, so they may be listed either way. Set {option('row_order', 'oldest-first')} if each "
        f"sequence reads from the top, or {option('row_order', 'newest-first')}."
    )


def _stream_by_stream(draft: Draft, micros: Ints, rows: Ints) -> slice | Ints:
    """The index that lists ties from the oldest, in a file that may be in order only within each actor."""
    if len(rows) > 2 * _GLANCE and not any(
        _falling_streams(draft, micros[end], rows[end])[2].any()
        for end in (slice(_GLANCE), slice(-_GLANCE, None))
    ):
        return FORWARD
    order, offsets, falling = _falling_streams(draft, micros, rows)
    if not falling.any() or falling.all():
        return BACKWARD if falling.any() else FORWARD
    lengths = np.diff(offsets)
    place = np.arange(len(order))
    mirrored = np.repeat(offsets[:-1] + offsets[1:] - 1, lengths) - place
    index = np.empty_like(order)
    index[order] = order[np.where(np.repeat(falling, lengths), mirrored, place)]
    return index


def _falling_streams(draft: Draft, micros: Ints, rows: Ints) -> tuple[Ints, Ints, Bools]:
    """The rows by stream, the streams' offsets among them, and which streams run newest first."""
    order, starts = draft.by_stream(rows)
    offsets = to_offsets(starts)
    steps = np.where(starts, 0, np.diff(micros[order], prepend=0))
    falls = np.add.reduceat(steps < 0, offsets[:-1], dtype=np.int64)
    rises = np.add.reduceat(steps > 0, offsets[:-1], dtype=np.int64)
    if falls.sum() > 10 * rises.sum():
        return order, offsets, (falls >= rises)
    # Among rising streams, one fall may be a late row; and in a shuffled file, a few may be chance.
    shuffled = 10 * np.count_nonzero((falls > 0) & (rises > 0)) > len(falls)
    return order, offsets, (falls > 1) & (rises == 0) & (not shuffled)


def _doubt_sorted_download(draft: Draft, micros: Ints, rows: Ints) -> None:
    """Refuse a Moodle download whose rows were sorted so that the order of ties is lost.

    Only the order of the rows tells Moodle's tied events apart, and it lists them newest first.

    A sort by user leaves them so, and a sort by anything else but time tears them apart. In a file that runs
    oldest first, a spreadsheet's sort has left them newest first and turning the rows round has not.
    """
    order, starts = draft.by_stream(rows)
    times = micros[order]
    falls, rises = _falls_and_rises(times, ~starts[1:])
    moments = tuple_codes(np.cumsum(starts), times)
    tied = len(times) - moments.max() - 1
    torn = run_starts(moments).sum() - moments.max() - 1
    actions = draft.table.text(str(draft.roles.action)).codes[rows[order]]
    if tuple_codes(moments, actions).max() == moments.max():  # only equal events tie
        return
    if rises and (rises > falls or torn > tied / 10):
        raise InputError(
            f"The rows of {draft.table.name} have been sorted or joined since the download, so the order of "
            "events with the same time is lost. Load each download as it came, or set "
            f"{option('order')} to a column that numbers the rows from the oldest."
        )
