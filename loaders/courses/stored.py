"""The courses and the enrolments of a dataset, read back from the graph."""

from pathloom.analyses.data.courses import ROLE, CourseFacts, Facts
from pathloom.course_key import CourseKey, stored_value
from pathloom.cypher import courses
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import unprefixed


def properties_of(facts: Facts, own: str) -> Row:
    """Facts as the properties of a Course, whose `own` one is its name, or of an enrolment."""
    return {name if name == own else f"attr_{name}": stored_value(name, text) for name, text in facts.items()}


def facts_of(properties: Row, own: str) -> dict[str, str]:
    facts = unprefixed("attr_", properties)
    if own in properties:
        facts[own] = properties[own]
    return {name: str(value) for name, value in facts.items()}


def stored_courses(database: Database, name: str) -> dict[str, Facts]:
    """Every course by its id. One that no table has named has no facts."""
    return {
        course["id"]: facts_of(course, "name") if course.get("listed") else {}
        for course in courses.read_courses(database, name)
    }


def stored_facts(database: Database, dataset: Row) -> CourseFacts:
    """The facts of the dataset that has these properties."""
    key = CourseKey.stored(dataset)
    if "facts_revision" not in dataset:
        return CourseFacts(key)
    enrolments = courses.read_enrolments(database, dataset["name"])
    return CourseFacts(
        key,
        stored_courses(database, dataset["name"]),
        {pair: facts_of(properties, ROLE) for pair, properties in enrolments.items()},
    )
