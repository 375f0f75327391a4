"""Store a network's summary as properties of the network, and show it in the report."""

import pandas as pd

from pathloom.analyses.structure.options import SummaryOptions
from pathloom.analyses.structure.summary import NetworkSummary, summarise
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table

_MEANINGS = {
    "density": "The share of the possible edges that are present",
    "reciprocity": "The share of the edges whose reverse is present too",
    "weighted_reciprocity": "The share of the weight that is matched in the other direction",
    "centralization_out": "From 0 to 1: how far one state leads to more states than the rest do",
    "centralization_in": "From 0 to 1: how far one state is reached from more states than the rest are",
    "mean_distance": "The mean length of the shortest path from one state to another",
    "mean_strength": "The weight that leaves a state, on average",
    "sd_out_strength": "The standard deviation of the weight that leaves a state",
    "sd_in_strength": "The standard deviation of the weight that enters a state",
    "mean_degree": "The number of edges that leave a state, on average",
    "sd_out_degree": "The standard deviation of the number of edges that leave a state",
    "sd_in_degree": "The standard deviation of the number of edges that enter a state",
}
"""The stored properties, each with its explanation in the report."""


def run(target: Target, options: SummaryOptions) -> Outcome[NetworkSummary]:
    result = summarise(target.weights_only(), options)
    values = {name: getattr(result, name) for name in _MEANINGS}
    return Outcome(result, [findings_of("summary", result, options, values=values)])


def section(view: View) -> Section | None:
    from pathloom.analyses.structure.plots import draw_weights

    stored_run = view.runs.get("summary")
    if stored_run is None:
        return None
    rows = [(name, view[name], meaning) for name, meaning in _MEANINGS.items() if view[name] is not None]
    parts: list[Part] = [
        "Density and reciprocity rise with the amount of data, so compare them only between networks that "
        "rest on about as many events.",
        Table(
            "summary",
            pd.DataFrame(rows, columns=["measure", "value", "meaning"]),
            wordy=True,
            title="Measures of the whole network",
        ),
        Figure(draw_weights(view.edges), "How many of the edges that are shown have each weight."),
    ]
    if view.min_actors > 1:
        parts.append("Measures of the weights are left out, since they could give away a withheld edge.")
    loops = "included" if stored_run["option_loops"] else "excluded"
    length = "the inverse of an edge's weight" if stored_run["option_invert"] else "an edge's weight"
    method = f"Density, strengths and degrees {loops} self-loops, and distances took {length} as its length."
    return Section("The network as a whole", parts, view.notes("summary"), method)
