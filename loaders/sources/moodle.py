"""Moodle's own database as a source: the standard log, the courses, and the enrolments with their grades."""

from collections import defaultdict
from typing import Any

import pandas as pd
import sqlalchemy as sa

from pathloom.analyses.data.courses import is_staff
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.cursor import MODULUS, CursorSource, Rows
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.sources.source import Catalog
from pathloom.loaders.sources.sql import joined, to_table
from pathloom.loaders.tables.options import RoleOptions, option
from pathloom.loaders.tables.table import folded

_LOG = "logstore_standard_log"
_NEEDED = ("id", "eventname", "userid", "courseid", "timecreated")
_MARKS = ("anonymous", "realuserid", "origin")
"""The columns that show rows which their user did not make."""
_COURSE_CONTEXT = 50
"""The `contextlevel` of a context whose `instanceid` is a course."""
_STAFF_ARCHETYPES = ("manager", "coursecreator", "editingteacher", "teacher")
# Unlike the catalogs of the servers themselves, these list only the columns that the login may read.
_COLUMNS = {
    "postgresql": "SELECT table_schema, table_name, column_name FROM information_schema.columns",
    "mysql": "SELECT table_schema, table_name, column_name FROM information_schema.columns "
    "WHERE table_schema = DATABASE()",
    "sqlite": "SELECT 'main', m.name, c.name FROM sqlite_master AS m, pragma_table_info(m.name) AS c",
}
Site = dict[str, sa.TableClause]
"""The tables of one Moodle site, by their names without the prefix."""


