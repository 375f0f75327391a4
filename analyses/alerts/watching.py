"""Look at the courses' weeks, and find what is new beside the alerts that are known.

A week's alerts depend only on that week and the ones before it. So one run over a whole term finds what
weekly runs would have, but for the alerts that later data have resolved.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.alerts.attendance import WEEK, Attendance, Course, Roll, take_roll
from pathloom.analyses.alerts.changes import WINDOW, ChangeWatch, courses_watched
from pathloom.analyses.alerts.new_states import new_states
from pathloom.analyses.alerts.options import AlertOptions


@dataclass(frozen=True, slots=True)
class Weeks:
    """Which weeks a run looks at. Each is named by its Monday."""

    complete: date
    """The last one that the log has covered."""
    overdue: Collection[date] = ()
    """Later ones that are over, so that their data should have come."""
    looked: date = date.min
    """The last one that an earlier run looked at."""
    changed: Collection[date] = ()
    """Those that have gained events since."""

    def is_due(self, monday: date) -> bool:
        if monday > self.complete:
            return False
        return monday > self.looked or any(0 <= (monday - week) // WEEK < WINDOW for week in self.changed)


@dataclass(frozen=True, slots=True)
class Findings:
    new: list[Alert]
    updated: list[Alert]
    """Known alerts that were resolved, or have more to say."""


def watch(
    courses: Mapping[str | None, Course], weeks: Weeks, options: AlertOptions, known: Sequence[Alert] = ()
) -> Findings:
    """The alerts of these courses, by their ids. A dataset without courses is the one course None."""
    over = max([weeks.complete, *weeks.overdue])
    attendance = Attendance.of(courses, over + WEEK)  # the week that is going on may show a new term
    roll = take_roll(attendance, weeks.complete, over, options.min_actors)
    due = [number for number, monday in enumerate(attendance.mondays) if weeks.is_due(monday)]
    before = {alert.id: alert for alert in known}
    now = before | {alert.id: alert for alert in _of_attendance(attendance, roll, weeks, before)}

    of_course: defaultdict[tuple[str | None, str], dict[str, Alert]] = defaultdict(dict)
    for alert in known:
        of_course[alert.course, alert.kind][alert.id] = alert
    n_courses = courses_watched(attendance)
    for row, (id_, course) in enumerate(courses.items()):
        whole = roll.whole[row]
        if not whole[due].any():
            continue
        changes = of_course[id_, "change"]
        watcher = ChangeWatch(attendance, row, course.counts, whole, n_courses, options)
        for week in due:
            if change := watcher.look(week, [*changes.values()]):
                changes[change.id] = change
        now |= changes
        # Under another state map, a known new state has another name.
        renamed = {
            alert.week
            for alert in of_course[id_, "new-state"].values()
            if alert.target not in course.counts.states
        }
        for alert in new_states(attendance, row, course.counts, whole, options.min_actors):
            if weeks.is_due(alert.seen) and alert.week not in renamed:
                now.setdefault(alert.id, alert)

    alerts = sorted(now.values(), key=lambda alert: (alert.seen, alert.course or "", alert.kind, alert.id))
    return Findings(
        new=[alert for alert in alerts if alert.id not in before],
        updated=[alert for alert in alerts if alert != before.get(alert.id, alert)],
    )


def _of_attendance(
    attendance: Attendance, roll: Roll, weeks: Weeks, known: Mapping[str, Alert]
) -> Iterator[Alert]:
    """The new silences and falls, and the known ones as they stand now."""
    for alert in roll.alerts:
        if old := known.get(alert.id):
            state = {
                name: getattr(alert, name) for name in ("courses", "partial", "until", "resolved", "ended")
            }
            yield replace(old, **state)
        elif alert.kind == "activity":
            if weeks.is_due(alert.week):
                yield alert
        elif not alert.ended and (alert.week <= weeks.complete or alert.week in weeks.overdue):
            yield alert

    found = {alert.id for alert in roll.alerts}
    row_of = {id_: row for row, id_ in enumerate(attendance.ids)}
    for old in known.values():
        week = attendance.number_of(old.week)
        if old.kind not in ("no-data", "activity") or old.resolved or old.id in found:
            continue
        rows = [row_of[id_] for id_ in old.courses or [old.course] if id_ in row_of]
        if not rows or not 0 <= week < len(attendance.mondays):
            continue
        if old.kind == "activity":
            if weeks.is_due(old.week):
                yield replace(old, resolved=True)
        elif roll.whole[rows, week].any():
            yield replace(old, resolved=True, until=None)
        elif attendance.over[rows, week].any():
            yield replace(old, resolved=True, ended=True)
