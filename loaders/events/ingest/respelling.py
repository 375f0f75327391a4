"""A later file may spell a stored id or label in another way."""

from dataclasses import replace

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import attribute_values
from pathloom.cypher.sessions import stored_labels
from pathloom.loaders.common.lookalikes import spelled_like

_SAMPLE_SESSIONS = 500


def with_stored_labels(database: Database, dataset: str, events: Events) -> Events:
    """With states, courses and attributes spelled as the dataset has them."""
    if events.origin.exact_labels:
        return events

    [summed] = database.read("sessions/summed_labels", dataset=dataset)

    def respelled(values: Coded, name: str) -> Coded:
        """All sessions are read only if a label is in none of the dataset's sums and first few sessions."""
        known = summed["actions" if name == "actions" else "courses"]
        if set(values.names) <= {*known, *stored_labels(database, dataset, name, _SAMPLE_SESSIONS)}:
            return values
        return spelled_like(values, stored_labels(database, dataset, name))

    keys = {
        name: respelled(key, f"key_{name}") if name in _courses(events) else key
        for name, key in events.keys.items()
    }
    attributes = {
        name: spelled_like(values, attribute_values(database, dataset, name))
        for name, values in events.attributes.items()
    }
    action = events.action if events.indicators else respelled(events.action, "actions")
    return replace(events, action=action, keys=keys, attributes=attributes)


def with_known_labels(events: Events, known: Events) -> Events:
    """With states and courses spelled as an earlier file of the same load has them."""
    if events.origin.exact_labels or events.indicators or not len(known):
        return events
    keys = {name: spelled_like(events.keys[name], known.keys[name].names) for name in _courses(events)}
    return replace(
        events, action=spelled_like(events.action, known.action.names), keys={**events.keys, **keys}
    )


def _courses(events: Events) -> list[str]:
    """The course is the first key, if there is one. The others name sessions."""
    return [*events.keys][: bool(events.origin.facts.get("course"))]
