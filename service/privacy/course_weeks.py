"""How many of a course's students a reader may know to have been active in each week.

A number is exact only if neither it nor the rest of the class is few. Once shown, it is repeated until late
data move it by enough people, so that one edition less the one before is never one student's week.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

BETWEEN_TERMS = timedelta(weeks=7)
"""After a longer pause, a course that keeps its id is taken to begin a new term."""
ABSENT_WEEKS = 3
"""A student who is away for this many weeks of teaching has stopped coming."""
Told = dict[str, tuple[int, int]]
"""By Monday, what readers were told of a week: its active students, and the events of each on average."""


@dataclass(frozen=True, slots=True)
class Week:
    """A complete week of a course. Between `fewest` and `most` students were active."""

    monday: date
    fewest: int = 0
    most: int = 0
    events_each: int | None = None
    """The mean number of an active student's events, rounded."""
    missing: bool = False
    """Whether its data did not come. It then says nothing about the students."""

    @property
    def is_sharp(self) -> bool:
        """Whether its number of students is known to within a fifth."""
        return not self.missing and 5 * (self.most - self.fewest) <= self.most

    @property
    def middle(self) -> float:
        return (self.fewest + self.most) / 2


def shown_weeks(
    stored: Sequence[Sequence[Any]],
    enrolled: int | None,
    told: Mapping[str, Sequence[int]],
    min_actors: int,
) -> tuple[list[Week], Told]:
    """The weeks as they may be shown, and what readers will then have been told.

    `stored` are complete weeks of `read_course_weeks`. With `enrolled`, only enrolled students are counted.

    Examples
    --------
    >>> stored = [["2026-09-07", True, 7, 0, 70, 0], ["2026-09-14", True, 3, 0, 9, 0]]
    >>> [(week.fewest, week.most) for week in shown_weeks(stored, 8, {}, 5)[0]]
    [(5, 8), (0, 4)]
    """
    weeks = []
    now_told: Told = {text: (week[0], week[1]) for text, week in told.items()}
    for text, _, learners, unenrolled, events, staff_events in stored:
        monday = date.fromisoformat(text)
        active = learners - unenrolled if enrolled else learners
        if not events + staff_events:
            weeks.append(Week(monday, missing=True))
            continue
        if text in told and abs(active - told[text][0]) < min_actors and min_actors > 1:
            active, events_each = told[text]
        elif active < min_actors:
            weeks.append(Week(monday, 0, min_actors - 1 if active else 0))
            continue
        else:
            events_each = round(events / learners)
        now_told[text] = (active, events_each)
        if enrolled and enrolled - active < min_actors:
            weeks.append(Week(monday, max(min_actors, enrolled - min_actors + 1), enrolled, events_each))
        else:
            weeks.append(Week(monday, active, active, events_each))
    return weeks, now_told


def run_starts(taught: Sequence[date]) -> list[date]:
    """The first Monday of each term, given those of the weeks in which a course was taught."""
    return [*taught[:1], *(later for earlier, later in pairwise(taught) if later - earlier > BETWEEN_TERMS)]


def shown_absence(absent: int, enrolled: int, told: int | None, min_actors: int) -> tuple[int, int]:
    """About how many students have stopped coming, and the count to remember as told of this week.

    Examples
    --------
    >>> [shown_absence(absent, 100, 22, 5)[0] for absent in (4, 23, 28, 99)]
    [0, 20, 30, 95]
    """
    if told is not None and abs(absent - told) < min_actors:
        absent = told
    if absent < min_actors:
        return 0, absent
    return min_actors * min(round(absent / min_actors), enrolled // min_actors - (min_actors > 1)), absent
