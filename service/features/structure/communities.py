"""Store each state's community, and show the communities in the report."""

from dataclasses import replace

from pathloom.analyses.structure.communities import (
    Communities,
    describe_communities,
    find_communities,
    nonnegative_weights,
    score_partition,
)
from pathloom.analyses.structure.options import CommunityOptions
from pathloom.cypher import gds
from pathloom.notes import Note, Plain
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table


def run(target: Target, options: CommunityOptions) -> Outcome[Communities]:
    result, engine = _partition(target, options)
    values = {
        "communities": result.membership.max(),
        "community_method": result.method,
        "modularity": result.modularity,
        "modularity_directed": result.modularity_directed,
        "modularity_without_loops": result.modularity_without_loops,
    }
    stored = findings_of(
        "communities", result, options, values=values, states=result.to_frame(), details={"engine": engine}
    )
    return Outcome(result, [stored])


def _partition(target: Target, options: CommunityOptions) -> tuple[Communities, str]:
    """The communities, and the engine that found them: gds or pathloom."""
    network = target.any_weights()
    database = target.snapshot.database
    # GDS's Louvain has no resolution.
    suits_gds = options.method == "leiden" or (options.method == "louvain" and options.resolution == 1)
    if not suits_gds or not nonnegative_weights(network, options.negative).any():
        return find_communities(network, options), "pathloom"
    if not gds.has_gds(database):
        result = find_communities(network, options)
        method = Plain(options.method.capitalize())
        note = Note("This server has no GDS, so Pathloom computed {what} itself.", what=method)
        return replace(result, notes=(note, *result.notes)), "pathloom"
    with gds.algorithms(database, target.snapshot.name) as algorithms:
        projection = algorithms.project(
            target.stored_network, loops=True, merge=True, negative=options.negative != "ignore"
        )
        if options.method == "louvain":
            labels = projection.louvain()
        else:
            labels = projection.leiden(options.resolution, options.seed)
    return score_partition(network, labels, options.method, options.resolution, options.negative), "gds"


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("communities")) is None:
        return None
    from pathloom.analyses.network.plots import draw_network
    from pathloom.analyses.surveys.plots import draw_associations

    members = view.states.groupby("community")["state"].agg(", ".join).reset_index(name="states")
    draw = draw_associations if view["signed"] else draw_network
    weights = "symmetrised"
    if view["signed"]:
        weights = "absolute" if stored_run["option_negative"] == "absolute" else "positive"
    parts: list[Part] = [
        describe_communities(
            view["communities"],
            view["community_method"],
            view["modularity"],
            view["modularity_without_loops"],
        ),
        Figure(
            draw(view.states, view.edges.drop(columns="stable", errors="ignore")),
            "Each community is chosen to hold more of the weight than edges placed at random would give it."
            + ("" if view["signed"] else " Each has a colour, and self-loops count as lying within it."),
        ),
        Table("communities", members, wordy=True, title="What each community holds"),
    ]
    method = (
        f"Communities maximised modularity on the {weights} weights (method {view['community_method']}, "
        f"resolution {stored_run['option_resolution']:g})."
    )
    return Section("Communities", parts, view.notes("communities"), method)
