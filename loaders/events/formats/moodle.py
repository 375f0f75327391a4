"""Moodle: the download of Reports > Logs in any language, and the table `logstore_standard_log`."""

import re
from collections.abc import Mapping
from typing import Any

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.common.actor_columns import identifiers
from pathloom.loaders.common.roles import OBVIOUS, Roles, bare, resolve_roles
from pathloom.loaders.events.draft import Draft, Request
from pathloom.loaders.events.formats.long import long_events, name_course
from pathloom.loaders.events.formats.namesakes import NOBODY, tell_namesakes_apart
from pathloom.loaders.events.formats.timing import DATE
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.table import Table
from pathloom.loaders.tables.values import numbers

SYSTEM = "system user"
_SCRIPT = "run by a script"
_AS_ANOTHER = "logged in as another user"
_LOGGED_IN_AS = re.compile(r"\S (as|als|como|come|comme|en tant que|som|jako) \S")
"""A download's name for someone who is logged in as another user, such as "Ann Lee as Bo Kim"."""
_ENGLISH = {
    "course": "Course",
    "time": "Time",
    "actor": "User full name",
    "context": "Event context",
    "component": "Component",
    "action": "Event name",
    "description": "Description",
    "origin": "Origin",
}
_ORIGINS = {"web", "ws", "cli", "restore", "cron"}
_TABLE_SHAREABLE = (
    *("component", "action", "target", "objecttable", "objectid", "crud", "edulevel"),
    *("contextid", "contextlevel", "contextinstanceid", "courseid", "origin"),
)


def _report_columns(table: Table) -> dict[str, str]:
    """The download's columns by their part, such as "actor". Empty if the table is no download.

    Every language has them in one order, and never translates the origin: [course,] time, user, affected
    user, context, component, event name, description, origin, address.
    """
    named = {part: name for part, english in _ENGLISH.items() if (name := table.first_of(english))}
    if {"time", "actor", "action"} <= set(named):
        return named
    names = table.names
    for origin in range(7, min(len(names), 11)):
        sample = table.sample(names[origin])
        if sum(value.lower() in _ORIGINS for value in sample) <= len(sample) / 2:
            continue
        for time in reversed(range(origin - 6)):
            if any(
                re.search(r"\d\d? ?[:.h時时시] ?\d\d(?![./]\d{4}$)", text)
                for text in table.sample(names[time])[:3]
            ):
                places = (0, time, time + 1, origin - 4, origin - 3, origin - 2, origin - 1, origin)
                found = dict(zip(_ENGLISH, (names[place] for place in places), strict=True))
                if time != 1 or _numbers_or_dates(table.sample(names[0])):
                    del found["course"]
                if origin - time != 7:
                    del found["actor"]  # a column was added, and only its name could tell where
                return found
    return {}


def _numbers_or_dates(sample: list[str]) -> bool:
    """Whether a first column is one that someone added: of row numbers, or of dates split from the times."""
    counting = all(map(str.isdigit, sample)) and len(set(sample)) == len(sample)
    return counting or all(map(DATE.match, sample))


def is_report(table: Table) -> bool:
    return bool(_report_columns(table))


def read_report(table: Table, request: Request) -> Events:
    options = request.options
    columns = _report_columns(table)
    actor = (columns["actor"],) if "actor" in columns else ()
    usual = Roles(actor, columns.get("action"), columns.get("time"), course=columns.get("course"))
    roles = resolve_roles(table, options, usual)
    if not actor and not (roles.actor and roles.action and roles.time):
        raise InputError(
            f"{table.name} has other columns than a Moodle download: it has {listing(table.names)}. "
            f"Set {option('actor')}, {option('action')} and {option('time')}."
        )
    if options.header and columns.get("origin") in _ORIGINS:
        raise InputError(f"The first row of {table.name} is an event. Set {option('header', False)}.")
    description = columns.get("description") if roles.actor == actor else None
    shareable = [columns[part] for part in ("component", "origin", "course") if part in columns]
    origin = columns.get("origin")
    affected = _affected_column(table, columns)
    draft = Draft(
        "moodle",
        table,
        roles,
        request,
        free_text=[*filter(None, [description])],
        looks_at=[*filter(None, [origin, description and affected])],
        shareable=shareable,
        names_people=True,
    )
    name_course(draft)
    if not options.keep_system:
        # A spreadsheet download guards the dash with an apostrophe.
        draft.row_account.set_aside(among(draft.actor, NOBODY), SYSTEM)
        if not request.first_rules:
            disguised = [name for name in draft.actor.names if _LOGGED_IN_AS.search(name)]
            draft.row_account.set_aside(among(draft.actor, disguised), _AS_ANOTHER)
        if origin and not request.first_rules:
            draft.row_account.set_aside(_scripted(table, origin), _SCRIPT)
    if description:
        tell_namesakes_apart(draft, description, affected)
    if roles.action and not options.action:
        _require_same_language(table, roles.action, request.previous)
    return long_events(draft, newest_first=True)