class MoodleSource(CursorSource):
    def __init__(self, address: Address, options: AddressOptions, reading: ReadOptions) -> None:
        super().__init__(address, options, options.table_prefix)
        self._prefix = options.table_prefix
        self._timezone = reading.timezone
        roles = [value if isinstance(value, tuple) else (value,) for _, value in reading.only(RoleOptions)]
        self._asked_for = {folded(name) for names in roles for name in names if name}
        self._site: Site = {}

    def rows(self, connection: sa.Connection) -> Rows:
        self._site = self._find_site(connection)
        log = self._site[_LOG]
        if lacking := [name for name in (*_NEEDED, *_MARKS) if name not in log.c]:
            raise InputError(
                f"{log.name} in {self.name} lacks {listing(lacking)}, or this login may not read them."
            )
        # Addresses and free text stay in the database, unless an option names their column.
        asked_for = [name for name in log.c.keys() if folded(name) in self._asked_for]  # noqa: SIM118
        schema = dict.fromkeys((*_NEEDED, *_MARKS, *asked_for), False)
        return Rows(log, schema, "id", (log.c.id + log.c.timecreated) % MODULUS, numbered=True)

    def _find_site(self, connection: sa.Connection) -> Site:
        columns: dict[tuple[str, str], list[str]] = defaultdict(list)
        for schema, table, column in connection.exec_driver_sql(_COLUMNS[self.family]):
            columns[schema, table].append(column)
        sites = {
            f"{schema}.{table.removesuffix(_LOG)}": (schema, table.removesuffix(_LOG))
            for schema, table in sorted(columns)
            if table.endswith(_LOG)
        }
        if not sites:
            raise InputError(
                f"{self.name} has no Moodle log ({_LOG}) that this login may read. Grant it SELECT; or, for "
                f"another kind of database, set {option('query')} and {option('cursor')}."
            )
        chosen = [site for name, site in sites.items() if self._prefix in (None, name, site[1])]
        if not chosen:
            raise unknown("table prefix", self._prefix, sites)
        if len(chosen) > 1:
            raise InputError(
                f"{self.name} holds several Moodle sites. Set {option('table_prefix')} to one of "
                f"{listing(sites)}."
            )
        home, prefix = chosen[0]
        return {
            table.removeprefix(prefix): sa.table(table, *map(sa.column, names), schema=schema)
            for (schema, table), names in columns.items()
            if schema == home and table.startswith(prefix)
        }

    def catalog(self) -> Catalog:
        return Catalog(self.read(self._courses), self.read(self._enrolments))

    def _frame(self, connection: sa.Connection, statement: sa.Select[Any]) -> pd.DataFrame:
        schema = dict.fromkeys(statement.selected_columns.keys(), False)
        pages = [to_table(page, schema) for page in self.pages(connection, statement)]
        frame: pd.DataFrame = joined(pages).to_pandas() if pages else pd.DataFrame(columns=list(schema))
        return frame

    def _has(self, what: str | None, **needed: str) -> bool:
        """Whether these tables can be read, each with its columns. If not, a note says `what` is left out."""
        lacking = [
            table
            for table, columns in needed.items()
            if table not in self._site or not all(name in self._site[table].c for name in columns.split())
        ]
        if lacking and what:
            self.notes.append(
                f"No {what} were read from {self.name}, as this login cannot read {listing(lacking)}."
            )
        return not lacking

    def _courses(self, connection: sa.Connection) -> pd.DataFrame:
        if not self._has("courses", course="id shortname"):
            return pd.DataFrame()
        course = self._site["course"]
        names = ("id", "shortname", "fullname", "idnumber", "startdate", "enddate")
        statement = sa.select(*(course.c[name] for name in names if name in course.c)).order_by(course.c.id)
        if self._has(None, course="category", course_categories="id name"):
            category = self._site["course_categories"]
            statement = statement.add_columns(category.c.name.label("category")).outerjoin_from(
                course, category, category.c.id == course.c.category
            )
        frame = self._frame(connection, statement)
        for name in frame.columns.intersection(["startdate", "enddate"]):
            seconds = frame[name].astype(float)
            moments = pd.to_datetime(seconds.where(seconds > 0), unit="s", utc=True, errors="coerce")
            frame[name] = moments.dt.tz_convert(self._timezone).dt.strftime("%Y-%m-%d")
        return frame

    def _enrolments(self, connection: sa.Connection) -> pd.DataFrame:
        """A row for each person and course, with any role and any total grade in that course."""
        if not self._has(
            "enrolments",
            role_assignments="roleid contextid userid",
            context="id contextlevel instanceid",
            role="id shortname",
        ):
            return pd.DataFrame()
        keys = ["userid", "courseid"]
        found = self._roles(connection)
        if self._has(None, user_enrolments="enrolid userid", enrol="id courseid"):
            member = self._site["user_enrolments"]
            method = self._site["enrol"]
            members = sa.select(member.c.userid, method.c.courseid).where(method.c.id == member.c.enrolid)
            found = found.merge(self._frame(connection, members.distinct()), "outer", keys)
        if self._has("grades", grade_items="id courseid itemtype", grade_grades="itemid userid finalgrade"):
            item = self._site["grade_items"]
            grade = self._site["grade_grades"]
            totals = sa.select(grade.c.userid, item.c.courseid, grade.c.finalgrade.label("grade")).where(
                item.c.id == grade.c.itemid, item.c.itemtype == "course"
            )
            grades = self._frame(connection, totals).drop_duplicates(keys).astype({"grade": float})
            found = found.merge(grades, "left", keys)
        return found.sort_values(keys, ignore_index=True)

    def _roles(self, connection: sa.Connection) -> pd.DataFrame:
        """Each person's one role in a course: a staff role before any other, and then the oldest role."""
        assignment = self._site["role_assignments"]
        context = self._site["context"]
        role = self._site["role"]
        archetype = role.c.archetype if "archetype" in role.c else role.c.shortname
        statement = (
            sa.select(
                assignment.c.userid,
                context.c.instanceid.label("courseid"),
                role.c.shortname.label("role"),
                archetype.label("archetype"),
            )
            .where(context.c.id == assignment.c.contextid, role.c.id == assignment.c.roleid)
            .where(context.c.contextlevel == _COURSE_CONTEXT)
            .order_by(role.c.id)
        )
        roles = self._frame(connection, statement)
        known_as_staff = roles["role"].isin([name for name in roles["role"].unique() if is_staff(name)])
        # A site's own role, such as "opettaja", is known as staff by the standard role that it was made from.
        renamed = roles["archetype"].isin(_STAFF_ARCHETYPES) & ~known_as_staff
        roles["role"] = roles["role"].mask(renamed, roles["archetype"])
        roles["learner"] = ~(known_as_staff | renamed)
        first = roles.sort_values("learner", kind="stable").drop_duplicates(["userid", "courseid"])
        return first[["userid", "courseid", "role"]]
