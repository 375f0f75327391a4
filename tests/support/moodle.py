"""The tables of Moodle that a load reads, with the names and types of Moodle's own schema."""

import pandas as pd
import sqlalchemy as sa

_NUMBER = sa.BigInteger
_TABLES = {
    "logstore_standard_log": {
        "eventname": sa.String(255),
        **dict.fromkeys(("component", "action", "target"), sa.String(100)),
        "objecttable": sa.String(50),
        "objectid": _NUMBER,
        "crud": sa.String(1),
        "edulevel": sa.SmallInteger,
        **dict.fromkeys(("contextid", "contextlevel", "contextinstanceid"), _NUMBER),
        **dict.fromkeys(("userid", "courseid", "relateduserid"), _NUMBER),
        "anonymous": sa.SmallInteger,
        "other": sa.Text,
        "timecreated": _NUMBER,
        "origin": sa.String(10),
        "ip": sa.String(45),
        "realuserid": _NUMBER,
    },
    "course": {
        "category": _NUMBER,
        "fullname": sa.String(254),
        "shortname": sa.String(255),
        "idnumber": sa.String(100),
        "startdate": _NUMBER,
        "enddate": _NUMBER,
    },
    "course_categories": {"name": sa.String(255)},
    "context": {"contextlevel": _NUMBER, "instanceid": _NUMBER},
    "role": {"shortname": sa.String(100), "archetype": sa.String(30)},
    "role_assignments": dict.fromkeys(("roleid", "contextid", "userid"), _NUMBER),
    "enrol": {"enrol": sa.String(20), "courseid": _NUMBER},
    "user_enrolments": dict.fromkeys(("enrolid", "userid"), _NUMBER),
    "grade_items": {"courseid": _NUMBER, "itemtype": sa.String(30)},
    "grade_grades": {"itemid": _NUMBER, "userid": _NUMBER, "finalgrade": sa.Numeric(10, 5)},
}
ROLES = {"teacher": 4, "student": 5, "tutor": 9, "ohjaaja": 10}
"""The last two are a site's own roles, made from that of a teacher."""


class Moodle:
    """A site's empty tables in a database."""

    def __init__(self, engine, prefix="mdl_"):
        self.engine = engine
        schema = sa.MetaData()
        self.tables = {
            name: sa.Table(
                prefix + name,
                schema,
                sa.Column("id", _NUMBER, primary_key=True),
                *(sa.Column(*column) for column in columns.items()),
            )
            for name, columns in _TABLES.items()
        }
        schema.create_all(engine)

    def insert(self, table, rows, connection=None):
        """Insert a frame, or its columns. On a given connection, nothing is committed."""
        frame = pd.DataFrame(rows).astype(object)
        records = frame.where(frame.notna(), None).to_dict("records")
        statement = self.tables[table].insert()
        if connection:
            connection.execute(statement, records)
            return
        with self.engine.begin() as own:
            own.execute(statement.returning(statement.table.c.id), records)  # which sends many rows at once

    def log(self, rows, connection=None):
        self.insert("logstore_standard_log", rows, connection)

    def enrol(self, courses, enrolments):
        """Store the faculty's courses and enrolments as Moodle would."""
        ids = courses["id"]
        terms = {"spring": 1, "autumn": 2}
        self.insert("course_categories", {"id": [*terms.values()], "name": [*terms]})
        self.insert(
            "course",
            courses[["id", "shortname"]].assign(
                fullname=courses["code"], category=courses["term"].map(terms), startdate=1768168800, enddate=0
            ),
        )
        # An activity's context and grade have the ids of a course, and must not be taken for the course's.
        for level, first in ((50, 1_000), (70, 2_000)):
            self.insert("context", {"id": ids + first, "contextlevel": level, "instanceid": ids})
        for kind, first in (("mod", 0), ("course", 1_000)):
            self.insert("grade_items", {"id": ids + first, "courseid": ids, "itemtype": kind})
        archetypes = ["student" if role == "student" else "teacher" for role in ROLES]
        self.insert("role", {"id": [*ROLES.values()], "shortname": [*ROLES], "archetype": archetypes})
        self.insert("enrol", {"id": ids, "enrol": "manual", "courseid": ids})
        people = enrolments["userid"]
        course = enrolments["courseid"]
        self.insert("user_enrolments", {"enrolid": course, "userid": people})
        for role, first in ((enrolments["role"].map(ROLES), 1_000), (ROLES["teacher"], 2_000)):
            self.insert("role_assignments", {"roleid": role, "contextid": course + first, "userid": people})
        for grade, first in ((99, 0), (enrolments["grade"], 1_000)):
            self.insert("grade_grades", {"itemid": course + first, "userid": people, "finalgrade": grade})


def clicks(ids, **columns):
    """Rows of the log, a minute apart, of three students in two courses."""
    ids = pd.Series(list(ids))
    rows = {
        "id": ids,
        "eventname": "\\core\\event\\step_" + (ids % 4).astype(str),
        "userid": 1001 + ids % 3,
        "courseid": 101 + ids % 2,
        "timecreated": 1_790_000_000 + 60 * ids,
        "anonymous": 0,
        "origin": "web",
        "ip": "192.0.2.1",
    }
    return pd.DataFrame(rows | columns)
