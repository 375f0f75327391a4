"""What a reader may know of what a course's students do: shares, and never a count or a total.

A share is rounded so coarsely that one step of it holds at least `min_actors` events. Its state or edge must
rest on enough people, and must not be withheld by the gate's ruling on the course's network.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.comparison.shares import GroupShares
from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.cypher.database import Row
from pathloom.service.privacy.footprints import Footprint
from pathloom.service.privacy.rulings import Ruling

_STEPS = (1, 5, 10, 25)
_NEXT_STATES = 3
LARGE_CLASS = 4
"""In multiples of `min_actors`: from this size on, how many students used a state is told, in fifths."""
_ERROR_RATE = 0.01


@dataclass(frozen=True, slots=True)
class Share:
    """A percentage that is rounded to a multiple of `step`."""

    percent: int
    step: int

    def __str__(self) -> str:
        return f"{self.percent}%" if self.percent else f"under {self.step}%"


def share_of(count: float, total: float, min_actors: int) -> Share | None:
    """A count's share of a total, or None if the total is too small to round over.

    Examples
    --------
    >>> [str(share_of(0.33 * total, total, 5)) for total in (1000, 200, 60, 10)]
    ['33%', '35%', '30%', 'None']
    """
    for step in _STEPS:
        if step * total >= 100 * min_actors or (min_actors == 1 and total):
            return Share(step * int(100 * count / total / step + 0.5), step)
    return None


def shares_of(counts: Floats, totals: Floats, min_actors: int) -> tuple[Ints, Ints]:
    """The percentages and steps that `share_of` gives for many counts. Where it gives None, the step is 0."""
    known = np.isfinite(counts) & (totals > 0)
    fits = [known & ((step * totals >= 100 * min_actors) | (min_actors == 1)) for step in _STEPS]
    steps = np.select(fits, _STEPS, 0).astype(np.int64)
    exact = np.divide(100 * counts, totals, out=np.zeros(len(counts)), where=known)
    return steps * (exact / np.maximum(steps, 1) + 0.5).astype(np.int64), steps


@dataclass(frozen=True, slots=True)
class Activity:
    """One state of a course, over all of its weeks."""

    state: str
    share: Share
    """Of all events."""
    interval: tuple[float, float]
    """Of that share, by learner. It decides whether two terms differ, and is itself never shown."""
    fifths: int | None
    """In which fifth, from 0 to 4, the share of the students lies who have used it."""
    last: Share | None
    """How often it is the last event of a sequence."""
    following: tuple[tuple[str, Share], ...]
    """The commonest next states, with their shares of the steps out of it."""

    @classmethod
    def from_json(cls, stored: Row) -> Self:
        return cls(
            stored["state"],
            Share(**stored["share"]),
            tuple(stored["interval"]),
            stored["fifths"],
            stored["last"] and Share(**stored["last"]),
            tuple((state, Share(**share)) for state, share in stored["following"]),
        )


@dataclass(frozen=True, slots=True)
class Standing:
    """How a course stands among the others in one edge."""

    source: str
    target: str
    share: Share
    typical: int
    usual: tuple[int, int]
    """The percentages between which nearly all courses are expected."""
    unusual: bool


class CourseShares:
    """Applies a ruling to what was read of one course's network."""

    def __init__(self, ruling: Ruling, min_actors: int) -> None:
        self.min_actors = min_actors
        self._hidden_states = set(ruling.states)
        self._hidden_edges = set(zip(ruling.sources, ruling.targets, strict=True))

    def _shows(self, source: str, target: str, actors: int) -> bool:
        ends_shown = self._hidden_states.isdisjoint((source, target))
        return actors >= self.min_actors and ends_shown and (source, target) not in self._hidden_edges

    def _of(self, count: float, total: float, actors: int) -> Share | None:
        return share_of(count, total, self.min_actors) if actors >= self.min_actors else None

    def activities(self, states: Sequence[str], footprint: Footprint) -> list[Activity]:
        """The states that may be shown, the commonest first."""
        size = len(states)
        shape = (len(footprint.actors), size)
        visits = _rows(footprint.visit_counts, footprint.visit_states, footprint.visit_offsets, shape)
        cells, cell_of = np.unique(footprint.step_cells.astype(np.int64), return_inverse=True)
        sources, targets = np.divmod(cells, size)
        departures = _rows(footprint.step_counts, sources[cell_of], footprint.step_offsets, shape)
        endings = visits - departures
        events, leaving, ending = (matrix.sum(axis=0) for matrix in (visits, departures, endings))
        visitors, enders = ((matrix > 0).sum(axis=0) for matrix in (visits, endings))

        following: list[list[tuple[str, Share]]] = [[] for _ in states]
        steps = np.bincount(cell_of, footprint.step_counts, len(cells))
        takers = np.bincount(cell_of, minlength=len(cells))
        order = np.argsort(-steps, kind="stable")
        edges = (values[order].tolist() for values in (sources, targets, steps, takers))
        for source, target, count, actors in zip(*edges, strict=True):
            if (
                len(following[source]) < _NEXT_STATES
                and self._shows(states[source], states[target], actors)
                and (share := self._of(count, leaving[source], actors))
            ):
                following[source].append((states[target], share))

        of_each = visits.sum(axis=1)
        one_group = np.zeros(size, dtype=np.int64), np.zeros(shape[0], dtype=np.int64)
        lower, upper = GroupShares(visits, Sparse(of_each[:, None]), *one_group, 1).interval(_ERROR_RATE)
        students = np.count_nonzero(of_each)
        is_large = students >= LARGE_CLASS * self.min_actors
        shown = []
        for at in np.argsort(-events, kind="stable").tolist():
            share = self._of(events[at], events.sum(), visitors[at])
            if share and states[at] not in self._hidden_states:
                interval = (float(np.nan_to_num(lower[0, at])), float(np.nan_to_num(upper[0, at], nan=1)))
                fifths = min(int(5 * visitors[at] / students), 4) if is_large else None
                last = self._of(ending[at], events[at], enders[at])
                shown.append(Activity(states[at], share, interval, fifths, last, tuple(following[at])))
        return shown

    def of_week(self, states: Sequence[Sequence[Any]]) -> list[tuple[str, Share]]:
        """Each state's share of one week's events, the commonest first."""
        used = sorted((state for state in states if state[1]), key=lambda state: -state[1])
        total = sum(state[1] for state in used)
        return [
            (name, share)
            for name, events, arriving, leaving in used
            if name not in self._hidden_states
            and (share := self._of(events, total, max(arriving or 0, leaving or 0)))
        ]

    def by_week(self, edge: Row, mondays: Sequence[str]) -> dict[date, Share]:
        """An edge's probability in each week in which enough students took it."""
        if not edge["weekly_count"] or not self._shows(edge["source"], edge["target"], edge["actors"]):
            return {}
        weeks = zip(mondays, edge["weekly_count"], edge["departures"], edge["weekly_actors"], strict=True)
        return {
            date.fromisoformat(monday): share for monday, *counts in weeks if (share := self._of(*counts))
        }

    def standings(self, edges: Sequence[Row]) -> list[Standing]:
        return [
            Standing(
                edge["source"],
                edge["target"],
                share,
                round(100 * edge["typical"]),
                (round(100 * edge["expected_lower"]), round(100 * edge["expected_upper"])),
                edge["unusual"],
            )
            for edge in edges
            if self._shows(edge["source"], edge["target"], edge["actors"])
            and (share := self._of(edge["count"], edge["departures"], edge["actors"]))
        ]


def _rows(values: Any, columns: Any, offsets: Any, shape: tuple[int, int]) -> Sparse:
    """A matrix from a footprint's narrow arrays. Values in one place add up."""
    matrix = Sparse((values.astype(np.float64), columns.astype(np.int64), offsets.astype(np.int64)), shape)
    matrix.sum_duplicates()
    return matrix
