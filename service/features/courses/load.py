"""The jobs that load tables of courses and of enrolments."""

from collections.abc import Sequence
from typing import Any

from pathloom.cypher.datasets import find_dataset, read_actors
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.courses.load import load_course_tables, load_enrolment_tables
from pathloom.loaders.courses.options import CourseOptions, EnrolmentOptions
from pathloom.loaders.courses.read import CourseTable, EnrolmentTable, read_courses, read_enrolments
from pathloom.loaders.courses.stored import stored_courses
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.features.events.load import with_set_aside_file


def load_courses(context: Context, sources: Sequence[Any], options: CourseOptions) -> LoadReport:
    """Store each course's name and facts."""
    tables = course_tables(context, sources, options)
    return with_set_aside_file(load_course_tables(context.database, context.dataset, tables, pseudonym_key))


def course_tables(context: Context, sources: Sequence[Any], options: CourseOptions) -> list[CourseTable]:
    database = context.database
    known = stored_courses(database, context.dataset) if find_dataset(database, context.dataset) else {}
    return [read_courses(source, options, known) for source in sources]


def load_enrolments(context: Context, sources: Sequence[Any], options: EnrolmentOptions) -> LoadReport:
    """Store each person's role and facts in a course."""
    tables = enrolment_tables(context, sources, options)
    return with_set_aside_file(
        load_enrolment_tables(context.database, context.dataset, tables, options, pseudonym_key)
    )


def enrolment_tables(
    context: Context, sources: Sequence[Any], options: EnrolmentOptions
) -> list[EnrolmentTable]:
    database = context.database
    dataset = find_dataset(database, context.dataset) or {}
    known = stored_courses(database, context.dataset)
    if not known and dataset.get("events") and not dataset.get("course_column") and not options.course:
        # A log without courses is of one course, which needs no id of its own.
        known = {context.dataset: {}}
    actors = [actor["id"] for actor in read_actors(database, context.dataset)]
    return [read_enrolments(source, options, known, actors) for source in sources]
