"""How often the alerts are false, and how soon they find a change, in simulated terms of a faculty.

    python benchmarks/alert_rates.py [--terms 100] [--seed 0]

A term has 14 weeks and 12 courses of 8 to 400 students. Students differ in their habits and their pace, and
each one's habits take a random step every week. In each course a quarter of them leave, mostly those who
seldom take one edge. Unless a change is planted, the population never changes.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np

from pathloom.analyses.alerts.attendance import WEEK, Course
from pathloom.analyses.alerts.options import AlertOptions
from pathloom.analyses.alerts.watching import Weeks, watch
from pathloom.analyses.core.arrays import rownorm
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.network.weeks import WeeklyCounts
from pathloom.analyses.simulation import walk

WEEKS, CHANGE_WEEK = 14, 7
"""Weeks are numbered from 0."""
MONDAYS = [date(2026, 9, 7) + week * WEEK for week in range(WEEKS)]
SIZES = (400, 300, 250, 250, 200, 150, 120, 100, 80, 60, 40, 8)
STATES = tuple("ABCDEFGHIJ")
SOURCE, TARGET = 1, 2
"""The edge on which leavers are low, and which a planted change moves."""


@dataclass(frozen=True)
class Students:
    """How the students of a course behave."""

    habits: float = 0.5
    """The standard deviation, among students, of the log of an edge's weight."""
    drift: float = 0.15
    """That of its step from one week to the next."""
    pace: float = 2.0
    """The shape of the gamma distribution of sessions a week, whose mean is 2. A small one is unequal."""
    odds: float = 1.0
    """What the odds of the one edge are multiplied by, from `CHANGE_WEEK` on."""


def course(size, rng, students=Students(), attendance=1.0):
    """One course's counts. `attendance` scales the sessions, and is broadcast to weeks × weekdays."""
    n = len(STATES)
    design = rng.gamma(2, size=(n, n)) * (rng.random((n, n)) < 0.4)
    design[:, 0] += 0.5
    design[0, SOURCE] += design[0].sum() / 2
    design[SOURCE, TARGET] = 0
    design[SOURCE, TARGET] = design[SOURCE].sum() / 2
    # Drift pulls back towards the design, so that the spread of habits stays as it is.
    kept = np.sqrt(max(1 - (students.drift / students.habits) ** 2, 0))
    habits = [rng.normal(0, students.habits, (size, n, n))]
    for _ in range(WEEKS - 1):
        habits.append(kept * habits[-1] + rng.normal(0, students.drift, (size, n, n)))
    matrices = design * np.exp(np.stack(habits, axis=1))
    matrices[:, CHANGE_WEEK:, SOURCE, TARGET] *= students.odds

    leaves = rng.random(size) < np.where(habits[0][:, SOURCE, TARGET] < 0, 0.45, 0.05)
    present = np.arange(WEEKS) < np.where(leaves, rng.integers(3, WEEKS, size), WEEKS)[:, None]
    weekly = rng.gamma(students.pace, 2 / students.pace, (size, 1)) * present
    sessions = rng.poisson(weekly[:, :, None] * np.broadcast_to(attendance, (WEEKS, 7)) / 7)
    cell, day = np.divmod(np.repeat(np.arange(sessions.size), sessions.ravel()), 7)
    lengths = 1 + rng.geometric(1 / 6, len(cell))
    codes = walk(rownorm(matrices).reshape(-1, n, n), cell, np.zeros(len(cell), dtype=int), lengths, rng)
    return Course(_counts(cell, day, lengths, codes.astype(np.int64), size))


def _counts(cell, day, lengths, codes, size):
    """From each session's student and week, its weekday and its length, and the states of all sessions."""
    n = len(STATES)
    cells, row_of_session = np.unique(cell, return_inverse=True)
    weekdays = np.zeros(len(cells), dtype=np.uint8)
    np.bitwise_or.at(weekdays, row_of_session, (1 << day).astype(np.uint8))
    row = np.repeat(row_of_session, lengths)
    steps = np.delete(np.arange(len(codes)), np.cumsum(lengths) - 1)
    return WeeklyCounts(
        STATES,
        Coded(cells // WEEKS, tuple(map(str, range(size)))),
        np.array(MONDAYS, dtype="datetime64[D]")[cells % WEEKS],
        Tally.of_terms(n, len(cells), row[steps], codes[steps] * n + codes[steps + 1], None),
        Tally.of_terms(n, len(cells), row, codes, None),
        weekdays,
    )


def faculty(rng, students=Students(), sizes=SIZES):
    return {str(number): course(size, rng, students) for number, size in enumerate(sizes)}


def alerts_of_term(courses):
    return watch(courses, Weeks(MONDAYS[-1]), AlertOptions()).new


UNCHANGED = {
    "12 courses": (Students(), SIZES),
    "Strong drift, very unequal pace": (Students(habits=1.0, drift=0.5, pace=0.5), SIZES),
    "One course of 400": (Students(), (400,)),
    "One course of 400, strong drift": (Students(habits=1.0, drift=0.5, pace=0.5), (400,)),
}


def false_alerts(students, sizes, terms, seed):
    """By kind, in how many of the terms without a change some course had an alert."""
    rng = np.random.default_rng(seed)
    kinds = Counter()
    for _ in range(terms):
        kinds.update({alert.kind for alert in alerts_of_term(faculty(rng, students, sizes))})
    return kinds


def changes_found(size, odds, terms, seed):
    """How often one course's change is found within three weeks, and then with its week and edge."""
    rng = np.random.default_rng(seed)
    others = faculty(rng, sizes=(20,) * 11)
    found = exact = 0
    for _ in range(terms):
        alerts = alerts_of_term(others | {"changed": course(size, rng, Students(odds=odds))})
        hits = [
            (alert.week, alert.source, alert.target)
            for alert in alerts
            if (alert.kind, alert.course) == ("change", "changed")
            and alert.seen in MONDAYS[CHANGE_WEEK : CHANGE_WEEK + 3]
        ]
        found += bool(hits)
        exact += (MONDAYS[CHANGE_WEEK], STATES[SOURCE], STATES[TARGET]) in hits
    return found, exact


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--terms", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for name, (students, sizes) in UNCHANGED.items():
        kinds = dict(false_alerts(students, sizes, asked.terms, asked.seed))
        print(f"{name}: of {asked.terms} unchanged terms, those with an alert: {kinds}", flush=True)
    for size in (40, 100, 400):
        for odds in (2, 6):
            found, exact = changes_found(size, odds, asked.terms, asked.seed)
            print(f"{size} students, odds × {odds}: found {found}, with week and edge {exact}", flush=True)
