"""The periods that events fall in: those of the calendar, or the values of a column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints, offsets_of
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.columns import PERIODS, column_names, event_column
from pathloom.analyses.data.days import local_days, mondays
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError

_NUMPY_UNITS = {"day": "D", "week": "D", "month": "M", "year": "Y"}


@dataclass(frozen=True, slots=True, eq=False)
class Periods:
    """The periods that have events, in order."""

    name: str
    """What one is called: day, week, month, year, or the name of a column."""
    labels: tuple[str, ...]
    """A week's label is the date of its Monday."""
    positions: Floats
    """How many periods after the first each one lies, counting those without events too."""

    def __len__(self) -> int:
        return len(self.labels)


def periods_of(logs: Sequence[Events], name: str) -> tuple[Periods, list[Ints]]:
    """The periods of any of these logs, and for each log its events' numbers among them, or -1 for none.

    A column of the log comes before the calendar's period of the same name.
    """
    own_columns = [column.casefold() for column in column_names(replace(logs[0], time_us=None))]
    if name.casefold() in PERIODS and name.casefold() not in own_columns:
        periods, numbers = _of_calendar(logs, name.casefold())
    else:
        periods, numbers = _of_column(logs, name)
    return periods, np.split(numbers, offsets_of(np.array([len(events) for events in logs]))[1:-1])


def _of_calendar(logs: Sequence[Events], name: str) -> tuple[Periods, Ints]:
    for events in logs:
        if events.time_us is None:
            raise InputError(
                f"These events have no times, and so no {name}s. Give as period a column that numbers "
                "the periods, such as a session or a phase."
            )
    unit = f"datetime64[{_NUMPY_UNITS[name]}]"
    days = np.concatenate([local_days(events) for events in logs])
    ticks = days.astype("datetime64[D]").astype(unit).astype(np.int64)
    step = 7 if name == "week" else 1
    if name == "week":
        ticks = mondays(ticks)
    first = ticks.min()
    present = np.bincount(ticks - first) > 0
    starts = np.flatnonzero(present)
    labels = np.datetime_as_string((first + starts).astype(unit)).tolist()
    return Periods(name, tuple(labels), starts / step), (np.cumsum(present) - 1)[ticks - first]


def _of_column(logs: Sequence[Events], name: str) -> tuple[Periods, Ints]:
    column = Coded.concat([event_column(events, name) for events in logs]).in_reading_order()
    values = column.numbers() if len(column.labels) else None
    times = [events.time_us for events in logs if events.time_us is not None]
    if values is None and len(times) == len(logs):
        column = _in_order_of_time(column, np.concatenate(times))
    positions = np.arange(len(column.labels), dtype=np.float64) if values is None else values - values[0]
    return Periods(name, tuple(column.names), positions), column.codes


def _in_order_of_time(column: Coded, times: Ints) -> Coded:
    """Words such as pre, mid and post have no order of their own, so the means of their times give it."""
    known = column.codes >= 0
    means = np.bincount(column.codes[known], times[known]) / np.bincount(column.codes[known])
    return column.on(column.labels.take(np.argsort(means, kind="stable")))
