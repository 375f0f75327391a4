"""The end of retention: the time before which a dataset, or one of its courses, takes no more events."""

import json

import numpy as np

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.data.events import Events
from pathloom.course_key import CourseKey
from pathloom.cypher.database import Row
from pathloom.loaders.tables.cells import among

ALL_COURSES = ""


def horizons_of(dataset: Row | None) -> dict[str, int]:
    """Each horizon in microseconds since 1970, by its course or `ALL_COURSES`."""
    return dict(json.loads((dataset or {}).get("horizons", "{}")))


def past_retention(events: Events, dataset: Row | None) -> Bools:
    """Which events lie before a horizon."""
    past = np.zeros(len(events), dtype=bool)
    if dataset is None or events.time_us is None:
        return past
    key = CourseKey.stored(dataset).column
    for course, horizon in horizons_of(dataset).items():
        if course == ALL_COURSES:
            past |= events.time_us < horizon
        elif key is not None:
            past |= (events.time_us < horizon) & among(events.keys[key], [course])
    return past
