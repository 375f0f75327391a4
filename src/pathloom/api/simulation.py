"""Simulated data to try Pathloom on."""

from os import PathLike
from pathlib import Path

import pandas as pd

from pathloom.analyses import simulation
from pathloom.analyses.core.csv_out import csv_text
from pathloom.api.public import chosen, public, wrong_input
from pathloom.errors import InputError


@public(simulation.CourseOptions)
def simulate_course(*, students: int = 180, weeks: int = 8, seed: int | None = 1) -> pd.DataFrame:
    """Simulate the event log of an online course, with patterns planted in it for the analyses to find.

    Students are of three kinds (steady, tester and talker), and each student has habits of their own. The
    group "prompted" is nudged from a quiz to its feedback, and "control" is not. Assignments draw more work
    in every fourth week, when one is due. No real person is behind any row.

    Returns
    -------
    DataFrame
        A row for each event, in order of time, with the columns student, group, kind, grade, time and
        activity. The course begins on 7 September 2026.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=20, weeks=2)
    >>> log["student"].nunique(), sorted(set(log["group"]))
    (20, ['control', 'prompted'])
    """
    return simulation.simulate_course(**dict(chosen(simulation.CourseOptions, locals())))


@public(simulation.CourseOptions)
def save_simulated_course(
    folder: str | PathLike[str], *, students: int = 180, weeks: int = 8, seed: int | None = 1
) -> tuple[Path, Path]:
    """Save the course of `simulate_course` as the two files that a study begins with.

    A grade rises with effort, with the prompt, and with a liking for quizzes.

    Parameters
    ----------
    folder
        Where to save them. It is made if need be. A file that is there with other contents is not replaced.

    Returns
    -------
    tuple of Path
        log.csv, with the columns student, time and activity; and grades.csv, with a row for each student and
        the columns student, group and grade.

    Examples
    --------
    >>> import pathloom
    >>> [file.name for file in pathloom.save_simulated_course("course", students=20, weeks=2)]
    ['log.csv', 'grades.csv']
    """
    options = chosen(simulation.CourseOptions, locals())
    if not isinstance(folder, str | PathLike):
        raise wrong_input("save_simulated_course", "the path of a folder", folder)
    course = simulation.simulate_course(**dict(options))
    log = Path(folder, "log.csv")
    grades = Path(folder, "grades.csv")
    contents = {
        log: csv_text(course[["student", "time", "activity"]]).encode(),
        grades: csv_text(
            course[["student", "group", "grade"]].drop_duplicates().sort_values("student")
        ).encode(),
    }
    try:
        for file, content in contents.items():
            if file.exists() and file.read_bytes() != content:
                raise InputError(f"{file} exists, and has other contents. Choose another folder.")
        log.parent.mkdir(parents=True, exist_ok=True)
        for file, content in contents.items():
            file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot save the course in {folder}: {error.strerror or error}.") from None
    return log, grades
