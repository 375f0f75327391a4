"""Who was active in each course and week, and so which weeks lack data and in which activity fell.

A week is held against the course's last three weeks with data. Where the events of a week could be either a
broken export or very few students, they are taken for a broken export.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np
from scipy.special import pdtr

from pathloom.analyses.alerts.alert import Alert, Kind, alert_id
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide
from pathloom.analyses.network.weeks import WeeklyCounts

WEEK = timedelta(weeks=1)
BY_CHANCE = 0.001
"""A fall in activity, or a new state, that is likelier than this by chance alone is no alert."""

_USUAL_WEEKS = 3
_LONGEST_BREAK = 8
"""After more weeks without data, a course begins afresh."""
_FEWEST_DAYS = 5
"""An empty week is no surprise in a course whose learners are usually active on fewer days, all told."""
_FEWEST_DAYS_IN_GAP = 20
_FEWEST_STAFF_EVENTS = 10
_MOST_APART = 5
"""If more courses have the same trouble in one week, they share one alert."""
_BITS = np.unpackbits(np.arange(128, dtype=np.uint8)[:, None], axis=1, count=7, bitorder="little")


@dataclass(frozen=True, slots=True, eq=False)
class Course:
    """What the alerts know of a course, or of a whole dataset that has none."""

    counts: WeeklyCounts
    last_day: date | None = None
    """When it ends, if its table says so."""
    staff_events: Mapping[date, int] = field(default_factory=dict)
    """By Monday. They show that an export came, even if no student was active."""


@dataclass(frozen=True, eq=False)
class Attendance:
    """The arrays are courses × weeks."""

    ids: list[str | None]
    mondays: list[date]
    active: Floats
    """How many learners have events."""
    daily: Floats
    """The same for each day, on a third axis."""
    staff: Floats
    over: Bools
    """Whether the course's table has it end before the week does."""

    @staticmethod
    def of(courses: Mapping[str | None, Course], last: date) -> "Attendance":
        """Every week from the first with events to that of the Monday `last`."""
        first = min(last, *(course.counts.week.min().item() for course in courses.values()))
        mondays = [first + number * WEEK for number in range((last - first) // WEEK + 1)]
        shape = (len(courses), len(mondays))
        attendance = Attendance(
            [*courses],
            mondays,
            np.zeros(shape),
            np.zeros((*shape, 7)),
            np.zeros(shape),
            np.zeros(shape, bool),
        )
        for row, course in enumerate(courses.values()):
            week = attendance.weeks_of(course.counts)
            within = week < len(mondays)
            patterns = week[within] * 128 + course.counts.weekdays[within]
            learners = np.bincount(patterns, minlength=len(mondays) * 128).reshape(-1, 128)
            attendance.active[row] = learners[:, 1:].sum(axis=1)
            attendance.daily[row] = learners @ _BITS
            attendance.staff[row] = [course.staff_events.get(monday, 0) for monday in mondays]
            if course.last_day:
                attendance.over[row, max(attendance.number_of(course.last_day + timedelta(days=1)), 0) :] = (
                    True
                )
        return attendance

    def number_of(self, day: date) -> int:
        return (day - self.mondays[0]) // WEEK

    def weeks_of(self, counts: WeeklyCounts) -> Ints:
        """The number of each row's week."""
        return (counts.week - np.datetime64(self.mondays[0])).astype(np.int64) // 7


@dataclass(frozen=True, slots=True, eq=False)
class Roll:
    """What became of every course in every week."""

    whole: Bools
    """Courses × weeks: whether the week is complete, and its data came. Only such weeks are analysed."""
    alerts: list[Alert]
    """Every silence and every fall."""


@dataclass(frozen=True, slots=True, eq=False)
class _Week:
    """One week's verdict on each course."""

    usual: Floats
    running: Bools
    missing: Bools
    has_data: Bools
    halved: Bools
    fell: Bools
    is_lull: bool
    """Whether most courses are quiet, as in a holiday."""


def take_roll(attendance: Attendance, complete: date, over: date, min_actors: int) -> Roll:
    """Go through the weeks up to the Monday `over`. Those after `complete` can only turn out to lack data."""
    n_courses = len(attendance.ids)
    whole = np.zeros(attendance.active.shape, dtype=bool)
    recent = np.full((n_courses, _USUAL_WEEKS), -1)
    silent = np.zeros(n_courses, dtype=bool)
    fallen = np.zeros(n_courses, dtype=bool)
    alerts: list[Alert] = []
    silences: list[tuple[Alert, Ints]] = []
    for week in range(attendance.number_of(over) + 1):
        monday = attendance.mondays[week]
        recent[week - recent[:, -1] > _LONGEST_BREAK + 1] = -1
        if recent.max() < 0 and not attendance.active[:, week].any():
            continue
        verdict = _judge(attendance, week, recent, min_actors)
        came = whole[:, week] = verdict.has_data & ~verdict.missing & (monday <= complete)

        # Once most of a silence's courses are back, any that are not begin a silence of their own.
        going_on = []
        for alert, members in silences:
            if whole[members, attendance.number_of(alert.week) :].any(axis=1).mean() > 0.5:
                silent[members] = False
                alerts.append(replace(alert, until=monday))
            else:
                going_on.append((alert, members))
        silent &= ~came
        silences = going_on + _alerts_of("no-data", verdict.missing & ~silent, attendance, week, verdict)
        silent |= verdict.missing

        falls = came & verdict.fell & ~fallen
        alerts += [alert for alert, _ in _alerts_of("activity", falls, attendance, week, verdict)]
        fallen = falls | (fallen & (verdict.halved | ~came))
        recent[came] = np.column_stack([recent[came, 1:], np.full(came.sum(), week)])
    alerts += [alert for alert, _ in silences]
    return Roll(whole, [_in_hindsight(alert, attendance) for alert in alerts])


def _judge(attendance: Attendance, week: int, recent: Ints, min_actors: int) -> _Week:
    """`recent` holds each course's last weeks with data, oldest first, and -1 where it has too few."""
    known = (recent >= 0).sum(axis=1)
    rows = np.arange(len(recent))[:, None]
    weeks = np.where(recent >= 0, recent, recent[:, -1:])  # the latest stands in for those that are lacking
    usual = np.median(attendance.active[rows, weeks], axis=1)
    usual_staff = np.median(attendance.staff[rows, weeks], axis=1)
    earlier = attendance.daily[rows, weeks]
    usual_days = np.minimum(np.median(earlier.sum(axis=2), axis=1), earlier[:, -1].sum(axis=1))
    running = (known > 0) & ~attendance.over[:, week]

    active = attendance.active[:, week]
    daily = attendance.daily[:, week]
    staff_came = (usual_staff >= _FEWEST_STAFF_EVENTS) & (attendance.staff[:, week] >= usual_staff / 2)
    staff_came &= known > 0
    gap_share = divide(_largest_gap(daily, earlier.sum(axis=1)), earlier.sum(axis=(1, 2)), empty=0.0)

    # What most courses do this week sets what is expected of each. It takes two whose exports surely came.
    witnesses = running & (usual > 0) & (staff_came | ((active > 0) & (gap_share < 0.5)))
    ratios = np.sort(active[witnesses] / usual[witnesses])
    general = float(ratios[len(ratios) // 2]) if len(ratios) > 1 else 1.0
    general = general if general < 0.8 else 1.0
    halved = active < general * usual / 2
    beyond_chance = pdtr(active, general * usual) <= BY_CHANCE

    # An export was cut short if some days are as busy as usual, and several others have nothing at all.
    days = daily.sum(axis=1)
    cut_short = (
        (known > 1)
        & (gap_share >= 0.35)
        & (general * _largest_gap(daily, earlier.min(axis=1)) >= _FEWEST_DAYS_IN_GAP)
        & (days >= (1 - gap_share) * usual_days / 2)
        & (days > 0)
        & (days < 0.75 * general * usual_days)
    )
    # Or it never came, and the week has only what its neighbours' files spilled over midnight.
    spilled = halved & (gap_share >= np.where(beyond_chance, 0.5, 0.8))
    lacking = cut_short | (~staff_came & ((active == 0) | spilled))
    is_lull = general < 0.5
    return _Week(
        usual=usual,
        running=running,
        missing=running & lacking & (general * usual_days >= _FEWEST_DAYS),
        has_data=(active > 0) | staff_came,
        halved=halved,
        fell=running & halved & beyond_chance & (known > 1) & (usual >= min_actors) & (not is_lull),
        is_lull=is_lull,
    )


def _largest_gap(daily: Floats, weights: Floats) -> Floats:
    """For each course, the most weight that a run of days without events has."""
    run = np.zeros(len(daily))
    largest = np.zeros(len(daily))
    for day in range(7):
        run = (run + weights[:, day]) * (daily[:, day] == 0)
        largest = np.maximum(largest, run)
    return largest


def _alerts_of(
    kind: Kind, affected: Bools, attendance: Attendance, week: int, verdict: _Week
) -> list[tuple[Alert, Ints]]:
    """An alert for each affected course, or one for all if they are many. Each comes with its courses."""
    rows = np.flatnonzero(affected)
    is_general = verdict.is_lull or len(rows) > _MOST_APART or len(rows) == verdict.running.sum()
    monday = attendance.mondays[week]
    alerts = []
    for members in [rows] if is_general and len(rows) > 1 else rows[:, None]:
        ids = [attendance.ids[row] for row in members]
        course = ids[0] if len(ids) == 1 else None
        active = attendance.active[members, week]
        alert = Alert(
            id=alert_id(kind, course, monday),
            kind=kind,
            course=course,
            courses=tuple(map(str, ids)) if len(ids) > 1 else (),
            week=monday,
            seen=monday,
            before=int(verdict.usual[members].sum()),
            after=int(active.sum()) if kind == "activity" else None,
            actors=int(attendance.active[members, max(week - _USUAL_WEEKS, 0) : week].max(initial=0))
            or int(verdict.usual[members].max()),
            partial=kind == "no-data" and bool((active > verdict.usual[members] / 10).mean() > 0.5),
        )
        alerts.append((alert, members))
    return alerts


def _in_hindsight(alert: Alert, attendance: Attendance) -> Alert:
    """A silence was the end of a term if its courses never came back, and new ones took their place."""
    if alert.kind != "no-data":
        return alert
    week = attendance.number_of(alert.week)
    later = attendance.active[:, week:]
    is_new = ~attendance.active[:, :week].any(axis=1)
    own = np.array([id_ in (alert.courses or [alert.course]) for id_ in attendance.ids])
    came_back = later[own, 1:].sum(axis=0) >= (alert.before or 0) / 2
    replaced = later[is_new].sum(axis=0) > np.maximum(later[~is_new].sum(axis=0), _FEWEST_DAYS - 1)
    return replace(alert, resolved=True, ended=True) if replaced.any() and not came_back.any() else alert
