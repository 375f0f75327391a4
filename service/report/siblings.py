"""The other groups of a split, for a figure that draws them all."""

from pathloom.cypher.networks import list_stored_networks, named
from pathloom.service.privacy.view import View
from pathloom.service.report.titles import group_titles


def groups_drawn_together(view: View, analysis: str) -> dict[str, View]:
    """By title, the groups of this network's split on which an analysis ran with the same options.

    The groups are drawn together once, so the result is empty for all but the first group that is shown.
    """
    if view["split"] is None:
        return {}
    options = view.runs[analysis]["options"]
    groups: dict[str, View] = {}
    for stored_network in named(list_stored_networks(view.database, view["dataset"]), f"{view['split']}/*"):
        other = view.of_other(stored_network)
        if not other.withheld and other.runs.get(analysis, {}).get("options") == options:
            if not groups and other["group"] != view["group"]:
                break
            groups[other["group"]] = other
    return {title: groups[group] for group, title in group_titles(groups).items()}
