"""One alert, and what it says in plain words. It imports no numerics."""

import hashlib
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from typing import Any, Literal

from pathloom.analyses.alerts.phrases import activity_name, day_name, followed_by, percent
from pathloom.analyses.core.wording import counted

Kind = Literal["change", "new-state", "activity", "no-data"]

_TITLES = {
    "change": "Change of behaviour",
    "new-state": "New activity",
    "activity": "Fall in activity",
    "no-data": "Missing data",
}
_VERY_SURE = 0.001
_MOST_DETAILS = 4


@dataclass(frozen=True, slots=True)
class Move:
    """An edge whose probability changed, among the students who were active on both sides."""

    source: str
    target: str
    before: float
    after: float
    actors: int
    """How many students took the edge, on the side where fewer did. A side with none does not count."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Alert:
    """Something that happened in a course, or in a whole dataset."""

    id: str
    """The same in every run, and unique in its dataset."""
    kind: Kind
    course: str | None = None
    """The course's id. None if the dataset has no courses, or the alert is of many: see `courses`."""
    course_name: str | None = None
    week: date
    """The Monday of the week in which it began."""
    seen: date
    """The Monday of the week whose data brought it to light."""
    source: str | None = None
    target: str | None = None
    """With `source`, the leading edge of a change. Alone, a new state."""
    before: float | None = None
    """The leading edge's probability, or how many students were active in a usual week."""
    after: float | None = None
    p: float | None = None
    """Of a change. It allows for all the edges, courses and weeks of a term."""
    actors: int | None = None
    """On how many students it rests."""
    moves: tuple[Move, ...] = ()
    """The edges that explain a change, the leading one first."""
    courses: tuple[str, ...] = ()
    """The ids of the courses, if one alert stands for many."""
    partial: bool = False
    """Whether only some days of the week are missing."""
    until: date | None = None
    """The Monday of the week in which data came again."""
    resolved: bool = False
    """Whether later data have shown that nothing is amiss."""
    ended: bool = False
    """Whether it was resolved because the course had ended."""
    cleared: bool = False
    """Whether its numbers were removed, as some of the events behind them were erased."""
    rounded: bool = False
    """Whether its numbers of students are rounded, as they are for a reader."""
    sent: bool = False
    raised_at: datetime | None = None

    def explained_by(self, moves: tuple[Move, ...]) -> "Alert":
        """The same change with these edges, of which the first leads."""
        if not moves:
            return replace(self, moves=(), source=None, target=None, before=None, after=None)
        lead = moves[0]
        return replace(
            self, moves=moves, source=lead.source, target=lead.target, before=lead.before, after=lead.after
        )

    def title(self) -> str:
        return _TITLES[self.kind]

    def sentence(self, *, name_course: bool = True) -> str:
        """What happened, in one sentence.

        Examples
        --------
        >>> monday = date(2026, 10, 12)
        >>> Alert(id="1", kind="no-data", course="CHEM110", week=monday, seen=monday).sentence()
        'In CHEM110, no data came for the week of 12 October.'
        """
        clauses = {
            "change": self._change,
            "new-state": self._new_state,
            "activity": self._activity,
            "no-data": self._no_data,
        }
        clause = clauses[self.kind]()
        if self.courses:
            return f"In {counted(len(self.courses), 'course')}, {clause}."
        if self.course is not None and name_course:
            return f"In {self.course_name or self.course}, {clause}."
        return f"{clause[0].upper()}{clause[1:]}."

    def _change(self) -> str:
        since = f"since {day_name(self.week)}"
        if self.source is None or self.target is None:
            return f"{since}, students have moved between activities differently"
        if self.before is None or self.after is None:
            step = f"{activity_name(self.source)} to {activity_name(self.target)}"
            return f"{since}, the step from {step} has changed"
        way = "up" if self.after > self.before else "down"
        return (
            f"{since}, {followed_by(self.source, self.target, self.after)}, {way} from {percent(self.before)}"
        )

    def _new_state(self) -> str:
        name = f": {activity_name(self.target)}" if self.target else ""
        return f"a new activity appeared in the week of {day_name(self.week)}{name}"

    def _activity(self) -> str:
        week = f"the week of {day_name(self.week)}"
        if self.resolved:
            return f"{week} looked quiet, but no longer does"
        if self.before is None:
            return f"fewer than half as many students as usual were active in {week}"
        if self.after is None:
            active = "only a few students were"
        elif self.after == 0:
            active = "no student was"
        else:
            active = f"{self._students(self.after)} {'was' if self.after == 1 else 'were'}"
        return f"{active} active in {week}, down from {self._students(self.before)} in a usual week"

    def _no_data(self) -> str:
        week = f"the week of {day_name(self.week)}"
        if self.ended:
            return f"the data stopped in {week}, as teaching had ended"
        if self.resolved:
            return f"the data for {week} came late, and are now here"
        again = f", and data came again in the week of {day_name(self.until)}" if self.until else ""
        return f"no data came for {'several days of ' if self.partial else ''}{week}{again}"

    def _students(self, count: float) -> str:
        return f"{'about ' if self.rounded else ''}{counted(round(count), 'student')}"

    def details(self) -> str:
        """The other edges that explain a change, in one sentence. Empty if there are none."""
        others = [
            f"{activity_name(move.source)} to {activity_name(move.target)}, from {percent(move.before)} to "
            f"{percent(move.after)}"
            for move in self.moves[1 : 1 + _MOST_DETAILS]
        ]
        if (more := len(self.moves) - 1 - len(others)) > 0:
            others.append(f"and {counted(more, 'other step')}")
        return f"These steps changed with it: {'; '.join(others)}." if others else ""

    def trust(self) -> str:
        """How far to trust it, in a sentence or two."""
        if self.resolved:
            return "Nothing needs doing."
        if self.kind == "no-data":
            return (
                "This says nothing about the students. Unless it was a holiday or teaching has ended, an "
                "export is missing."
            )
        if self.cleared:
            return "Its numbers were removed when some of the data behind it were erased."
        if self.kind == "activity":
            return "This is a count, and too large a fall for chance. The week's data did come."
        students = self._students(self.actors) if self.actors else "several students"
        if self.kind == "new-state":
            return f"This is a count, not an estimate: nobody had used it before, and then {students} did."
        sure = "Very unlikely" if self.p is not None and self.p <= _VERY_SURE else "Unlikely"
        return (
            f"{sure} to be chance: it compares {students} with their own earlier weeks, and allows for "
            "all that is checked in a term. It does not say why they changed."
        )

    def as_dict(self) -> dict[str, Any]:
        """Its fields with dates as ISO text, its sentence as `text`, and its `details` and `trust`."""
        values = {
            name: value.isoformat() if isinstance(value, date) else value
            for name, value in asdict(self).items()
        }
        return values | {"text": self.sentence(), "details": self.details(), "trust": self.trust()}


def alert_id(kind: Kind, course: str | None, subject: date | str) -> str:
    """An alert's id, from its week or its new state. It is a digest, as a state's name may be personal."""
    return hashlib.sha256(repr((kind, course, str(subject))).encode()).hexdigest()[:16]
