"""Store the centralities of a network on its states, and show them in the report."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.parallel import cores
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.structure.centrality import (
    Centralities,
    chosen_measures,
    every_measure,
    measure_centralities,
)
from pathloom.analyses.structure.measures import DAMPING, Measurer, closeness, has_equal_paths
from pathloom.analyses.structure.options import CentralityOptions
from pathloom.cypher import gds
from pathloom.cypher.database import Row
from pathloom.errors import InputError
from pathloom.notes import Note
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns

Measures = dict[str, Floats]

_FROM_PATHS = {"closeness_in", "closeness_out", "betweenness"}
_MEANINGS = {
    "in_strength": "In-strength adds up the weights of the edges into a state.",
    "out_strength": "Out-strength adds up the weights of the edges out of a state.",
    "closeness_in": "Closeness in is high where the routes from the others are short.",
    "closeness_out": "Closeness out is high where the routes to the others are short.",
    "closeness": "Closeness is high where the routes to the others are short, taking edges either way.",
    "betweenness": "Betweenness counts the shortest routes between two others that pass through it.",
    "betweenness_rsp": "Betweenness rsp ranks how often random routes between states pass through it.",
    "diffusion": "Diffusion adds up the weights of the walks that start from a state.",
    "clustering": "Clustering is high where a state's neighbours are linked to each other.",
    "pagerank": "PageRank is a state's share of a long walk that now and then jumps to any state.",
    "strength": "Strength adds up the sizes of a variable's edges.",
    "expected_influence": "Expected influence adds up its signed weights.",
    "predictability": "Predictability is the share of a variable's variance that the others explain.",
}
_MAIN_MEASURES = ("in_strength", "out_strength", "betweenness", "pagerank", "closeness")


def run(target: Target, options: CentralityOptions) -> Outcome[Centralities]:
    """Strengths come from Cypher, PageRank and path measures from GDS, and the rest from `analyses`."""
    network = target.any_weights()
    wanted = _wanted(network, options)
    by_cypher, by_gds = target.with_the_others(_measure_in_server, options)
    result = measure_centralities(network, options, by_cypher | (by_gds or {}))
    if by_gds is None:
        note = Note("This server has no GDS, so Pathloom computed the same values itself.")
        result = replace(result, notes=(note, *result.notes))
    details = {"by_cypher": sorted(wanted & by_cypher.keys()), "by_gds": sorted(wanted & {*(by_gds or ())})}
    states = result.to_frame() if result.values else None
    edges = None if result.edge_betweenness is None else result.edge_frame()
    return Outcome(
        result, [findings_of("centrality", result, options, states=states, edges=edges, details=details)]
    )


def _wanted(network: BaseNetwork, options: CentralityOptions) -> set[str]:
    return set(chosen_measures(network, options.measures, every_measure(network))[0])


def _measure_in_server(
    targets: Sequence[Target], options: CentralityOptions
) -> list[tuple[Measures, Measures | None]]:
    """For each network, what Cypher computes, and what GDS does or None if the server has none."""
    database = targets[0].snapshot.database
    by_cypher = gds.strengths(database, [target.stored_network for target in targets], loops=options.loops)
    for measures in by_cypher:
        measures["strength"] = measures["out_strength"]
    if not gds.has_gds(database):
        return [(measures, None) for measures in by_cypher]
    linked = {place: target for place, target in enumerate(targets) if _has_edges_between_states(target)}
    by_gds = dict(zip(linked, _measure_by_gds([*linked.values()], options), strict=True)) if linked else {}
    return [(measures, by_gds.get(place, {})) for place, measures in enumerate(by_cypher)]


def _has_edges_between_states(target: Target) -> bool:
    try:
        weights = target.any_weights().weights
    except InputError:  # it is refused when its own turn comes
        return False
    return bool(np.count_nonzero(weights) > np.count_nonzero(weights.diagonal()))


def _measure_by_gds(targets: Sequence[Target], options: CentralityOptions) -> list[Measures]:
    """The wanted measures that GDS computes quickly and exactly, on one projection of all these networks."""
    networks = [target.any_weights() for target in targets]
    stored = [target.stored_network for target in targets]
    snapshot = targets[0].snapshot
    found: list[Measures] = [{} for _ in targets]
    wanted = _wanted(networks[0], options)
    if all(len(network.states) > gds.PART_STATES for network in networks):
        wanted &= {"pagerank"}
    if not wanted & {*_FROM_PATHS, "closeness", "pagerank"}:
        return found
    with gds.algorithms(snapshot.database, snapshot.name) as algorithms, ThreadPoolExecutor(cores()) as pool:
        projection = algorithms.project(*stored, loops=options.loops, invert=options.invert)
        if "closeness" in wanted:
            projection.add_both_ways()
        # Each algorithm takes one of the server's threads, so they run side by side.
        pagerank = pool.submit(projection.pagerank, DAMPING) if "pagerank" in wanted else None
        betweenness = pool.submit(projection.betweenness) if "betweenness" in wanted else None
        one_way = pool.submit(projection.distances) if wanted & _FROM_PATHS else None
        both_ways = pool.submit(projection.distances, both_ways=True) if "closeness" in wanted else None
        for place, (network, measures) in enumerate(zip(networks, found, strict=True)):
            if pagerank:
                measures["pagerank"] = pagerank.result()[place]
            if both_ways and (distances := both_ways.result()[place]) is not None:
                measures["closeness"] = closeness(distances, options)
            if one_way and (distances := one_way.result()[place]) is not None:
                measures["closeness_out"] = closeness(distances, options)
                measures["closeness_in"] = closeness(distances.T, options)
                measurer = Measurer(
                    network.weights[None], options, directed=network.directed, signed=network.signed
                )
                # GDS compares path lengths bit for bit, so it may miss one of two equally short paths.
                if betweenness and not has_equal_paths(measurer.lengths[0], distances):
                    measures["betweenness"] = betweenness.result()[place] / (1 if network.directed else 2)
    return found


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("centrality")) is None or not stored_run["state_properties"]:
        return None
    from pathloom.analyses.structure.plots import draw_centralities

    measures = [name for name in stored_run["state_properties"] if name in _MEANINGS]
    frame = columns(view.states, "state", *measures).sort_values(measures[0], ascending=False)
    main = [name for name in _MAIN_MEASURES if name in measures][:4] or measures[:4]
    if view["signed"]:
        main = [name for name in measures if name != "closeness"] or measures
    shown = view.states[["state", *(name for name in (*main, "type") if name in view.states)]]
    sentences = [_MEANINGS[name] for name in main if name in shown]
    if stored_run["option_invert"] and any(name.startswith(("closeness", "betweenness")) for name in main):
        sentences.append("A heavy edge is a short one.")
    if not stored_run["option_loops"] and not view["signed"]:
        sentences.append("Self-loops are left out.")
    if view.sums_shown_edges and not {"in_strength", "out_strength"}.isdisjoint(measures):
        sentences.append("Strengths add up only the edges that are shown.")
    if stored_run["option_normalize"]:
        sentences.append("Each measure is rescaled to run from 0 to 1.")
    parts: list[Part] = [
        Figure(draw_centralities(shown), " ".join(sentences)),
        Table("centralities", frame, title="How central each is, by every measure"),
    ]
    if view["signed"] and not len(view.edges):
        return None
    title = "Central variables" if view["signed"] else "Central states"
    return Section(title, parts, view.notes("centrality"), _centrality_method(stored_run, view["signed"]))


def _centrality_method(stored_run: Row, signed: bool) -> str:
    """The sentences for the report's methods."""
    length = "the inverse of " if stored_run["option_invert"] else ""
    if signed:
        method = f"Centralities took {length}an edge's absolute weight as its length."
    else:
        loops = "included" if stored_run["option_loops"] else "excluded"
        method = f"Centralities {loops} self-loops, and took {length}an edge's weight as its length."
    if any(name.startswith("closeness") for name in stored_run["state_properties"]):
        if stored_run.get("option_unreachable") == "count":
            method += " Closeness allowed for what could not be reached, after Wasserman and Faust."
        else:
            method += " Closeness ignored what could not be reached."
    if stored_run["option_normalize"]:
        method += " Each measure was rescaled to run from 0 to 1."
    return method
