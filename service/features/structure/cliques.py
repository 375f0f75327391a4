"""Store a network's cliques as Clique nodes, and show them in the report."""

from itertools import combinations

import numpy as np
import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.analyses.structure.cliques import Cliques, find_cliques
from pathloom.analyses.structure.options import CliqueOptions
from pathloom.cypher.findings import Links, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: CliqueOptions) -> Outcome[Cliques]:
    result = find_cliques(target.weights_only(), options)
    members = pd.DataFrame(
        {
            "node": np.repeat(np.arange(len(result)), options.size),
            "end": [state for clique in result.cliques for state in clique],
        }
    )
    nodes = Nodes("Clique", result.to_frame(), [Links("INCLUDES", "state", members)])
    return Outcome(
        result, [findings_of("cliques", result, options, values={"cliques": len(result)}, nodes=[nodes])]
    )


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("cliques")) is None:
        return None
    from pathloom.analyses.network.plots import draw_cliques

    found = columns(view.nodes("Clique"), "clique", "states", "mean_weight")
    shown = {frozenset(pair) for pair in zip(view.edges["source"], view.edges["target"], strict=True)}
    if len(found):
        # A clique would give away an edge that the report withholds, so all of its pairs must be shown.
        all_shown = [
            all(frozenset(pair) in shown for pair in combinations(states, 2)) for states in found["states"]
        ]
        found = found[all_shown]
    ways = "either direction" if stored_run["option_either_direction"] else "both directions"
    link = f"in {ways}, by weights of"
    if stored_run.get("option_sum_weights"):
        link = "by weights that add up to"
    least = stored_run["option_threshold"]
    rule = f"{stored_run['option_size']} states of which every pair is linked {link} at least {least:g}"
    parts: list[Part] = [f"The network has {counted(view['cliques'], 'set')} of {rule}."]
    if len(found):
        table = found.sort_values("mean_weight", ascending=False).assign(
            states=lambda frame: frame["states"].map(", ".join)
        )
        parts += [
            Figure(draw_cliques(view.states, view.edges, found), "The strongest cliques."),
            Table("cliques", table, title="The strongest cliques"),
        ]
    return Section("Cliques", parts, view.notes("cliques"), f"Cliques were sets of {rule}.")
