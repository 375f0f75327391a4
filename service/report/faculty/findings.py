"""What a page says first: the week's alerts, then those of the term, then what sets a course apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.alerts.phrases import activity_name, day_name, followed_by
from pathloom.service.privacy.course_shares import Activity, Standing
from pathloom.service.report.faculty.terms import Term
from pathloom.service.report.faculty.written import Finding
from pathloom.service.report.findings import MOST_FINDINGS
from pathloom.service.report.wording import capitalised, full_date

_URGENCY = ("no-data", "change", "activity", "new-state")
_WEEKS_TO_COMPARE = 3
_LEAST_POINTS = 5
_MANY_ABSENT = 0.1


@dataclass(frozen=True, slots=True)
class Reported:
    """The week that a report covers, and which alerts are new in it."""

    week: date | None
    """The Monday of the last complete week that has data."""
    news: date | None
    """The Monday of the week whose alerts are new. It is later than `week` while no data come at all."""
    untold: frozenset[str] = frozenset()
    """The ids of older alerts that no earlier week's report has shown."""

    def is_new(self, alert: Alert) -> bool:
        return alert.id in self.untold or (self.news is not None and alert.seen >= self.news)


def alert_anchor(alert: Alert) -> str:
    return f"alert-{alert.id}"


def course_findings(term: Term, reported: Reported) -> tuple[Finding, ...]:
    """Those of one course's page. None names or rests on another course, but for its own last term."""
    alerts = _in_order(term.alerts, reported)
    findings = [_of_alert(alert, reported, alert_anchor(alert), name_course=False) for alert in alerts]
    findings += _against_last_term(term, "last-term", name_course=False)
    findings += _absences(term, "stops", name_course=False)
    if not any(finding.new for finding in findings):
        findings.insert(0, _quiet_course(term, reported.week))
    return tuple(findings[:MOST_FINDINGS])


def faculty_findings(
    terms: Sequence[Term], alerts: Sequence[Alert], reported: Reported, rows: dict[str, str]
) -> list[Finding]:
    """All those of this term's courses, the most urgent first. `rows` has the anchor of each course's row."""
    running = [term for term in terms if term.running]
    # An alert of one course has that course's shown name, and one of many courses is told once.
    standing = {alert.id: alert for term in running for alert in term.alerts}
    of_many = {alert.id: alert for alert in alerts if alert.courses and alert.id in standing}
    findings = []
    for alert in _in_order(list((standing | of_many).values()), reported):
        anchor = alert_anchor(alert) if alert.kind == "change" else rows.get(str(alert.course), "courses")
        findings.append(_of_alert(alert, reported, anchor, name_course=True))
    findings += _absences_in_faculty(running, rows)
    for term in running:
        findings += _against_last_term(term, f"{rows[term.course.id]}-terms", name_course=True)
    told = {finding.course for finding in findings}
    for term in running:
        if term.course.standings and term.course.id not in told:
            findings.append(_unusual(term, term.course.standings[0]))
    if not any(finding.new for finding in findings):
        findings.insert(0, _quiet_faculty(running, reported.week))
    return findings


def _in_order(alerts: Sequence[Alert], reported: Reported) -> list[Alert]:
    """New alerts come first. A gap in the data that has closed matters least."""

    def place(alert: Alert) -> tuple[bool, bool, int, int]:
        is_old = not reported.is_new(alert)
        return is_old, alert.until is not None, _URGENCY.index(alert.kind), -alert.week.toordinal()

    return sorted(alerts, key=place)


def _of_alert(alert: Alert, reported: Reported, anchor: str, *, name_course: bool) -> Finding:
    text = alert.sentence(name_course=name_course)
    is_new = reported.is_new(alert) or (alert.kind == "no-data" and not alert.until and not alert.partial)
    return Finding(alert.course, text, alert.trust(), alert.kind, alert.week, anchor, is_new, alert.id)


def differences_from_last_term(term: Term) -> list[tuple[Activity, Activity]]:
    """The activities, now and then, whose shares are clearly apart. The largest difference comes first."""
    if term.before is None or min(len(term.weeks), len(term.before.weeks)) < _WEEKS_TO_COMPARE:
        return []
    before = {activity.state: activity for activity in term.before.course.activities}
    pairs = [(now, before[now.state]) for now in term.course.activities if now.state in before]

    def points(pair: tuple[Activity, Activity]) -> int:
        return abs(pair[0].share.percent - pair[1].share.percent)

    apart = [
        (now, then)
        for now, then in pairs
        if now.interval[0] > then.interval[1] or now.interval[1] < then.interval[0]
    ]
    return sorted((pair for pair in apart if points(pair) >= _LEAST_POINTS), key=points, reverse=True)


