"""All that a report by course may show. Its pages read nothing else, but for the alerts.

`course_weeks.py` has the rule for numbers of students, and `course_shares.py` that for what they do. What
was shown is remembered with the gate's other records, so `forget`, `drop` and `start_over` clear it.
"""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta

from pathloom.analyses.alerts.alert import Alert
from pathloom.cypher.database import Row
from pathloom.cypher.faculty import read_absent, read_compared_edges, read_course_networks
from pathloom.cypher.privacy import read_shown, store_shown
from pathloom.cypher.writer import Writer
from pathloom.service.privacy.course_shares import LARGE_CLASS, Activity, CourseShares, Share, Standing
from pathloom.service.privacy.course_weeks import ABSENT_WEEKS, Week, run_starts, shown_absence, shown_weeks
from pathloom.service.privacy.footprints import Footprint
from pathloom.service.privacy.names import People, people_of
from pathloom.service.privacy.view import View

Edge = tuple[str, str]
_KIND = "courses"
_TO_SUNDAY = timedelta(days=6)
_RECENT = timedelta(weeks=4)
_COMMON_STEPS = 4


@dataclass(slots=True)
class ShownCourse:
    """What may be shown of one course."""

    id: str
    name: str
    code: str | None
    term: str | None
    enrolled: int | None
    """None if the enrolments do not cover its students."""
    unenrolled: int
    """How many people count in it although they have no enrolment."""
    weeks: list[Week]
    """Its complete weeks."""
    begun: date | None
    """The Monday of an unfinished week in which it has events, if there is one."""
    last_day: date | None = None
    """The last day of the events behind `activities`."""
    activities: list[Activity] = field(default_factory=list)
    held_back: bool = False
    """Whether its shares could give a few students away. Any `activities` are then as last shown."""
    of_week: list[tuple[str, Share]] = field(default_factory=list)
    """The states of its last complete week."""
    series: dict[Edge, dict[date, Share]] = field(default_factory=dict)
    standings: list[Standing] | None = None
    """The edges in which it is unusual, or None if it was not compared with the others."""
    common_steps: dict[Edge, Standing] = field(default_factory=dict)
    """How it stands in the steps that are commonest in the recent courses."""
    absent: tuple[date, int] | None = None
    """A Monday, and about how many students came before it and not since. 0 stands for few or none."""


@dataclass(frozen=True, slots=True)
class ShownFaculty:
    """What may be shown of all courses. It has no total of what they did."""

    courses: list[ShownCourse]
    unnamed: int
    """How many further courses have few students, or are named for a person."""
    unenrolled: int
    news: frozenset[str] = frozenset()
    """The ids of the alerts that no page showed before the latest week."""


def shown_courses(
    writer: Writer,
    stored: Sequence[Row],
    views: Mapping[str, View],
    alerts: Sequence[Alert],
    *,
    min_actors: int,
    today: date | None = None,
) -> ShownFaculty:
    """Pass the courses of `read_course_weeks` through the gate, and remember what has passed.

    By course, `views` has the gate's view of its network, and `alerts` are those that may be shown.
    Weeks that end after `today` are unfinished.
    """
    records = read_shown(writer.database, writer.dataset, [_KIND])
    texts = [zlib.decompress(one["data"]) for one in records if one["min_actors"] == min_actors]
    serial, before = json.loads(texts[-1]) if texts else (0, {})
    people = people_of(writer.database, writer.dataset)

    courses = []
    memory: dict[str, Row] = {}
    unenrolled = set()
    for row in stored:
        id_ = row["course"]["id"]
        if _may_be_named(row, views.get(id_), people, min_actors):
            memory[id_] = dict(before.get(id_, {}))
            courses.append(_with_weeks(row, memory[id_], people, min_actors, today))
            unenrolled.update(row["unenrolled"])
    edges = defaultdict(set)
    for alert in alerts:
        if alert.course and alert.source and alert.target:
            edges[alert.course].add((alert.source, alert.target))
    _add_shares(writer, [course for course in courses if course.id in views], views, edges, memory)
    recent = _recent(courses)
    _add_common_steps(writer, recent, views)
    _add_absences(writer, recent, memory, min_actors)
    news = _first_shown_now(alerts, courses, memory)

    if json.dumps([serial, memory]).encode() not in texts:
        data = zlib.compress(json.dumps([serial + 1, memory]).encode(), 1)
        record = {"kind": _KIND, "name": _KIND, "revision": serial + 1, "data": data}
        writer.write(lambda tx: store_shown(tx, writer.dataset, min_actors, [record]))
    return ShownFaculty(courses, len(stored) - len(courses), len(unenrolled), news)


