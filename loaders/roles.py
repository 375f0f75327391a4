"""Which column plays which role: what the options name, and else what the format or an obvious name says."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from pathloom.errors import InputError, listing
from pathloom.loaders.options import ReadOptions, option
from pathloom.loaders.tables.table import Table, folded

_PEOPLE = ("actor", "user", "student", "learner", "participant", "subject", "person", "case")
OBVIOUS = {
    "actor": {*(f"{who}{end}" for who in _PEOPLE for end in ("", "id", "name")), "caseconceptname"},
    "action": {
        "action",
        "event",
        "activity",
        "state",
        "code",
        "verb",
        "eventname",
        "eventtype",
        "conceptname",
    },
    "time": {
        "time",
        "timestamp",
        "datetime",
        "date",
        "eventtime",
        "timecreated",
        "createdat",
        "timetimestamp",
    },
}


@dataclass(frozen=True, slots=True)
class Roles:
    actor: tuple[str, ...] = ()
    action: str | None = None
    time: str | None = None
    order: str | None = None
    course: str | None = None
    session: tuple[str, ...] = ()
    event_id: str | None = None
    keep: tuple[str, ...] = ()
    attr: tuple[str, ...] = ()

    def columns(self) -> list[str]:
        single = (self.action, self.time, self.order, self.course, self.event_id)
        return [*self.actor, *filter(None, single), *self.session, *self.keep, *self.attr]

    def to_facts(self) -> dict[str, Any]:
        given = {role: value for role, value in asdict(self).items() if value}
        return {role: list(value) if isinstance(value, tuple) else value for role, value in given.items()}


def resolve_roles(table: Table, options: ReadOptions, defaults: Roles) -> Roles:
    """The columns that the options name, and `defaults` for the rest. "none" leaves a role empty."""

    def switched_off(name: str) -> bool:
        return name.casefold() == "none" and name not in table.names

    def one(role: str) -> str | None:
        name: str | None = getattr(options, role)
        if name is None:
            return getattr(defaults, role) or None
        if role == "time" and "+" in name and name not in table.names:
            return table.join([table.find(part.strip(), role) for part in name.split("+")])
        return None if switched_off(name) else table.find(name, role)

    def several(role: str) -> tuple[str, ...]:
        names = getattr(options, role)
        found = tuple(dict.fromkeys(table.find(name, role) for name in names if not switched_off(name)))
        return found if names else getattr(defaults, role)

    if options.one_stream and options.actor:
        raise InputError(f"Set {option('actor')} or {option('one_stream', True)}, not both.")
    return Roles(
        actor=() if options.one_stream else several("actor"),
        action=one("action"),
        time=one("time"),
        order=one("order"),
        course=one("course"),
        session=several("session"),
        event_id=one("event_id"),
        keep=several("keep"),
        attr=several("attr"),
    )


def candidates(table: Table, role: str) -> list[str]:
    """The columns whose names suggest a role."""
    return [name for name in table.names if folded(name) in OBVIOUS[role]]


def obvious(table: Table, role: str, options: ReadOptions) -> str | None:
    """The one column whose name shows that it has this role, if the options leave the role open."""
    if getattr(options, role) or (role == "actor" and options.one_stream):
        return None
    taken = (*options.actor, *options.session, *options.columns, options.action, options.time, options.order)
    used = {folded(name) for name in taken if name}
    found = [name for name in candidates(table, role) if folded(name) not in used]
    if len(found) > 1:
        both = f" To join a date and a time of day, use {'+'.join(found[:2])!r}." if role == "time" else ""
        raise InputError(
            f"The {role} in {table.name} may be any of {listing(found)}. Set {option(role)}.{both}"
        )
    return found[0] if found else None


def suggest_roles(table: Table) -> dict[str, list[str]]:
    """The likely columns for the actor, the action and the time, by their names and then their values."""
    samples = {name: sample for name in table.names if (sample := table.sample(name))}

    def like(pattern: str) -> list[str]:
        return [
            name for name, sample in samples.items() if all(re.search(pattern, value) for value in sample)
        ]

    times = like(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d\d|^1\d{9}(\d{3})?(\.\d+)?$")
    repeating = [
        name for name, sample in samples.items() if len(set(sample)) < len(sample) and name not in times
    ]
    words = [name for name in like(r"^\D{3}") if name in repeating and len(set(samples[name])) > 1]
    people = [name for name in repeating if re.search("|".join((*_PEOPLE, "id$", "name")), folded(name))]
    likely = {"actor": people or repeating, "action": [n for n in words if n not in people], "time": times}
    found = {role: list(dict.fromkeys([*candidates(table, role), *names])) for role, names in likely.items()}
    return {role: names for role, names in found.items() if names}
