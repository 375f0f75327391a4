"""Read a table of courses, or of enrolments, as Moodle, registries and people write them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.courses import ROLE, Facts, Pair, is_staff
from pathloom.analyses.data.events import Origin
from pathloom.course_key import holds_labels
from pathloom.cypher.datasets import MAX_NAME
from pathloom.errors import InputError, listing
from pathloom.loaders.common.actor_columns import one_each
from pathloom.loaders.common.facts import fact_values
from pathloom.loaders.common.lookalikes import spelled_like
from pathloom.loaders.common.personal import identifies, left_out_note
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.roles import bare, usual
from pathloom.loaders.courses.options import CourseOptions, EnrolmentOptions
from pathloom.loaders.tables.cells import among, cell_text
from pathloom.loaders.tables.options import SavedOptions, SourceOptions, option
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.table import Table
from pathloom.loaders.tables.values import stated

MAX_COURSES = 100_000
MAX_ENROLMENTS = 1_000_000
"""One transaction stores a table, and these keep it within the managed server's heap."""

# Usual names of columns, without letter case and punctuation. The likeliest comes first.
_COURSE_IDS = ("courseid", "id", "sourcedid", "classid", "moduleid")
_COURSE_CODES = ("shortname", "idnumber", "code", "module", "modulecode", "class", "unit", "unitcode")
_NAMES = (
    "name",
    "shortname",
    "coursename",
    "courseshortname",
    "title",
    "coursetitle",
    "fullname",
    "longname",
)
_ENROLLED_IN = (
    *("classsourcedid", "classid", "course1", "moduleid", "module", "modulecode", "codemodule", "class"),
    *("unit", "unitcode", "shortname", "code"),
)
_ENROLLED = ("usersourcedid", "idnumber", "email", "emailaddress", "fullname", "name", "id")
_ROLES = (
    *("role", "roles", "roleshortname", "rolename", "role1", "courserole", "archetype", "enrolmenttype"),
    *("enrollmenttype", "rolle", "rollen", "rol", "rooli", "ruolo", "papel", "roleid"),
)
_MOODLE_ROLES = dict(
    enumerate(("manager", "coursecreator", "editingteacher", "teacher", "student", "guest", "user"), 1)
)
"""The ids of the roles that every Moodle is installed with."""
_LEARNER_ROLE = re.compile(r"stud|learn|pupil|participant|opiskelija|teilnehm|tudiant|alumn|aluno", re.I)
_NO_ID = re.compile(r"[\W_]+|(grand )?(totals?|sum)\W*", re.IGNORECASE)
"""What stands in the column of ids in a rule, a row of units or a row of totals."""
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)


@dataclass(frozen=True, slots=True, eq=False)
class CourseTable:
    origin: Origin
    facts: Mapping[str, Facts]
    """By a course's id, its `name` and its other facts."""


@dataclass(frozen=True, slots=True, eq=False)
class EnrolmentTable:
    origin: Origin
    facts: Mapping[Pair, Facts]
    """By actor and course, the `role` and the other facts."""
    rows: Mapping[Pair, Sequence[int]]
    """The rows behind each, as a person would find them. Someone with two roles may have two."""


def read_courses(source: Source, options: CourseOptions, known: Collection[str] = ()) -> CourseTable:
    """Read a row for each course. `known` holds the ids of the log's courses, if there is a log yet."""
    reader = _reader(source, options)
    table = reader.table
    candidates = _named(table, _COURSE_IDS) + usual(table, "course") + _named(table, _COURSE_CODES + _NAMES)
    id_column = _column(table, options.course, "course", _matching_first(table, candidates, known))
    name_column = table.find(options.name, "name") if options.name else _first(_named(table, _NAMES))
    wanted = [table.find(column, "columns") for column in options.columns] or table.headed
    wanted = [column for column in wanted if column != id_column and bare(column) != "name"]
    rows, [ids] = _keyed_rows(reader, [id_column], [*wanted, *filter(None, [name_column])], MAX_COURSES)
    ids = spelled_like(ids, known)

    if not options.columns:
        long = [column for column in wanted if any(len(text) > MAX_NAME for text in table.text(column).names)]
        wanted = [column for column in wanted if column not in long]
        if long:
            reader.notes.append(left_out_note(long, "may hold free text", option("columns")))
    cells = {column: _values(reader, column) for column in wanted}
    if name_column:
        cells["name"] = stated(table.text(name_column))
    facts = _facts(table, cells, ids, rows, "a course")
    if known and not set(ids.names) & set(known):
        reader.notes.append(
            f"No course of {table.name} is in the dataset yet: it has {listing(ids.names, 3)}, and the "
            f"dataset {listing(known, 3)}. If they are the same courses, set {option('course')} to their ids."
        )
    reader.facts |= {"course": id_column, "name": name_column, "columns": wanted}
    return CourseTable(reader.origin("courses"), dict(zip(ids.names, facts, strict=True)))


