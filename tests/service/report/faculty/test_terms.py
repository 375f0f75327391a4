"""Which courses are this term's, which is another's last term, and what their pages then say."""

from datetime import date, timedelta

import pytest

from pathloom.analyses.alerts.alert import Alert
from pathloom.service.privacy.course_pages import ShownCourse
from pathloom.service.privacy.course_weeks import Week, shown_weeks
from pathloom.service.report.faculty.findings import Reported, course_findings, faculty_findings
from pathloom.service.report.faculty.pages import course_page
from pathloom.service.report.faculty.terms import terms_of

SPRING, AUTUMN = date(2026, 1, 12), date(2026, 9, 7)


def weeks(first, counts):
    return [Week(first + timedelta(weeks=at), count, count) for at, count in enumerate(counts)]


def course(id_, taught, *, name=None, code=None, begun=None):
    return ShownCourse(id_, name or id_, code, None, None, 0, taught, begun)


@pytest.mark.parametrize(
    ("then", "now", "linked"),
    [
        ("STAT101-spring26", "STAT101-autumn26", True),
        ("Algebra, Spring 2026", "Algebra, Fall 2026", True),
        ("Statistik SoSe 26", "Statistik WiSe 26/27", True),
        ("MATH101-spring26", "MATH102-autumn26", False),
        ("2025", "2026", False),
    ],
)
def test_without_codes_last_term_is_found_by_name(then, now, linked):
    _, terms = terms_of([course(then, weeks(SPRING, [50] * 14)), course(now, weeks(AUTUMN, [50] * 3))], [])
    (running,) = (term for term in terms if term.running)
    assert running.course_ids == ((now, then) if linked else (now,))


def test_two_groups_of_one_term_are_not_each_others_last_term():
    _, terms = terms_of([course(id_, weeks(AUTUMN, [50] * 6), code="STAT101") for id_ in "ab"], [])
    assert [(term.running, term.before) for term in terms] == [(True, None)] * 2


def test_a_course_that_keeps_its_id_has_its_earlier_run_beside_it():
    week, (term,) = terms_of([course("Maths", weeks(SPRING, [70] * 14) + weeks(AUTUMN, [50] * 3))], [])
    assert (term.start, len(term.weeks), term.before.start, len(term.before.weeks)) == (AUTUMN, 3, SPRING, 14)
    page = course_page(term, "", course_findings(term, Reported(week, week)), 5)
    assert "Last term began on 12 January 2026" in page
    assert "<td>50</td><td>70</td>" in page


def test_stragglers_do_not_prolong_a_term():
    old = course("old", weeks(SPRING, [200] * 14 + [6] * 22))
    _, (new, ended) = terms_of([old, course("new", weeks(AUTUMN, [50] * 2))], [])
    assert (new.running, ended.running, len(ended.weeks)) == (True, False, 14)


def test_a_week_that_did_not_come_is_never_called_quiet():
    week, terms = terms_of([course("a", weeks(AUTUMN, [50] * 4)), course("b", weeks(AUTUMN, [50] * 3))], [])
    reported = Reported(week, week)
    assert course_findings(terms[1], reported)[0].text == "No data came for the week of 28 September."
    found = faculty_findings(terms, [], reported, {"a": "1", "b": "2"})
    assert found[0].text == "In b, no data came for the week of 28 September."


def test_the_faculty_tells_an_alert_of_many_courses_once_and_uses_the_shown_names():
    monday = AUTUMN + timedelta(weeks=3)
    alerts = [
        Alert(id="1", kind="no-data", courses=("a", "b"), week=monday, seen=monday),
        Alert(
            id="2", kind="new-state", course="a", course_name="Ann's", target="H", week=monday, seen=monday
        ),
    ]
    week, terms = terms_of([course(id_, weeks(AUTUMN, [50] * 3)) for id_ in "ab"], alerts)
    found = faculty_findings(terms, alerts, Reported(week, monday), {"a": "1", "b": "2"})
    assert [finding.text.split(",")[0] for finding in found] == ["In 2 courses", "In a"]
    assert "2 courses" not in course_findings(terms[0], Reported(week, monday))[0].text


@pytest.mark.parametrize(("late", "shown"), [(1, 30), (4, 30), (5, 35)])
def test_a_week_is_corrected_only_by_enough_students(late, shown):
    _, told = shown_weeks([["2026-09-07", True, 30, 0, 300, 0]], 60, {}, 5)
    (week,), _ = shown_weeks([["2026-09-07", True, 30 + late, 0, 900, 0]], 60, told, 5)
    assert (week.fewest, week.most, week.events_each == 10) == (shown, shown, shown == 30)


@pytest.mark.parametrize(
    ("absent", "told"),
    [
        ((5, 5), []),
        ((15, 5), ["In a, about 15 students who took part earlier have not been active since 5 October."]),
        (
            (15, 10),
            [
                "In 2 of 2 courses, a tenth or more of the students took part earlier but have not been "
                "active since 5 October."
            ],
        ),
    ],
)
def test_the_dean_hears_of_courses_from_which_a_tenth_stay_away(absent, told):
    courses = [course(id_, weeks(AUTUMN, [80] * 7)) for id_ in "ab"]
    for one, students in zip(courses, absent, strict=True):
        one.enrolled = 100
        one.absent = (date(2026, 10, 5), students)
    week, terms = terms_of(courses, [])
    findings = faculty_findings(terms, [], Reported(week, week), {"a": "course-1", "b": "course-2"})
    assert [finding.text for finding in findings if finding.kind == "absent"] == told
