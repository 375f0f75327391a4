"""Watch one course for a change of behaviour, a week at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathloom.analyses.alerts.alert import Alert, Move, alert_id
from pathloom.analyses.alerts.attendance import Attendance
from pathloom.analyses.alerts.evidence import MIN_UNITS, Stretch, evidence_of
from pathloom.analyses.alerts.options import AlertOptions
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Ints, divide
from pathloom.analyses.network.weeks import WeeklyCounts

WINDOW = 10
"""How many weeks a look takes in."""
_CUTS = 4
"""A look asks whether a change began in one of this many latest weeks."""
_WEEKS_BEFORE = 2
_SETTLING_WEEKS = 2
"""For this many weeks after a change began, further evidence is of the same change."""
_WEIGHT_OF_A_FALL = 0.75
"""Where students now go says more than where they no longer go."""


@dataclass(frozen=True, eq=False)
class ChangeWatch:
    """The course in one row of the attendance. A look at a week uses nothing later than that week."""

    attendance: Attendance
    row: int
    counts: WeeklyCounts
    whole: Bools
    """Which of its weeks may be analysed."""
    n_courses: Ints
    """In each week, how many courses share the error budget."""
    options: AlertOptions

    def look(self, week: int, known: Sequence[Alert]) -> Alert | None:
        """A new change, or one of the course's `known` changes that is now explained better, or None."""
        if not self.whole[week] or self.attendance.active[self.row, : week + 1].max() < MIN_UNITS:
            return None
        number_of = self.attendance.number_of
        began = sorted((number_of(alert.week), at) for at, alert in enumerate(known))
        earlier = [(cut, known[at]) for cut, at in began if cut <= week]
        if earlier and week <= number_of(earlier[-1][1].seen):
            return None
        # The week in which a change began may be half old and half new, so it is no baseline for the next.
        starts = [0, *(cut + 1 for cut, _ in earlier)]
        if earlier and week - earlier[-1][0] <= _SETTLING_WEEKS:
            return self._explained_better(earlier[-1][1], self._weeks(starts[-2], week))
        found = self._new_change(self._weeks(starts[-1], week))
        if found and any(
            abs(number_of(found.week) - cut) <= _SETTLING_WEEKS for cut, _ in began if cut >= starts[-1]
        ):
            return None  # late data show a change that is known already
        return found

    @cached_property
    def _week_of_row(self) -> Ints:
        return self.attendance.weeks_of(self.counts)

    def _weeks(self, start: int, last: int) -> Ints:
        weeks = np.arange(max(start, last + 1 - WINDOW), last + 1)
        return weeks[self.whole[weeks]]

    def _stretch(self, weeks: Ints) -> Stretch:
        period = np.full(max(self._week_of_row.max(), weeks[-1]) + 1, -1)
        period[weeks] = np.arange(len(weeks))
        return Stretch(self.counts, period[self._week_of_row], len(weeks))

    def _new_change(self, weeks: Ints) -> Alert | None:
        if len(weeks) <= _WEEKS_BEFORE:
            return None
        options = self.options
        stretch = self._stretch(weeks)
        latest = evidence_of(stretch, max(len(weeks) - _CUTS, _WEEKS_BEFORE), options.min_move)
        if not len(latest.edges):
            return None
        # Bonferroni's bound, over the looks of a term, the courses, the cuts and the edges.
        tests = options.looks * int(self.n_courses[weeks[-1]]) * len(latest.z) * latest.tested
        p_values = tests * latest.p_values(options.alpha / tests)
        passed = (p_values <= options.alpha) & (np.abs(latest.move) >= options.min_move)
        if not passed.any():
            return None

        # It began where the edges that passed differ most, which may be before the cuts that were tried.
        sure = latest.edges[passed.any(axis=0)]
        every = evidence_of(stretch, 1, options.min_move)
        cut = 1 + int((every.z[:, np.isin(every.edges, sure)] ** 2).sum(axis=1).argmax())
        monday = self.attendance.mondays[weeks[cut]]
        course = self.attendance.ids[self.row]
        alert = Alert(
            id=alert_id("change", course, monday),
            kind="change",
            course=course,
            week=monday,
            seen=self.attendance.mondays[weeks[-1]],
            p=float(p_values[passed].min()),
            actors=stretch.learners_on_both_sides(cut),
        )
        return alert.explained_by(self._explanation(stretch, cut) or stretch.moves(cut, sure))

    def _explanation(self, stretch: Stretch, cut: int) -> tuple[Move, ...]:
        """The edges that moved at a cut. The largest move leads, less its standard error."""
        alpha = self.options.alpha
        evidence = evidence_of(stretch, cut, self.options.min_move)
        if not len(evidence.edges):
            return ()
        move = evidence.move[0]
        screened_out = np.ones(evidence.tested - len(move))
        adjusted = adjust(np.append(evidence.p_by_event[0], screened_out), "holm")[: len(move)]
        moved = (adjusted <= alpha) & (evidence.p_values(alpha)[0] <= alpha)
        moved &= np.abs(move) >= self.options.min_move
        size = np.abs(move) * (1 - divide(1.0, np.abs(evidence.z[0]), empty=1.0))
        order = np.argsort(-size * np.where(move > 0, 1, _WEIGHT_OF_A_FALL), kind="stable")
        return stretch.moves(cut, evidence.edges[order[moved[order]]])

    def _explained_better(self, alert: Alert, weeks: Ints) -> Alert | None:
        """A change's first week may show only the busiest of the edges that moved, and not the largest."""
        cut = int(np.searchsorted(weeks, self.attendance.number_of(alert.week)))
        if alert.cleared or not 0 < cut < len(weeks):
            return None
        stretch = self._stretch(weeks)
        moves = self._explanation(stretch, cut)
        if not moves or (moves[0].source, moves[0].target) == (alert.source, alert.target):
            return None
        return replace(alert, actors=stretch.learners_on_both_sides(cut)).explained_by(moves)


def courses_watched(attendance: Attendance) -> Ints:
    """For each week, how many courses are large enough to be tested.

    They are counted in the weeks before, so a file that is late makes no difference to the other courses.
    """
    is_large = attendance.active >= MIN_UNITS
    weeks = range(len(attendance.mondays))
    return np.array([max(is_large[:, max(week - _CUTS, 0) : week].any(axis=1).sum(), 1) for week in weeks])