def read_enrolments(
    source: Source, options: EnrolmentOptions, courses: Mapping[str, Facts], actors: Collection[str] = ()
) -> EnrolmentTable:
    """Read a row for each person and course. `courses` and `actors` are those that are known already."""
    reader = _reader(source, options)
    table = reader.table
    people = _matching_first(table, usual(table, "actor") + _named(table, _ENROLLED), actors)
    actor_column = _column(table, options.actor, "actor", people)
    course_column = _course_column(table, options, courses)
    role_column = table.find(options.role, "role") if options.role else _first(_named(table, _ROLES))
    keys = [actor_column, *filter(None, [course_column])]
    wanted = [table.find(column, "columns") for column in options.columns] or [
        column for column in table.headed if column not in people and column not in usual(table, "course")
    ]
    wanted = [
        column for column in wanted if column not in (*keys, role_column) and bare(column) not in _ROLES
    ]
    rows, ids = _keyed_rows(
        reader, keys, [*wanted, *filter(None, [role_column])], MAX_ENROLMENTS, actor_column
    )
    if course_column is None:
        ids.append(Coded.constant(options.course_id or next(iter(courses)), len(rows)))

    pair_of_row = list(zip(ids[0].to_list(), _course_ids(ids[1], courses).to_list(), strict=True))
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pair_of_row))}
    units = Coded.of([str(numbers[pair]) for pair in pair_of_row])
    if not options.columns:
        wanted = _impersonal(reader, wanted, len(ids[0].labels))
    facts = _facts(table, {column: _values(reader, column) for column in wanted}, units, rows, "an enrolment")
    if role_column:
        for number, role in zip(units.codes.tolist(), _roles(reader, role_column, rows), strict=True):
            # Someone who is both a student and a tutor of one course is its staff.
            held = facts[number].get(ROLE)
            if role and (held is None or (not is_staff(role), role) < (not is_staff(held), held)):
                facts[number][ROLE] = role
    behind = defaultdict(list)
    for pair, row in zip(pair_of_row, table.row_numbers(rows).tolist(), strict=True):
        behind[pair].append(row)
    reader.facts |= {"actor": actor_column, "course": course_column, "role": role_column, "columns": wanted}
    return EnrolmentTable(reader.origin("enrolments"), dict(zip(numbers, facts, strict=True)), behind)


def _reader(source: Source, options: SavedOptions) -> Reader:
    saved = options.only(SavedOptions).only(SourceOptions)
    return Reader(open_table(source, saved), saved)


