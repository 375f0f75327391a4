"""Leave the staff of each course out of a network, by the roles of the enrolments."""

from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.conditions import parse_condition
from pathloom.analyses.data.courses import ROLE, is_staff
from pathloom.analyses.data.events import Events
from pathloom.analyses.network.options import SequenceOptions
from pathloom.notes import Note, Plain

_ROLE_COLUMNS = (ROLE, f"enrolment.{ROLE}")


def leaves_staff_out(events: Events, options: SequenceOptions) -> bool:
    """Whether the log has enrolments, and the options neither keep the staff nor ask about them."""
    if options.keep_staff or not events.facts.enrolments:
        return False
    chosen = dict(options)
    if any(str(name).casefold() in _ROLE_COLUMNS for name in (*chosen.get("by", ()), options.actor_type)):
        return False
    # role=tutor asks for staff, and so does role!=student.
    return not any(
        column.casefold() in _ROLE_COLUMNS and value and is_staff(value) == (operator == "=")
        for column, operator, value in map(parse_condition, options.where)
    )


def count_unenrolled(events: Events) -> int:
    """How many actors have one of these events in a course in which they have no enrolment."""
    return len(events.actor.take(events.joined_facts().unenrolled()).compact().labels)


def unenrolled_notes(count: int | None) -> list[str]:
    if not count:
        return []
    actors = Plain(counted(count, "actor has", "actors have"))
    return [
        Note("{actors} no enrolment in the course, and so no role. They count as learners.", actors=actors)
    ]
