"""A later file may spell a stored id or label in another way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import attribute_values
from pathloom.cypher.sessions import stored_labels
from pathloom.loaders.common.lookalikes import spelled_like

_SAMPLE_SESSIONS = 500


def with_stored_labels(database: Database, dataset: str, files: Sequence[Events]) -> Iterator[Events]:
    """Each file with its states, courses and attributes spelled as the dataset has them."""
    all_labels = cache(partial(stored_labels, database, dataset))
    all_values = cache(partial(attribute_values, database, dataset))

    @cache
    def usual_labels(name: str) -> set[str]:
        [summed] = database.read("sessions/summed_labels", dataset=dataset)
        known = summed["actions" if name == "actions" else "courses"]
        return {*known, *stored_labels(database, dataset, name, _SAMPLE_SESSIONS)}

    def respelled(values: Coded, name: str) -> Coded:
        """All sessions are read only if a label is in none of the dataset's sums and first few sessions."""
        return values if set(values.names) <= usual_labels(name) else spelled_like(values, all_labels(name))

    for events in files:
        if not events.origin.exact_labels:
            keys = {name: respelled(events.keys[name], f"key_{name}") for name in _courses(events)}
            attributes = {
                name: spelled_like(own, all_values(name)) for name, own in events.attributes.items()
            }
            action = events.action if events.indicators else respelled(events.action, "actions")
            events = replace(events, action=action, keys={**events.keys, **keys}, attributes=attributes)
        yield events


def with_known_labels(files: Sequence[Events], known: Events) -> Iterator[Events]:
    """Each file with its states and courses spelled as the known events or an earlier file have them."""
    states = dict.fromkeys(known.action.names)
    course_keys = {name for events in files for name in _courses(events)}
    courses = {name: dict.fromkeys(known.keys[name].names) for name in course_keys}
    for events in files:
        if states and not events.origin.exact_labels and not events.indicators:
            keys = {name: spelled_like(events.keys[name], [*courses[name]]) for name in _courses(events)}
            action = spelled_like(events.action, [*states])
            events = replace(events, action=action, keys={**events.keys, **keys})
        states |= dict.fromkeys(events.action.names)
        for name, spellings in courses.items():
            spellings.update(dict.fromkeys(events.keys[name].names))
        yield events


def _courses(events: Events) -> list[str]:
    """The course is the first key, if there is one. The others name sessions."""
    return [*events.keys][: bool(events.origin.facts.get("course"))]