def _affected_column(table: Table, columns: Mapping[str, str]) -> str | None:
    """The column of the affected user, which stands between those of the user and the context."""
    if named := table.first_of("Affected user"):
        return named
    if "actor" not in columns or "context" not in columns:
        return None
    between = table.names[table.names.index(columns["actor"]) + 1 : table.names.index(columns["context"])]
    return between[0] if len(between) == 1 else None


def _scripted(table: Table, origin: str) -> Bools:
    """The rows of scheduled tasks, which run in the name of a user who is not there."""
    origins = table.text(origin)
    return among(origins, [name for name in origins.names if name.lower() in ("cli", "cron")])


def _require_same_language(table: Table, action: str, previous: Mapping[str, Any]) -> None:
    """Refuse a download in another language than the dataset's.

    The header is translated along with the events' names.
    """
    earlier = previous.get("action")
    # Rows that were posted in between have another name for their action, and say nothing of the language.
    if (
        earlier
        and bare(earlier) not in OBVIOUS["action"] - {"eventname"}
        and not earlier.isdigit()
        and not action.isdigit()
        and table.first_of(earlier) is None
    ):
        raise InputError(
            f"The dataset's downloads call the event column {earlier!r}, and {table.name} calls it "
            f"{action!r}. Moodle translates event names too, so the same events would count as other states, "
            f"or twice. Download it in the same language. If only the header differs, set "
            f"{option('action', action)}."
        )


def is_log_table(table: Table) -> bool:
    return all(table.first_of(name) for name in ("eventname", "userid", "timecreated"))


def read_log_table(table: Table, request: Request) -> Events:
    if not is_log_table(table):
        raise InputError(f"{table.name} lacks the columns eventname, userid and timecreated of Moodle's log.")
    user = table.find("userid", "actor")
    number = table.first_of("id")
    course = table.first_of("courseid")
    usual = Roles(
        (user,), table.first_of("eventname"), table.first_of("timecreated"), number, course, (), number
    )
    roles = resolve_roles(table, request.options, usual)
    real_user, anonymous, origin = map(table.first_of, ("realuserid", "anonymous", "origin"))
    marks = [*filter(None, (real_user, anonymous, origin))]
    draft = Draft("moodle-table", table, roles, request, looks_at=marks, shareable=_TABLE_SHAREABLE)
    name_course(draft)
    if user in roles.actor and not request.options.keep_system:
        users = identifiers(table, user)
        nobody = [name for name in users.names if re.fullmatch(r"0|-\d+|NULL|\\N", name)]
        draft.row_account.set_aside(among(users, nobody), SYSTEM)
        if not request.first_rules:
            _set_aside_others_doings(draft, user, real_user, anonymous, origin)
    return long_events(draft)


def _set_aside_others_doings(
    draft: Draft, user: str, real_user: str | None, anonymous: str | None, origin: str | None
) -> None:
    """Set aside the rows that bear a user's id, but are anonymous or were made by someone else."""
    table = draft.table
    row_account = draft.row_account
    if real_user:
        real = numbers(table.text(real_user), draft.where(real_user))
        if (real > 0).any():
            user_ids = numbers(table.text(user), draft.where(user))
            row_account.set_aside((real > 0) & (real != user_ids), _AS_ANOTHER)
    if anonymous:
        flags = table.text(anonymous)
        row_account.set_aside(
            (numbers(flags, draft.where(anonymous)) > 0) | among(flags, ["t"]), "anonymous event"
        )
    if origin:
        row_account.set_aside(_scripted(table, origin), _SCRIPT)
