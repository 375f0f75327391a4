"""The privacy gate. Reports, exports and the service get their views of results here, and nowhere else.

A view shows nothing until the gate has ruled on its network, so one that is made in another way is empty.
"""

from collections.abc import Sequence

from pathloom.cypher.database import Database
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.privacy import forget_shown, read_rulings
from pathloom.cypher.writer import Writer
from pathloom.service.privacy.judging import judge
from pathloom.service.privacy.names import shown_course_names
from pathloom.service.privacy.rulings import Ruling
from pathloom.service.privacy.view import View

WAIT_SECONDS = 30.0
"""How long a reader waits for a writer to finish, if there is something new to rule on."""


def admit(
    writer: Writer, stored_networks: Sequence[StoredNetwork], min_actors: int, *, start_over: bool = False
) -> list[View]:
    """The views of some results. All the dataset's results are judged, so that choosing changes nothing.

    `start_over` drops the memory of what was shown before.
    """
    if start_over:
        writer.write(lambda tx: forget_shown(tx, writer.dataset))
    judge(writer, min_actors)
    return _views(writer.database, stored_networks, min_actors)


def look(database: Database, dataset: str, min_actors: int) -> list[View]:
    """The views of all of a dataset's results. It takes the dataset's lock only if one of them is new."""
    views = _views(database, list_stored_networks(database, dataset), min_actors)
    if all(view.ruling.reason != "unjudged" for view in views):
        return views
    with Writer(database, dataset, timeout=WAIT_SECONDS) as writer:
        return admit(writer, list_stored_networks(database, dataset), min_actors)


def owners_views(database: Database, dataset: str) -> list[View]:
    """Views that withhold nothing, for `pathloom app` alone. Nothing is judged, or remembered as shown."""
    return [View(database, network, 1, for_owner=True) for network in list_stored_networks(database, dataset)]


def _views(database: Database, stored_networks: Sequence[StoredNetwork], min_actors: int) -> list[View]:
    found = read_rulings(database, stored_networks, min_actors)
    rulings = {name: Ruling.of(row) for name, row in found.items()}
    of_courses = [network.properties for network in stored_networks if "course_name" in network.properties]
    names = shown_course_names(database, of_courses[0]["dataset"]) if of_courses else None
    return [
        View(database, network, min_actors, rulings.get(network.name, Ruling("unjudged")), course_names=names)
        for network in stored_networks
    ]