def _against_last_term(term: Term, anchor: str, *, name_course: bool) -> list[Finding]:
    if not (differences := differences_from_last_term(term)):
        return []
    now, then = differences[0]
    opening = f"In {term.course.name}, " if name_course else ""
    text = (
        f"{opening}{activity_name(now.state)} makes up {now.share} of students’ actions, against "
        f"{then.share} last term."
    )
    trust = "Too large for chance. But these are other students, and last term is counted to its end."
    return [Finding(term.course.id, capitalised(text), trust, "last-term", term.start, anchor)]


def many_absent(term: Term) -> tuple[date, int] | None:
    """Since when about how many students have been away, if they are a tenth of the class or more."""
    course = term.course
    if (
        term.running
        and course.absent
        and course.enrolled
        and course.absent[1] >= _MANY_ABSENT * course.enrolled
    ):
        return course.absent
    return None


def _absences(term: Term, anchor: str, *, name_course: bool) -> list[Finding]:
    if not (absent := many_absent(term)):
        return []
    since, students = absent
    opening = f"In {term.course.name}, " if name_course else ""
    who = f"about {students:,} students who took part earlier"
    text = f"{opening}{who} have not been active since {day_name(since)}."
    trust = "This is a count, rounded. The log cannot tell whether they have left the course."
    return [Finding(term.course.id, capitalised(text), trust, "absent", since, anchor)]


def _absences_in_faculty(running: Sequence[Term], rows: dict[str, str]) -> list[Finding]:
    """One finding for all the courses. It gives no total, as a student may be away from several."""
    terms = [term for term in running if many_absent(term)]
    if len(terms) < 2:
        return [one for term in terms for one in _absences(term, rows[term.course.id], name_course=True)]
    since = max(absent[0] for term in terms if (absent := many_absent(term)))
    text = (
        f"In {len(terms):,} of {len(running):,} courses, a tenth or more of the students took part earlier "
        f"but have not been active since {day_name(since)}."
    )
    trust = "These are counts, rounded. The log cannot tell whether the students have left."
    return [Finding(None, text, trust, "absent", since, "courses")]


def standing_clause(standing: Standing) -> str:
    own = followed_by(standing.source, standing.target, standing.share.percent / 100)
    return f"{own}, against {standing.typical}% in a typical course"


def _unusual(term: Term, standing: Standing) -> Finding:
    text = f"In {term.course.name}, {standing_clause(standing)}."
    trust = "Further from the others than courses usually are. That is neither good nor bad in itself."
    return Finding(term.course.id, text, trust, "unusual", term.start, "among")


def _quiet(course: str | None, week: date | None, weeks: int, anchor: str) -> Finding:
    if week is None or not weeks:
        text = "The first week is not complete yet."
        return Finding(course, text, "Only complete weeks are reported.", "quiet", None, anchor)
    trust = "A small change can go unnoticed, above all in a small class."
    if weeks < _WEEKS_TO_COMPARE:
        trust = "It is early in the term: a change of behaviour can show from the third week on."
    return Finding(
        course, f"Nothing new stood out in the week of {day_name(week)}.", trust, "quiet", week, anchor
    )


def _quiet_course(term: Term, week: date | None) -> Finding:
    id_ = term.course.id
    if term.end is None:
        trust = "Either it has not begun, or its export is missing."
        return Finding(id_, "No data have come for this course yet.", trust, "quiet", None, "about")
    if not term.running:
        text = f"Its last week of teaching was that of {full_date(term.end)}."
        trust = "This is read from the data: hardly anything has come since."
        return Finding(id_, text, trust, "quiet", term.end, "term")
    if term.weeks and term.weeks[-1].missing:
        return _no_data(id_, "No data came", term.weeks[-1].monday, "term")
    return _quiet(id_, week, len(term.weeks), "term")


def _quiet_faculty(running: Sequence[Term], week: date | None) -> Finding:
    if not running:
        trust = "This is read from the data: hardly anything has come for over four weeks."
        return Finding(None, "No course is being taught.", trust, "quiet", week, "about")
    silent = [term for term in running if term.weeks and term.weeks[-1].missing]
    if silent and week:
        which = silent[0].course.name if len(silent) == 1 else f"{len(silent):,} courses"
        return _no_data(None, f"In {which}, no data came", week, "courses")
    return _quiet(None, week, max(len(term.weeks) for term in running), "courses")


def _no_data(course: str | None, opening: str, week: date, anchor: str) -> Finding:
    """A week without data that has no alert of its own, such as that of a small class."""
    trust = Alert(id="", kind="no-data", week=week, seen=week).trust()
    return Finding(
        course, f"{opening} for the week of {day_name(week)}.", trust, "no-data", week, anchor, True
    )