def _first_shown_now(
    alerts: Sequence[Alert], courses: Sequence[ShownCourse], memory: Mapping[str, Row]
) -> frozenset[str]:
    """An alert is news in the week of the first report that has it, also after weeks without a report."""
    weeks = [course.weeks[-1].monday for course in courses if course.weeks]
    now = str(max([*weeks, *(alert.seen for alert in alerts if not alert.resolved)], default=None))
    news = set()
    for alert in alerts:
        for course in alert.courses or [alert.course]:
            if course is not None and course in memory:
                first = memory[course]["alerts"] = {alert.id: now} | memory[course].get("alerts", {})
                if first[alert.id] >= now:
                    news.add(alert.id)
    return frozenset(news)


def _may_be_named(row: Row, view: View | None, people: People, min_actors: int) -> bool:
    active = view.stored_network.properties.get("actors", 0) if view else 0
    students = max([row["enrolled"], active, *(week[2] for week in row["weeks"])])
    id_ = row["course"]["id"]
    return students >= min_actors and (id_.isdigit() or not people.named_in(id_))


def _with_weeks(row: Row, memory: Row, people: People, min_actors: int, today: date | None) -> ShownCourse:
    facts = row["course"]
    unenrolled = len(row["unenrolled"])
    enrolled = row["enrolled"] if row["enrolled"] >= max(min_actors, unenrolled) else None
    complete = []
    begun = None
    for week in row["weeks"]:
        monday = date.fromisoformat(week[0])
        if week[1] and (today is None or monday + _TO_SUNDAY <= today):
            complete.append(week)
        elif week[2]:
            begun = monday
    weeks, memory["weeks"] = shown_weeks(complete, enrolled, memory.get("weeks", {}), min_actors)
    labels = (facts["name"], _fact(facts, "code"), _fact(facts, "term"))
    name, code, term = (None if label is None or people.named_in(label) else label for label in labels)
    return ShownCourse(facts["id"], name or facts["id"], code, term, enrolled, unenrolled, weeks, begun)


def _fact(course: Row, column: str) -> str | None:
    return next((str(value) for name, value in course.items() if name.casefold() == f"attr_{column}"), None)


def _add_shares(
    writer: Writer,
    courses: Sequence[ShownCourse],
    views: Mapping[str, View],
    edges: Mapping[str, Collection[Edge]],
    memory: Mapping[str, Row],
) -> None:
    """Add what the students do. A course that is held back repeats what was last shown of it."""
    for course in courses:
        course.held_back = _is_held_back(course, views[course.id], memory[course.id])
    wanted = [
        _wanted(course, views[course.id], edges.get(course.id, ()), memory[course.id])
        for course in courses
        if not course.held_back
    ]
    found = read_course_networks(writer.database, wanted)
    for course in courses:
        view = views[course.id]
        remembered = memory[course.id]
        row = found.get(view.stored_network.handle)
        shares = CourseShares(view.ruling, view.min_actors)
        if row and row["footprint"]:
            states = [state[0] for state in row["states"]]
            course.activities = shares.activities(states, Footprint.from_bytes(row["footprint"]))
            remembered |= {
                "stamp": view["stamp"],
                "week": _last_taught(course),
                "last_day": str(view.stored_network.properties["last_day"]),
                "activities": [asdict(activity) for activity in course.activities],
            }
        else:
            course.activities = [Activity.from_json(one) for one in remembered.get("activities", ())]
        if "last_day" in remembered:
            course.last_day = date.fromisoformat(remembered["last_day"])
        if row:
            course.of_week = shares.of_week(row["states"])
            course.series = {
                (edge["source"], edge["target"]): shares.by_week(edge, row["mondays"])
                for edge in row["series"]
            }
            course.standings = shares.standings(row["unusual"]) if row["compared"] else None


