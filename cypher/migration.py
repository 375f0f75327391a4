"""Bring a dataset that is stored in format 1 to format 2.

All is read first, under the writer's lock, and one transaction writes it with the new version. So a
migration that is killed has changed nothing, and the next command that opens the dataset starts it again.
"""

import json
from collections import Counter

from pathloom.course_key import CourseKey
from pathloom.cypher import periods
from pathloom.cypher.database import Transaction
from pathloom.cypher.datasets import read_actors
from pathloom.cypher.groups import describe_groups
from pathloom.cypher.networks import list_stored_networks
from pathloom.cypher.writer import Writer

_ACTORS_AT_ONCE = 2_000


def migrate(writer: Writer) -> None:
    """Add the courses, their periods and the values of groups. No result changes or goes stale."""
    database = writer.database
    name = writer.dataset
    dataset = database.read("datasets/find", dataset=name)[0]["dataset"]
    reading = json.loads(dataset.get("reading", "{}"))
    key = CourseKey.of(dataset.get("key_columns", ()), reading)
    settings = {"format_version": 2, **key.properties()}
    if reading:
        # A reading that does not say how it took labels kept them exact, and later loads must too.
        settings["reading"] = json.dumps({"exact_labels": True} | reading)
    activity: periods.Activity = Counter()
    if key.column:
        dataset |= settings
        ids = [actor["id"] for actor in read_actors(database, name) if actor.get("sessions")]
        for start in range(0, len(ids), _ACTORS_AT_ONCE):
            activity.update(periods.read_activity(database, dataset, ids[start : start + _ACTORS_AT_ONCE]))

    def write(tx: Transaction) -> None:
        tx.run("datasets/settings", dataset=name, settings=settings)
        if key.column:
            periods.add(tx, name, activity)
        describe_groups(tx, name, list_stored_networks(tx, name))

    writer.write(write)
