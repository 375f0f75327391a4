"""Activities, weeks and numbers of students, as the pages word them."""

from collections.abc import Sequence
from datetime import date, timedelta

from pathloom.analyses.alerts.phrases import activity_name, day_name
from pathloom.service.privacy.course_weeks import Week
from pathloom.service.report.wording import capitalised, full_date

_LEAST_MOVE = 0.1


def label(state: str) -> str:
    r"""A state as a table names it, in the words of the findings.

    Examples
    --------
    >>> label(r"\mod_quiz\event\attempt_reviewed"), label(r"\mod_wiki\event\page_viewed"), label("pH")
    ('Quiz review', 'wiki: page viewed', 'pH')
    """
    name = activity_name(state)
    return name[1:-1] if name.startswith("“") else capitalised(name)


def short_day(day: date) -> str:
    """A day such as "26 Oct"."""
    number, month = day_name(day).split()
    return f"{number}\N{NO-BREAK SPACE}{month[:3]}"


def week_span(monday: date) -> str:
    """A week's first and last day.

    >>> week_span(date(2026, 11, 2)), week_span(date(2026, 10, 26))
    ('2 to 8 November 2026', '26 October to 1 November 2026')
    """
    sunday = monday + timedelta(days=6)
    return f"{monday.day if monday.month == sunday.month else day_name(monday)} to {full_date(sunday)}"


def trend(weeks: Sequence[Week]) -> str:
    """The active students of a term's latest weeks against those of its first, up to three of each.

    It is empty if the term is too young, or the class too small, to say. A move counts if it is a tenth or
    more, and beyond what students who come on some weeks and not on others would cause.

    Examples
    --------
    >>> [trend([Week(date.min, n, n) for n in (100, 100, last, last)]) for last in (95, 70)]
    ['steady', 'down 30%']
    """
    known = [week for week in weeks if not week.missing]
    count = min(len(known) // 2, 3)
    ends = (known[:count], known[-count:])
    if count < 2 or not all(week.is_sharp for end in ends for week in end):
        return ""
    first, last = (sum(week.middle for week in end) for end in ends)
    if not first or abs(last - first) < max(_LEAST_MOVE * first, (2 * (first + last)) ** 0.5):
        return "steady"
    return f"{'up' if last > first else 'down'} {abs(last / first - 1):.0%}"


def active(week: Week) -> str:
    """How many students were active.

    Examples
    --------
    >>> [active(Week(date(2026, 9, 7), *bounds)) for bounds in ((31, 31), (5, 8), (0, 4))]
    ['31', '5 or more', 'fewer than 5']
    """
    if week.missing:
        return "no data"
    if week.fewest == week.most:
        return f"{week.fewest:,}"
    return f"{week.fewest:,} or more" if week.fewest else f"fewer than {week.most + 1}"


def active_of(week: Week, enrolled: int | None) -> str:
    if enrolled and week.fewest and week.fewest < week.most:
        return f"at least {week.fewest:,} of {enrolled:,}"
    return f"{active(week)} of {enrolled:,}" if enrolled and not week.missing else active(week)
