"""The geometry of the pages' charts. Their templates draw them in HTML and SVG, so text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.alerts.phrases import day_name
from pathloom.service.report.faculty.terms import Term
from pathloom.service.report.faculty.wording import active

MOST_WEEKS = 20
_LINE_WIDTH = 96
_LINE_HEIGHT = 24
_MARGIN = 3
_DIGITS_AT_400_PX = 46


@dataclass(frozen=True, slots=True)
class Column:
    """One week of a chart. Heights are in percent of the chart's."""

    monday: date
    text: str
    """What stands above it."""
    spoken: str
    height: float = 0
    up_to: float = 0
    """The top of the range, where only a range may be shown."""
    mark: float | None = None
    """The same week of last term."""
    missing: bool = False
    stressed: bool = False


@dataclass(frozen=True, slots=True)
class Chart:
    columns: Sequence[Column]

    @property
    def crowded(self) -> bool:
        """Whether a narrow screen has room for only every other number."""
        return len(self.columns) * max(len(column.text) for column in self.columns) > _DIGITS_AT_400_PX

    @property
    def spoken(self) -> str:
        return "; ".join(f"{day_name(column.monday)}: {column.spoken}" for column in self.columns)


@dataclass(frozen=True, slots=True)
class Line:
    """A small line of active students, from zero to the whole class."""

    path: str
    gaps: Sequence[tuple[float, float]]
    """The left edge and the width of each week without data."""
    spoken: str


def activity_chart(term: Term) -> Chart:
    """Active students in each week. Last term's are scaled to this term's class, if both sizes are known."""
    before = term.before.weeks if term.before else []
    sizes = (term.course.enrolled, term.before.course.enrolled if term.before else None)
    scale = sizes[0] / sizes[1] if sizes[0] and sizes[1] else 1
    marks = {at: scale * week.middle for at, week in enumerate(before[: len(term.weeks)]) if week.is_sharp}
    top = max(1, *(week.most for week in term.weeks), *marks.values()) / 100
    columns = []
    for at, week in enumerate(term.weeks):
        text = "" if week.missing else active(week).replace(" or more", "+").replace("fewer than ", "<")
        mark = marks[at] / top if at in marks else None
        heights = (week.fewest / top, week.most / top)
        columns.append(Column(week.monday, text, active(week), *heights, mark, week.missing, stressed=True))
    return Chart(columns[-MOST_WEEKS:])


def change_chart(term: Term, alert: Alert) -> Chart | None:
    """A changed edge's probability in each week, or None if too few weeks may be shown."""
    shares = term.course.series.get((str(alert.source), str(alert.target)), {})
    columns = []
    for week in term.weeks[-MOST_WEEKS:]:
        if week.missing:
            columns.append(Column(week.monday, "", "no data", missing=True))
        elif share := shares.get(week.monday):
            heights = (share.percent, share.percent)
            since = week.monday >= alert.week
            columns.append(Column(week.monday, f"{share.percent}%", str(share), *heights, stressed=since))
        else:
            columns.append(Column(week.monday, "–", "too few students"))
    return Chart(columns) if any(column.stressed for column in columns) else None


def small_line(term: Term) -> Line:
    weeks = term.weeks[-MOST_WEEKS:]
    top = max(term.course.enrolled or 1, *(week.most for week in weeks))
    step = _LINE_WIDTH / len(weeks)
    moves = []
    for at, week in enumerate(weeks):
        if not week.missing:
            x = step * (at + 0.5)
            y = _MARGIN + (_LINE_HEIGHT - _MARGIN) * (1 - week.middle / top)
            # A stretch begins with a dot, so that a lone week shows too.
            begins = at == 0 or weeks[at - 1].missing
            moves.append(f"M{x:.0f} {y:.1f}h0" if begins else f"L{x:.0f} {y:.1f}")
    gaps = [(round(step * at, 1), round(step, 1)) for at, week in enumerate(weeks) if week.missing]
    return Line("".join(moves), gaps, "Active students by week: " + ", ".join(map(active, weeks)))
