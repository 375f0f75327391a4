"""The parameter `course` of the library's queries: a course's id or name, and which network it stands for."""

from collections.abc import Iterable, Mapping

from pathloom.cypher.database import Row
from pathloom.cypher.library.headers import Query
from pathloom.cypher.networks import StoredNetwork
from pathloom.errors import InputError, listing, unknown


def course_id(given: str, names: Mapping[str, str]) -> str:
    """The id of the course that has this id or this name. `names` holds each course's name by its id."""
    if given in names:
        return given
    ids = [id_ for id_, name in names.items() if given.casefold() in (name.casefold(), id_.casefold())]
    if len(ids) > 1:
        raise InputError(f"The courses {listing(ids)} are all called {given!r}. Give one of these ids.")
    if not ids:
        raise unknown("course", given, names.values(), "" if names else "The log has no column of courses.")
    return ids[0]


def with_course(query: Query, values: Row, stored_networks: Iterable[StoredNetwork]) -> Row:
    """The values of a query about a network or a split, with its course as an id, and that course's network.

    The default stands for the dataset's one split by course, whatever that is called.
    """
    subject = next((name for name in ("network", "split") if name in values), None)
    if subject is None or not (values.get("course") or "courses" in query.needs):
        return values
    of_courses = [network for network in stored_networks if network.properties.get("course")]
    if subject == "split":
        of_courses = [network for network in of_courses if "split" in network.properties]
    families = list(dict.fromkeys(network.family for network in of_courses))
    family = values[subject].removesuffix("/*")
    if (
        family not in families
        and family == query.parameters[subject].default == "default"
        and len(families) == 1
    ):
        family = families[0]
    members = {one.properties["course"]: one for one in of_courses if family in (one.family, one.name)}
    if not members:
        fix = "Build them with `pathloom network --by course`."
        if families:
            fix = f"Set {subject} to one of {listing(families)}."
        raise InputError(f"{query.name} needs a network for each course, and {family!r} has none. {fix}")
    if not values["course"]:
        return values | {subject: family}
    course = course_id(values["course"], {id_: one.properties["course_name"] for id_, one in members.items()})
    return values | {"course": course, subject: members[course].name if subject == "network" else family}
