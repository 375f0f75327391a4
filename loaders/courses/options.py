"""The options for reading tables of courses and of enrolments."""

from pydantic import Field

from pathloom.loaders.tables.options import Columns, SavedOptions


class CourseOptions(SavedOptions):
    course: str | None = Field(
        default=None,
        description="The column of course ids, as the log has them. Default: the one that matches the log, "
        "or one with a usual name, such as id.",
    )
    name: str | None = Field(
        default=None,
        description="The column of the names by which courses are shown. Default: one with a usual name, "
        "such as shortname.",
    )
    columns: Columns = Field(
        default=(), description="The further columns to store. Default: all but those of long text."
    )


class EnrolmentOptions(SavedOptions):
    actor: str | None = Field(default=None, description="The column of actor ids, as the log has them.")
    course: str | None = Field(
        default=None, description="The column of courses: their ids, or the names that they were loaded with."
    )
    course_id: str | None = Field(
        default=None,
        description="The course of all the rows, where the table is one course's list. Default: the "
        "dataset's course, if it has only one.",
    )
    role: str | None = Field(
        default=None,
        description="The column of roles, such as student and teacher. Default: one with a usual name.",
    )
    columns: Columns = Field(
        default=(),
        description="The further columns to store. Default: all but names, addresses and free text.",
    )
    pseudonymise: bool | None = Field(
        default=None,
        description="Replace each actor's id by a pseudonym. Default: only if the dataset has pseudonyms.",
    )
    replace: bool = Field(
        default=False,
        description="Remove the stored enrolments of these courses that the table does not list, and the "
        "stored facts that it leaves empty.",
    )
