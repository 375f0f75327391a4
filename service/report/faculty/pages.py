"""Fill the templates of the faculty's page and of a course's."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version

import jinja2

from pathloom.analyses.alerts.phrases import activity_name, day_name
from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.wording import counted
from pathloom.service.privacy.course_pages import ShownFaculty
from pathloom.service.privacy.course_shares import Standing
from pathloom.service.report.faculty import charts, wording
from pathloom.service.report.faculty.findings import (
    Reported,
    alert_anchor,
    differences_from_last_term,
    many_absent,
    standing_clause,
)
from pathloom.service.report.faculty.terms import Term
from pathloom.service.report.faculty.written import Finding
from pathloom.service.report.findings import MOST_FINDINGS
from pathloom.service.report.page import environment_of
from pathloom.service.report.wording import full_date

_MANY_COURSES = 40
"""With more, the courses that have news are listed apart, and the earlier ones are folded away."""
_RARE_PERCENT = 1


@cache
def _templates() -> jinja2.Environment:
    environment = environment_of("pathloom.service.report.faculty")
    environment.filters |= {
        "label": wording.label,
        "day": day_name,
        "short_day": wording.short_day,
        "full_date": full_date,
        "week_span": wording.week_span,
        "trend": wording.trend,
        "active": wording.active,
        "active_of": wording.active_of,
        "named": activity_name,
        "short_name": short_name,
        "counted": counted,
        "anchor": alert_anchor,
        "clause": standing_clause,
        "number": "{:,}".format,
    }
    environment.globals |= {
        "charts": charts,
        "differences": differences_from_last_term,
        "many_absent": many_absent,
    }
    environment.globals["version"] = version("pathloom")
    return environment


def course_page(term: Term, subject: str, findings: Sequence[Finding], min_actors: int) -> str:
    """A course's page. It is given nothing of any other course, but for its own last term."""
    before = term.before.course.activities if term.before else []
    ending = [one for one in term.course.activities if one.last and one.share.percent >= _RARE_PERCENT]
    states = {activity.state for activity in before}
    added = [
        one for one in term.course.activities if one.share.percent and states and one.state not in states
    ]
    return (
        _templates()
        .get_template("course.html")
        .render(
            term=term,
            course=term.course,
            subject=subject,
            findings=findings,
            last_term={activity.state: activity for activity in before},
            added=added,
            endings=sorted(ending, key=lambda one: -one.last.percent if one.last else 0),
            min_actors=min_actors,
        )
    )


def faculty_page(
    faculty: ShownFaculty,
    terms: Sequence[Term],
    findings: Sequence[Finding],
    reported: Reported,
    *,
    title: str,
    subject: str,
    rows: Mapping[str, str],
    links: Mapping[str, str],
    notes: Sequence[str],
    further: str | None,
    min_actors: int,
) -> str:
    """The faculty's page. By course, `rows` has its row's anchor, and `links` its page's address."""
    running = [term for term in terms if term.running]
    earlier = [term for term in terms if not term.running and term.weeks]
    headlined = {finding.alert for finding in findings[:MOST_FINDINGS]}
    anchors = {one.course: one.anchor for one in findings[:MOST_FINDINGS] if one.kind == "last-term"}
    return (
        _templates()
        .get_template("faculty.html")
        .render(
            title=title,
            subject=subject,
            faculty=faculty,
            reported=reported,
            findings=findings[:MOST_FINDINGS],
            unsaid=len(findings[MOST_FINDINGS:]),
            running=running,
            earlier=earlier,
            waiting=[term for term in terms if not term.running and not term.weeks],
            many=len(running) > _MANY_COURSES,
            many_earlier=len(earlier) > _MANY_COURSES,
            changes=[
                (term, alert)
                for term in running
                for alert in term.alerts
                if alert.kind == "change" and alert.id in headlined
            ],
            against_last_term=[
                (term, anchors[term.course.id]) for term in running if term.course.id in anchors
            ],
            steps=_common_steps(running),
            active_percent=_active_percent(running),
            rows=rows,
            links=links,
            notes=notes,
            further=further,
            min_actors=min_actors,
        )
    )


def _common_steps(running: Sequence[Term]) -> list[Standing]:
    """One standing in each of the commonest steps, for its ends and its typical share."""
    return list({edge: one for term in running for edge, one in term.course.common_steps.items()}.values())


def _active_percent(running: Sequence[Term]) -> int | None:
    """The share of enrolments that were active, from the courses' shown numbers alone."""
    known = [
        (term.weeks[-1], term.course.enrolled)
        for term in running
        if term.weeks and term.course.enrolled and not term.weeks[-1].missing
    ]
    if not known:
        return None
    return round(50 * sum(week.fewest + week.most for week, _ in known) / sum(size for _, size in known))
