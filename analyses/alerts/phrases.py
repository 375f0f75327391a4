"""Activities, shares and days in the words of a teacher. It imports no numerics."""

import re
from datetime import date

from pathloom.analyses.core.naming import short_name

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_MOODLE_CLASS = re.compile(r"\\?(\w+)\\event\\(\w+)")
_FULL_STOP = re.compile(r"(?<=\w{4})\.$")
"""Some of Moodle's names are sentences, as in "A file has been uploaded."."""
_EVENTS = {
    ("core", "course_viewed"): "course page view",
    ("core", "user_loggedin"): "login",
    ("gradereport_user", "grade_report_viewed"): "grade view",
    ("mod_assign", "assessable_submitted"): "assignment submission",
    ("mod_assign", "feedback_viewed"): "assignment feedback view",
    ("mod_book", "chapter_viewed"): "book chapter view",
    ("mod_forum", "discussion_created"): "new forum discussion",
    ("mod_forum", "discussion_viewed"): "forum discussion view",
    ("mod_forum", "post_created"): "forum post",
    ("mod_quiz", "attempt_reviewed"): "quiz review",
    ("mod_quiz", "attempt_started"): "quiz start",
    ("mod_quiz", "attempt_submitted"): "quiz submission",
    ("mod_quiz", "attempt_viewed"): "quiz question view",
}
"""Each is a noun that takes an article."""
_MODULES = {
    "assign": "assignment",
    "h5pactivity": "H5P activity",
    "lti": "external tool",
    "resource": "file",
    "scorm": "SCORM package",
    "url": "link",
}


def _noun(state: str) -> str | None:
    """What one of Moodle's common events is called, or None for any other state."""
    if (match := _MOODLE_CLASS.fullmatch(state)) is None:
        return None
    component, event = match.groups()
    if component.startswith("mod_") and event == "course_module_viewed":
        module = component.removeprefix("mod_")
        return f"{_MODULES.get(module, module)} view"
    return _EVENTS.get((component, event))


def activity_name(state: str) -> str:
    r"""A state as a sentence names it.

    Examples
    --------
    >>> activity_name(r"\mod_quiz\event\attempt_reviewed"), activity_name("Reading")
    ('quiz review', '“Reading”')
    """
    return _noun(state) or f"“{_FULL_STOP.sub('', short_name(state))}”"


def percent(share: float) -> str:
    return f"{share:.0%}"


def followed_by(source: str, target: str, share: float) -> str:
    r"""An edge's probability as a clause.

    It is a share of the steps from the source, and not of the source's events: one that ends a visit has
    no step. The clause says so, as it is also sent without the page that explains it.

    Examples
    --------
    >>> followed_by(r"\mod_quiz\event\attempt_submitted", r"\mod_quiz\event\attempt_reviewed", 0.74)
    '74% of the steps from a quiz submission go to a quiz review'
    >>> followed_by("Quiz", "Review", 0.74)
    '74% of the steps from “Quiz” go to “Review”'
    """
    following = f"another {noun}" if source == target and (noun := _noun(target)) else _with_article(target)
    return f"{percent(share)} of the steps from {_with_article(source)} go to {following}"


def _with_article(state: str) -> str:
    if (noun := _noun(state)) is None:
        return activity_name(state)
    return f"{'an' if noun.startswith((*'aeiou', 'H5P')) else 'a'} {noun}"


def day_name(day: date) -> str:
    """A day such as "26 October", in English whatever the locale."""
    return f"{day.day} {_MONTHS[day.month - 1]}"
