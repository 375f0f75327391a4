"""The names under which a result prints and draws the groups of a split by course."""

from collections.abc import Mapping

from pathloom.service.engine.targets import Target


def course_titles(targets: Mapping[str, Target]) -> dict[str, str]:
    """By group, the name of its course. Groups of any other kind have none."""
    stored = {group: target.stored_network.properties for group, target in targets.items()}
    return {
        group: own["course_name"]
        for group, own in stored.items()
        if own.get("group") and own.get("course_name")
    }
