"""Activities, weeks and numbers of students, as the pages word them."""

from datetime import date

from pathloom.analyses.alerts.phrases import activity_name, day_name
from pathloom.service.privacy.course_weeks import Week


def label(state: str) -> str:
    r"""A state as a table names it, in the words of the findings.

    Examples
    --------
    >>> label(r"\mod_quiz\event\attempt_reviewed"), label(r"\mod_wiki\event\page_viewed"), label("pH")
    ('Quiz review', 'wiki: page viewed', 'pH')
    """
    name = activity_name(state)
    return name[1:-1] if name.startswith("“") else name[0].upper() + name[1:]


def short_day(day: date) -> str:
    """A day such as "26 Oct"."""
    number, month = day_name(day).split()
    return f"{number}\N{NO-BREAK SPACE}{month[:3]}"


def full_day(day: date) -> str:
    return f"{day_name(day)} {day.year}"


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
    return f"{active(week)} of {enrolled:,}" if enrolled and not week.missing else active(week)
