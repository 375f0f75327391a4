"""States that appear in a course for the first time."""

from collections.abc import Iterator

import numpy as np

from pathloom.analyses.alerts.alert import Alert, alert_id
from pathloom.analyses.alerts.attendance import BY_CHANCE, Attendance
from pathloom.analyses.core.arrays import Bools, run_numbers
from pathloom.analyses.network.weeks import WeeklyCounts

_OPENING_WEEKS = 3
"""In a course's first weeks with data, every state is new."""
_WEEKS_TO_CATCH_ON = 3


def new_states(
    attendance: Attendance, row: int, counts: WeeklyCounts, whole: Bools, min_actors: int
) -> Iterator[Alert]:
    """The alerts of the course in `row`. `whole` says which of its weeks may be analysed.

    A state that is only rare also has a first week. So it must be unlikely that all who used it did so late.
    """
    visits = counts.visits
    of_entry = run_numbers(visits.offsets)
    week = attendance.weeks_of(counts)[of_entry]
    weeks = np.flatnonzero(whole)
    if len(weeks) <= _OPENING_WEEKS:
        return
    is_old = np.zeros(len(visits.cells), dtype=bool)
    is_old[visits.columns[week <= weeks[_OPENING_WEEKS - 1]]] = True
    course = attendance.ids[row]
    so_far = np.cumsum(attendance.active[row])
    late = np.flatnonzero(~is_old[visits.columns])
    for column in np.flatnonzero(~is_old):
        entries = late[visits.columns[late] == column]
        first = week[entries].min()
        for seen in weeks[weeks >= first][:_WEEKS_TO_CATCH_ON]:
            uses = entries[week[entries] <= seen]
            actors = len(np.unique(counts.actor.codes[of_entry[uses]]))
            if actors >= min_actors and (1 - so_far[first - 1] / so_far[seen]) ** actors <= BY_CHANCE:
                state = counts.states[visits.cells[column]]
                yield Alert(
                    id=alert_id("new-state", course, state),
                    kind="new-state",
                    course=course,
                    week=attendance.mondays[first],
                    seen=attendance.mondays[seen],
                    target=state,
                    actors=actors,
                )
                break