def _named(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that have one of these names, in the order of the names."""
    return [column for name in names for column in table.names if bare(column) == name]


def _first(columns: Sequence[str]) -> str | None:
    return columns[0] if columns else None


def _matching_first(table: Table, candidates: Sequence[str], known: Collection[str]) -> list[str]:
    """The candidates in their order, but first those whose values are most often known ids."""
    candidates = list(dict.fromkeys(candidates))
    if len(candidates) < 2 or not known:
        return candidates
    table.fetch(candidates)
    ids = {id_.casefold() for id_ in known}

    def share_known(column: str) -> float:
        values = table.text(column).names
        return sum(value.casefold() in ids for value in values) / max(min(len(values), len(ids)), 1)

    # A column of row numbers may match small ids by chance, so a usual name wins if it matches at all.
    if share_known(candidates[0]):
        return candidates
    return sorted(candidates, key=lambda column: share_known(column) < 0.5 or bare(column) == "id")


def _column(table: Table, given: str | None, role: str, candidates: Sequence[str]) -> str:
    if given:
        return table.find(given, role)
    if not candidates:
        raise InputError(
            f"Which column of {table.name} names the {role}? Set {option(role)} to one of "
            f"{listing(table.names)}."
        )
    return candidates[0]


def _course_column(table: Table, options: EnrolmentOptions, courses: Mapping[str, Facts]) -> str | None:
    """The column of courses, or None where all the rows are of one course that is known otherwise."""
    if options.course and options.course_id:
        raise InputError(f"Set {option('course')} or {option('course_id')}, not both.")
    if options.course_id:
        return None
    candidates = _matching_first(table, usual(table, "course") + _named(table, _ENROLLED_IN), courses)
    if options.course or candidates:
        return _column(table, options.course, "course", candidates)
    if len(courses) != 1:
        raise InputError(
            f"Which column of {table.name} names the course? Set {option('course')} to one of "
            f"{listing(table.names)}. If the table is one course's list, set {option('course_id')} to its id."
        )
    return None


def _course_ids(given: Coded, courses: Mapping[str, Facts]) -> Coded:
    """The courses by their ids, where a table gives a name or a code that only one known course has."""
    ids_by_name = defaultdict(set)
    for id_, facts in courses.items():
        for column, value in facts.items():
            if bare(column) in (*_NAMES, *_COURSE_CODES):
                ids_by_name[value.casefold()].add(id_)
    ids: list[str] = []
    for label in spelled_like(given, courses).names:
        meant = {label} if label in courses else ids_by_name.get(label.casefold(), {label})
        if len(meant) > 1:
            raise InputError(
                f"{label!r} may be any of the courses {listing(sorted(meant))}. Give each course by its id."
            )
        ids += meant
    return given.rename(ids)


def _keyed_rows(
    reader: Reader, keys: Sequence[str], others: Sequence[str], most: int, actor: str | None = None
) -> tuple[Ints, list[Coded]]:
    """The positions of the rows that have all these ids, and the ids in those rows."""
    table = reader.table
    account = reader.fetch([*keys, *others])
    if table.length > most:
        raise InputError(
            f"{table.name} has {table.length:,} rows, and one load takes at most {most:,}. Split it, and "
            "load the parts one after another."
        )
    reader.set_aside_headers(keys[0], [*keys[1:], *others])
    # A course is a label, which has one spelling as in a log. A person's id is never respelled.
    columns = [
        reader.ids(key) if key == actor else reader.labels(reader.keys_in(key), reader.where(key))
        for key in keys
    ]
    for key, ids in zip(keys, columns, strict=True):
        account.set_aside((ids.codes < 0) | among(ids, [*filter(_NO_ID.fullmatch, ids.names)]), f"no {key}")
        if (longest := max(map(len, ids.names), default=0)) > MAX_NAME:
            raise InputError(
                f"An id in {reader.where(key)} has {longest:,} characters; the limit is {MAX_NAME:,}."
            )
    rows = account.rows
    if not len(rows):
        raise account.nothing_left("rows with ids")
    return rows, [ids.take(rows).compact() for ids in columns]


def _impersonal(reader: Reader, columns: Sequence[str], people: int) -> list[str]:
    personal = [column for column in columns if identifies(column, reader.table.text(column).names, people)]
    if personal:
        reader.notes.append(left_out_note(personal, "may identify people", option("columns")))
    return [column for column in columns if column not in personal]


def _values(reader: Reader, column: str) -> Coded:
    """A column's values, with one spelling for each number: 85.00000 and 85 are the same grade."""
    values = stated(fact_values(reader, column))
    if holds_labels(column) or not all(map(_DECIMAL.fullmatch, values.names)):
        return values
    return values.rename([cell_text(float(text)) for text in values.names])


def _facts(
    table: Table, cells: Mapping[str, Coded], units: Coded, rows: Ints, unit: str
) -> list[dict[str, str]]:
    """For each course or enrolment, the values of the cells that are not empty."""
    facts: list[dict[str, str]] = [{} for _ in range(len(units.labels))]
    for column, values in cells.items():
        each = one_each(table, column, values, units, rows, "Keep one of the rows.", within=unit)
        for known, value in zip(facts, each.to_list(), strict=True):
            if value is not None:
                known[column] = value
    return facts


def _roles(reader: Reader, column: str, rows: Ints) -> list[str | None]:
    """The role in each row. A note names those that are known neither as staff nor as learners."""
    roles = stated(fact_values(reader, column)).take(rows).compact()
    if bare(column) == "roleid":
        roles = roles.rename(
            [_MOODLE_ROLES.get(int(id_), id_) if id_.isdecimal() else id_ for id_ in roles.names]
        )
    if unknown := [role for role in roles.names if not is_staff(role) and not _LEARNER_ROLE.search(role)]:
        reader.notes.append(
            f"People with the role {listing(unknown)} in {reader.table.name} count as learners. If they are "
            f"staff, call the role staff, or filter by {ROLE}!={unknown[0]}."
        )
    return roles.to_list()
