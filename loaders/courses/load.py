"""Load tables of courses and of enrolments. A later table updates what it states."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.courses import ROLE, Facts, Pair, is_staff
from pathloom.course_key import CourseKey
from pathloom.cypher import courses, datasets, dependents, periods
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.errors import InputError, listing
from pathloom.loaders.common.account import LoadReport, all_set_aside
from pathloom.loaders.common.matching import StoredIds
from pathloom.loaders.common.people import People, Target, holds_pseudonyms
from pathloom.loaders.common.protocol import Change, Loader, Plan, Screened, digest_of, run_load
from pathloom.loaders.common.pseudonyms import KeySource, fingerprint
from pathloom.loaders.courses.options import EnrolmentOptions
from pathloom.loaders.courses.read import CourseTable, EnrolmentTable
from pathloom.loaders.courses.retention import closed_courses
from pathloom.loaders.courses.stored import facts_of, properties_of, stored_courses
from pathloom.loaders.tables.options import option

Id = TypeVar("Id", str, Pair)

_MANY_STRANGERS = 5
"""A table with this many people, of whom none is in the log, is taken to have another kind of id."""


def load_course_tables(
    database: Database, name: str, tables: Sequence[CourseTable], key: KeySource
) -> LoadReport:
    return run_load(database, name, list(tables), _CourseLoader, key)


def load_enrolment_tables(
    database: Database, name: str, tables: Sequence[EnrolmentTable], options: EnrolmentOptions, key: KeySource
) -> LoadReport:
    return run_load(database, name, list(tables), partial(_EnrolmentLoader, options=options, key=key), key)


def _merged(
    stored: Mapping[Id, Facts], tables: Sequence[Mapping[Id, Facts]]
) -> tuple[dict[Id, Facts], list[int], list[int]]:
    """The facts after each table in turn, and two counts for each table.

    The first is of the records that it adds or changes, and the second of only those that it changes.
    """
    merged = dict(stored)
    spelling = {name.casefold(): name for facts in stored.values() for name in facts}
    added = []
    updated = []
    for table in tables:
        added.append(0)
        updated.append(0)
        for id_, given in table.items():
            facts = {spelling.setdefault(name.casefold(), name): value for name, value in given.items()}
            if id_ not in merged or not facts.items() <= merged[id_].items():
                added[-1] += 1
                updated[-1] += id_ in merged
                merged[id_] = {**merged.get(id_, {}), **facts}
    return merged, added, updated


def _changed_columns(before: Facts, after: Facts) -> set[str]:
    return {name for name, _ in before.items() ^ after.items()}


def _note_new_facts(target: Target) -> None:
    """Whatever keeps counts by role or by a fact can tell from this that they are out of date."""
    target.settings["facts_revision"] = (target.dataset or {}).get("revision", 0) + 1


class _CourseLoader(Loader[CourseTable]):
    def digest(self, table: CourseTable) -> str:
        return digest_of(["courses", table.facts])

    def people(self, table: CourseTable) -> People:
        return People(table.origin, [])

    def screen(self, table: CourseTable, forgotten: Bools) -> Screened[CourseTable]:
        origin = table.origin
        return Screened(table, origin.rows - len(origin.set_aside), origin.set_aside)

    def merge(self, files: list[CourseTable]) -> Plan:
        target = self.target
        stored = {id_: facts for id_, facts in stored_courses(target.database, target.name).items() if facts}
        merged, added, updated = _merged(stored, [table.facts for table in files])
        merged = {id_: {"name": id_, **facts} for id_, facts in merged.items()}
        changes = {id_: facts for id_, facts in merged.items() if facts != stored.get(id_)}
        if not changes:
            return Plan(added, None)
        columns = {
            name for id_, facts in changes.items() for name in _changed_columns(stored.get(id_, {}), facts)
        }
        _note_new_facts(target)
        rows = {id_: properties_of(facts, "name") for id_, facts in changes.items()}
        finish = partial(courses.store_courses, dataset=target.name, courses=rows)
        outdated = dependents.depending_on(target.database, target.name, columns, roles=False)
        return Plan(
            added, Change(lambda _: finish, len(rows), sum(map(len, rows.values())), outdated), updated
        )

    def totals(self, listed: Row) -> Row:
        return {"revision": listed.get("revision")} | courses.count(self.target.database, self.target.name)


class _EnrolmentLoader(Loader[EnrolmentTable]):
    """People who have no events yet become actors, so that their roles hold when their events come."""

    def __init__(self, target: Target, options: EnrolmentOptions, key: KeySource) -> None:
        super().__init__(target)
        self.options = options
        self.without_events = 0
        self.closed = closed_courses(target.database, target.dataset)
        hidden = holds_pseudonyms(target.dataset) if options.pseudonymise is None else options.pseudonymise
        self.secret = key() if hidden else None
        target.actors |= {actor["id"]: actor for actor in datasets.read_actors(target.database, target.name)}

    def conform(self, table: EnrolmentTable) -> EnrolmentTable:
        names = list(dict.fromkeys(actor for actor, _ in table.facts))
        id_of = dict(zip(names, StoredIds(self.target.actors, self.secret).of(names), strict=True))
        origin = replace(
            table.origin,
            key_fingerprint=fingerprint(self.secret) if self.secret else None,
            names={id_: name for name, id_ in id_of.items()},
        )
        return EnrolmentTable(
            origin,
            {(id_of[actor], course): facts for (actor, course), facts in table.facts.items()},
            {(id_of[actor], course): rows for (actor, course), rows in table.rows.items()},
        )

    def digest(self, table: EnrolmentTable) -> str:
        return digest_of(["enrolments", list(table.facts.items())])

    def people(self, table: EnrolmentTable) -> People:
        return People(table.origin, list(table.origin.names))

    def screen(self, table: EnrolmentTable, forgotten: Bools) -> Screened[EnrolmentTable]:
        origin = table.origin
        out = {id_ for id_, marked in zip(origin.names, forgotten.tolist(), strict=True) if marked}
        rows: dict[str, list[int]] = {"forgotten actor": [], "past retention": []}
        facts = dict(table.facts)
        for (actor, course), behind in table.rows.items():
            if actor in out or course in self.closed:
                rows["forgotten actor" if actor in out else "past retention"] += behind
                facts.pop((actor, course), None)
        set_aside = all_set_aside(
            origin, {reason: np.array(sorted(numbers), dtype=np.int64) for reason, numbers in rows.items()}
        )
        kept = replace(table, facts=facts)
        return Screened(kept, origin.rows - len(set_aside), set_aside)

    def merge(self, files: list[EnrolmentTable]) -> Plan:
        target = self.target
        known = courses.read_courses(target.database, target.name)
        for table in files:
            self._require_fit(table, known)
        people = {actor for table in files for actor, _ in table.facts}
        self.without_events = sum(not target.actors.get(actor, {}).get("events") for actor in people)
        listed = sorted({course for table in files for _, course in table.facts})
        stored: dict[Pair, Facts] = {
            pair: facts_of(properties, ROLE)
            for pair, properties in courses.read_enrolments(target.database, target.name, listed).items()
        }
        merged, added, updated = _merged(stored, [table.facts for table in files])
        if self.options.replace:
            merged, _, _ = _merged({}, [table.facts for table in files])
        changes = {pair: facts for pair, facts in merged.items() if facts != stored.get(pair)}
        removed = [pair for pair in stored if pair not in merged]
        if removed:
            target.notes.append(
                f"{counted(len(removed), 'stored enrolment is', 'stored enrolments are')} removed."
            )
        if not changes and not removed:
            return Plan(added, None)
        return Plan(added, self._change(stored, changes, removed), updated)

    def _require_fit(self, table: EnrolmentTable, known: Sequence[Row]) -> None:
        """Refuse a table whose roles would reach no event, since the staff would then count as learners."""
        target = self.target
        dataset = target.dataset or {}
        if not dataset.get("events") or not table.facts:
            return
        name = table.origin.name
        listed = {course for _, course in table.facts}
        if CourseKey.stored(dataset).column is None:
            if len(all_courses := listed | {course["id"] for course in known}) > 1:
                raise InputError(
                    f"The log of {target.name!r} names no courses, so it is of one course. With {name} "
                    f"there would be {listing(sorted(all_courses), 3)}. Load the log with its column of "
                    "courses, or only that course's enrolments."
                )
        elif not listed & {course["id"] for course in known if "first_day" in course or not dataset["timed"]}:
            target.notes.append(f"No course of {name} has events yet: it has {listing(sorted(listed), 3)}.")
            return
        if any(actor in target.actors for actor, _ in table.facts):
            return
        if self.options.actor or len(table.origin.names) < _MANY_STRANGERS:
            target.notes.append(f"No actor of {name} has events yet.")
            return
        mismatch = StoredIds(target.actors, self.secret).mismatch(table.origin.names.values())
        raise InputError(
            f"No actor of {name} is in {target.name!r}. {mismatch} Set {option('actor')} to the column that "
            "has the log's ids."
        )

    def _change(
        self, stored: Mapping[Pair, Facts], changes: Mapping[Pair, Facts], removed: list[Pair]
    ) -> Change:
        target = self.target
        first = not courses.count(target.database, target.name)["enrolments"]

        def standing(facts: Facts | None) -> bool | None:
            return None if facts is None else is_staff(facts.get(ROLE, ""))

        # Nothing that was computed rests on someone who has no events.
        active = [pair for pair in (*changes, *removed) if target.actors.get(pair[0], {}).get("sessions")]
        columns = {
            name for pair in active for name in _changed_columns(stored.get(pair, {}), changes.get(pair, {}))
        }
        recounted = {pair[1] for pair in active if standing(stored.get(pair)) != standing(changes.get(pair))}
        outdated = dependents.depending_on(
            target.database, target.name, columns, roles=first or bool(recounted)
        )
        rows = {
            pair: properties_of(facts, ROLE) | {"staff": standing(facts)} for pair, facts in changes.items()
        }
        newcomers: dict[str, dict[str, str]] = {
            actor: {} for actor, _ in changes if actor not in target.actors
        }
        _note_new_facts(target)

        def finish(tx: Transaction) -> None:
            datasets.ensure_actors(tx, target.name, newcomers)
            courses.store_enrolments(tx, target.name, rows, removed)
            periods.apply_roles(tx, target.name, None if first else recounted)

        return Change(lambda _: finish, len(rows) + len(newcomers), sum(map(len, rows.values())), outdated)

    def remarks(self) -> list[str]:
        if not self.without_events:
            return []
        return [f"Of the people listed, {counted(self.without_events, 'has', 'have')} no events yet."]

    def totals(self, listed: Row) -> Row:
        return super().totals(listed) | courses.count(self.target.database, self.target.name)