def _is_held_back(course: ShownCourse, view: View, remembered: Row) -> bool:
    """A course whose counts are withheld to cover for a tiny one still has its rounded shares shown.

    The gate then keeps no edition of it, so they change only with a further week of enough students.
    """
    if view.ruling.reason != "subtraction":
        return view.withheld
    is_rebuilt: bool = remembered.get("stamp", view["stamp"]) != view["stamp"]
    return is_rebuilt and _last_taught(course) <= str(remembered.get("week", ""))


def _last_taught(course: ShownCourse) -> str:
    """The Monday of the last complete week in which enough students were active."""
    return str(max((week.monday for week in course.weeks if week.fewest), default=date.min))


def _wanted(course: ShownCourse, view: View, edges: Collection[Edge], remembered: Row) -> Row:
    return {
        "handle": view.stored_network.handle,
        "week": str(course.weeks[-1].monday) if course.weeks else None,
        "edges": [list(edge) for edge in edges],
        "footprint": remembered.get("stamp") != view["stamp"],
    }


def _recent(courses: Sequence[ShownCourse]) -> list[ShownCourse]:
    """Those with a complete week in about the last month of the data."""
    last = max((course.weeks[-1].monday for course in courses if course.weeks), default=date.min)
    return [course for course in courses if course.weeks and last - course.weeks[-1].monday <= _RECENT]


def _add_common_steps(writer: Writer, courses: Sequence[ShownCourse], views: Mapping[str, View]) -> None:
    """Add how each course stands in the commonest steps. Only shown shares decide which those are."""
    compared = [course for course in courses if course.standings is not None]
    weights: Counter[Edge] = Counter()
    for course in compared:
        for activity in course.activities:
            for target, share in activity.following:
                if target != activity.state:
                    weights[activity.state, target] += activity.share.percent * share.percent
    by_source: dict[str, Edge] = {}
    for edge, _ in weights.most_common():
        by_source.setdefault(edge[0], edge)
    edges = list(by_source.values())[:_COMMON_STEPS]
    handles = [views[course.id].stored_network.handle for course in compared]
    found = read_compared_edges(writer.database, handles, edges)
    for course, handle in zip(compared, handles, strict=True):
        view = views[course.id]
        standings = CourseShares(view.ruling, view.min_actors).standings(found.get(handle, ()))
        course.common_steps = {(one.source, one.target): one for one in standings}


def _add_absences(
    writer: Writer, courses: Sequence[ShownCourse], memory: Mapping[str, Row], min_actors: int
) -> None:
    """Add how many students have stopped coming, for large classes whose enrolments are known."""
    wanted: dict[str, Row] = {}
    for course in courses:
        taught = [week.monday for week in course.weeks if week.fewest]
        if (course.enrolled or 0) >= LARGE_CLASS * min_actors and len(taught) > ABSENT_WEEKS:
            since = run_starts(taught)[-1]
            if since < taught[-ABSENT_WEEKS]:
                wanted[course.id] = {"id": course.id, "since": since, "not_since": taught[-ABSENT_WEEKS]}
    counts = read_absent(writer.database, writer.dataset, list(wanted.values()))
    for course in courses:
        if course.id in counts and course.enrolled:
            since = wanted[course.id]["not_since"]
            remembered = memory[course.id]
            told = remembered.get("absent", {}).get(str(since))
            about, count = shown_absence(counts[course.id], course.enrolled, told, min_actors)
            remembered["absent"] = {str(since): count}
            course.absent = (since, about)
