"""What a report is about: its title, the size of its data, and the words that a reader needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.service.privacy.view import View
from pathloom.service.report.chapters import is_of_events, title_of
from pathloom.service.report.wording import days_between, joined, people, students

_OF_EVENTS = (
    "An event is one recorded action, and a session (or sequence) is a student's events in one sitting. A "
    "state is a kind of activity, drawn as a circle. An arrow (or edge) joins one activity to the next: the "
    "thicker it is, the more often that step is taken. An actor is a student, or whoever else the log "
    "follows."
)
_OF_SURVEYS = (
    "A variable (or state) is one question or score, drawn as a circle. A line (or edge) joins two that go "
    "together: the thicker it is, the more closely they do."
)
_OF_PEOPLE = "An actor is one person in the data."


@dataclass(frozen=True, slots=True)
class Subject:
    """The head of a report."""

    name: str
    sentence: str
    """How much data lie behind the report, and of which days."""
    whole: bool = True
    """False if the report is of some groups only. It then shows nothing of the dataset's totals or loads."""
    course: str | None = None
    last_day: date | None = None


def subject_of(dataset: str, holdings: Row, loads: Sequence[Row], chosen: Sequence[View]) -> Subject:
    """The whole dataset, unless each of the results that were `chosen` by name is of a part of it."""
    if chosen and all(view["group"] is not None or view["filter"] for view in chosen):
        return _of_parts(dataset, chosen)
    spans = [load for load in loads if "first_event" in load]
    first = min((load["first_event"].date() for load in spans), default=None)
    last = max((load["last_event"].date() for load in spans), default=None)
    return Subject(dataset, _size_sentence(holdings, first, last), last_day=last)


def _of_parts(dataset: str, chosen: Sequence[View]) -> Subject:
    named = [view for view in chosen if not view.unnamed]
    if len(chosen) > 1:  # a student may be in several, so their numbers do not add up
        return Subject(dataset, f"{counted(len(named), 'part')} of the data, each by itself.", whole=False)
    if not named:
        return Subject(dataset, "", whole=False)
    [view] = named
    counts = {
        "actors": view["actors"],
        "events": view["events"],
        "sessions": view["n_sequences"],
        "responses": view["n"] if view["signed"] else None,
    }
    sentence = _size_sentence(counts, view["first_day"], view["last_day"])
    return Subject(title_of(view), sentence, whole=False, course=view["course"], last_day=view["last_day"])


def _size_sentence(counts: Row, first: date | None, last: date | None) -> str:
    """As in "180 students, with 26,000 events in 3,100 sessions, from 7 to 20 May 2026 (2 weeks)"."""
    if not counts["actors"]:
        return ""
    held = [
        counted(counts[name], name.removesuffix("s"))
        + (f" in {counted(counts[within], within.removesuffix('s'))}" if counts.get(within) else "")
        for name, within in (
            ("events", "sessions"),
            ("responses", ""),
            ("contacts", ""),
            ("ties", "networks"),
        )
        if counts.get(name)
    ]
    only_students = counts["events"] and not counts.get("has_roles")  # a dataset's total includes its staff
    sentence = (students if only_students else people)(counts["actors"])
    if held:
        sentence += f", with {joined(held)}"
    if first and last:
        sentence += f", {'on' if first == last else 'from'} {days_between(first, last)}"
        if (weeks := round(((last - first).days + 1) / 7)) > 1:
            sentence += f" ({weeks:,} weeks)"
    return f"{sentence}."


def words_for(views: Sequence[View]) -> list[str]:
    """What the field's words mean, for the kinds of result that these are."""
    words = []
    if any(map(is_of_events, views)):
        words.append(_OF_EVENTS)
    if any(view["signed"] for view in views):
        words.append(_OF_SURVEYS)
    if views and _OF_EVENTS not in words:
        words.append(_OF_PEOPLE)
    return words
