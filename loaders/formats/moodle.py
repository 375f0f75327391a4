"""Moodle: the download of Reports > Logs in any language, and the table `logstore_standard_log`."""

import re

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.events import Events
from pathloom.analyses.wording import counted
from pathloom.errors import InputError, listing
from pathloom.loaders.draft import Draft, Request
from pathloom.loaders.formats.long import long_events, name_course
from pathloom.loaders.formats.timing import DATE
from pathloom.loaders.options import option
from pathloom.loaders.owners import identifiers
from pathloom.loaders.roles import Roles, resolve_roles
from pathloom.loaders.tables.cells import among, decoded, is_text, to_coded
from pathloom.loaders.tables.table import Table

SYSTEM = "system user"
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
    """The download's columns, or none.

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
    options, columns = request.options, _report_columns(table)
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
    draft = Draft(
        "moodle",
        table,
        roles,
        request,
        free_text=[*filter(None, [description])],
        shareable=shareable,
        names_people=True,
    )
    name_course(draft)
    if not options.keep_system:
        # A spreadsheet download guards the dash with an apostrophe.
        draft.ledger.set_aside(among(draft.actor, ["-", "'-"]), SYSTEM)
    if description:
        _note_namesakes(draft, description)
    earlier = request.previous.get("action")
    if earlier and roles.action == usual.action and table.first_of(earlier) is None:
        draft.notes.append(
            f"The last load called the event column {earlier!r}. Moodle translates event names, so a "
            "download in another language has other states."
        )
    return long_events(draft, newest_first=True)


def _note_namesakes(draft: Draft, description: str) -> None:
    """The download has no column of user ids, but the description of a view starts with the viewer's."""
    texts = decoded(draft.table.column(description))
    if not is_text(texts):
        return
    views = pc.match_substring_regex(texts, r"^The user with id '\d+' (has )?viewed").fill_null(False)
    ids = to_coded(pc.list_element(pc.split_pattern(texts.filter(views), "'", max_splits=2), 1))
    actors = draft.actor.codes[np.asarray(views)].astype(np.int64)
    pairs = np.unique(
        (actors * len(ids.labels) + ids.codes)[draft.ledger.kept[np.asarray(views)] & (actors >= 0)]
    )
    if shared := np.count_nonzero(np.bincount(pairs // max(len(ids.labels), 1)) > 1):
        draft.notes.append(
            f"Several Moodle users share {counted(shared, 'name')}, and each name is read as one actor. "
            "The table logstore_standard_log tells such users apart."
        )


def is_log_table(table: Table) -> bool:
    return all(table.first_of(name) for name in ("eventname", "userid", "timecreated"))


def read_log_table(table: Table, request: Request) -> Events:
    if not is_log_table(table):
        raise InputError(f"{table.name} lacks the columns eventname, userid and timecreated of Moodle's log.")
    user, number, course = table.find("userid", "actor"), table.first_of("id"), table.first_of("courseid")
    usual = Roles(
        (user,), table.first_of("eventname"), table.first_of("timecreated"), number, course, (), number
    )
    roles = resolve_roles(table, request.options, usual)
    draft = Draft("moodle-table", table, roles, request, shareable=_TABLE_SHAREABLE)
    name_course(draft)
    if user in roles.actor and not request.options.keep_system:
        users = identifiers(table, user)
        nobody = [name for name in users.names if re.fullmatch(r"0|-\d+|NULL|\\N", name)]
        draft.ledger.set_aside(among(users, nobody), SYSTEM)
    return long_events(draft)
