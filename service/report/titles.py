"""What a reader calls the groups of a split, and the sides of a comparison: a course goes by its name."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from pathloom.course_key import CourseKey
from pathloom.cypher.datasets import require_dataset
from pathloom.service.features.courses.titles import OUTSIDE, is_outside
from pathloom.service.privacy.names import shown_course_names
from pathloom.service.privacy.view import View


def course_title(view: View) -> str | None:
    """The name of a network's course, or the title of the group that is no course. None for any other."""
    if view["course_name"]:
        return str(view["course_name"])
    if view["group"] in CourseKey(moodle=True).outside:  # so that few groups cost a look at the dataset
        dataset = require_dataset(view.database, view["dataset"])
        return OUTSIDE if is_outside(dataset, view.stored_network.properties) else None
    return None


def group_titles(views: Mapping[str, View]) -> dict[str, str]:
    """The title of each of these groups, by the group's name."""
    return told_apart({group: course_title(view) or group for group, view in views.items()})


def side_titles(view: View) -> tuple[str, str]:
    """The titles of a comparison's two sides."""
    a, b = view["group_a"], view["group_b"]
    courses = view.stored_network.properties.get("side_courses")
    if not courses:
        return a, b
    # Names are looked up now, since renaming a course makes no result stale.
    names = view.course_names or shown_course_names(view.database, view["dataset"])
    titles = told_apart({a: names.get(courses[0], a), b: names.get(courses[1], b)})
    return titles[a], titles[b]


def with_titles(frame: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """The frame with titles in place of names, in its columns of groups."""
    names = [name for name in ("group", "group_a", "group_b") if titles and name in frame]
    return frame.assign(**{name: frame[name].map(lambda group: titles.get(group, group)) for name in names})


def told_apart(titles: Mapping[str, str]) -> dict[str, str]:
    """Groups that share a title keep their own names beside it.

    >>> told_apart({"7": "Logic", "8": "Logic", "9": "Ethics"})
    {'7': 'Logic (7)', '8': 'Logic (8)', '9': 'Ethics'}
    """
    uses = Counter(titles.values())
    return {group: f"{title} ({group})" if uses[title] > 1 else title for group, title in titles.items()}
