"""A dataset's results as the explorer's lists arrange them: by course, and then by period or group."""

from collections import Counter
from collections.abc import Mapping

from pathloom.cypher.database import Row
from pathloom.cypher.views import read_placings
from pathloom.service.http.results import GatedDataset
from pathloom.service.privacy.names import shown_course_names
from pathloom.service.privacy.view import View
from pathloom.service.report.chapters import title_of


def outline_of(gated: GatedDataset) -> list[Row]:
    """For each result that may be named: its title, its course, its label there, and a comparison's sides."""
    views = gated.views()[0]
    placings = read_placings(gated.database, gated.dataset)
    if gated.owner:
        course_names = {row["course"]: row["course_name"] for row in placings.values() if row["course"]}
    else:
        course_names = shown_course_names(gated.database, gated.dataset)

    def course_of(name: str) -> str | None:
        """A comparison is of a course if both of its sides are."""
        placing = placings.get(name, {})
        courses = {placings.get(one, {}).get("course") for one in placing.get("sides") or [name]}
        course = courses.pop() if len(courses) == 1 else None
        return course if course in course_names else None

    rows = []
    for name, view in views.items():
        course = course_of(name)
        sides = placings.get(name, {}).get("sides", [])
        title, label = _title_and_label(view, course_names[course] if course else None)
        rows.append(
            {
                "name": name,
                "title": title,
                "label": label,
                "course": course,
                "course_name": course and course_names[course],
                "whole": bool(course and view["course"]),
                "sides": sides if sides and all(side in views for side in sides) else None,
            }
        )
    return _told_apart(rows, views)


def _title_and_label(view: View, course_name: str | None) -> tuple[str, str]:
    """The label leaves out the course, since it is read in a list of that course's results."""
    title = title_of(view)
    if course_name is None:
        return title, title
    if view["course"]:
        return course_name, "The whole course"
    values = view.stored_network.properties
    groups = [
        f"{name.removeprefix('by_')} {value}"
        for name, value in sorted(values.items())
        if name.startswith("by_") and str(value) != str(values.get("by_course"))
    ]
    label = ", ".join(groups) or title
    return f"{course_name}: {label}", label


def _told_apart(rows: list[Row], views: Mapping[str, View]) -> list[Row]:
    """Results of one course that would read the same also get the names that they are stored under."""
    uses = Counter((row["course"], row["label"]) for row in rows)
    for row in rows:
        if uses[row["course"], row["label"]] > 1:
            family = views[row["name"]].stored_network.family
            row["title"] += f" ({family})"
            row["label"] += f" ({family})"
    return rows
