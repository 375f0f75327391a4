"""A faculty that is small enough to replay in a test, with people who stand out in it."""

import numpy as np
import pandas as pd

from support.people import walks

SIZES = {"large": 40, "middle": 24, "eight": 8, "six": 6, "three": 3, "spring": 12}
"""The students of each course. `spring` is the last term of `large`. `six` is withheld to hide `three`."""
DAYS = ("2026-09-27", "2026-10-04")
"""The Sundays that end the autumn's third and fourth weeks."""
LATE = "eight-0"
"""The student whose second week comes late."""
LONER = "eight-1"
"""The only student of the class of eight to be active in its third week."""
PRIVATE = "Counselling"
"""A state that two of the eight visit."""
FORMULA = "=1+1"
TEACHER = "ada.lovelace@example.org"
JOB = """
dataset = "{name}"
{header}
[load]
files = "log*.csv"
course = "course"
[load-courses]
files = "courses.csv"
[load-enrolments]
files = "enrolments.csv"
[report]
by = "course"
"""


def faculty_tables():
    """The frames log, courses and enrolments."""
    rng = np.random.default_rng(5)
    weeks = []
    for course, size in SIZES.items():
        first = pd.Timestamp("2026-01-05" if course == "spring" else "2026-09-07")
        for week in range(4):
            log = walks({f"{course}-": size}, rng, states=4, length=30)
            log["time"] += first - pd.Timestamp("2026-01-05") + pd.Timedelta(weeks=week)
            log.loc[log["actor"].str.endswith("1"), "time"] += pd.Timedelta(days=6)
            if course == "eight" and week == 2:
                log = log[log["actor"] == LONER]
            weeks.append(log.drop(columns="group").assign(course=course))
    log = pd.concat(weeks, ignore_index=True)
    log["action"] = log["action"].replace("s0", FORMULA)
    log.loc[log["actor"].isin(["eight-2", "eight-3"]) & (log.index % 10 == 5), "action"] = PRIVATE
    courses = pd.DataFrame({"id": list(SIZES), "name": [f"Course {id_}" for id_ in SIZES], "email": TEACHER})
    courses["code"] = courses["id"].replace({"spring": "large", "middle": TEACHER})
    courses["term"] = np.where(courses["id"] == "spring", "spring", "autumn")
    enrolments = log[["actor", "course"]].drop_duplicates().assign(role="student", grade=4)
    return {"log": log, "courses": courses, "enrolments": enrolments}
