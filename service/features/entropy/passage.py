"""The passage times of a stored network: how they are stored, and how a report shows them."""

import numpy as np
import pandas as pd

from pathloom.analyses.entropy.options import PassageOptions
from pathloom.analyses.entropy.passage import Passage, measure_passage
from pathloom.cypher.findings import Links, Nodes
from pathloom.cypher.networks import MAX_EDGES
from pathloom.cypher.views import read_links
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: PassageOptions) -> Outcome[Passage]:
    """Store the passage times. An infinite time is stored as absent, like any value that is no number."""
    result = measure_passage(target.weights_only(), options)
    pairs = result.to_frame().replace(np.inf, np.nan)
    if len(pairs) > MAX_EDGES:
        raise InputError(
            f"There are {len(pairs):,} pairs of states, and at most {MAX_EDGES:,} are stored. "
            "Use fewer states."
        )
    states = result.state_frame().replace(np.inf, np.nan)
    states = states.rename(columns={"mean_out": "passage_mean_out", "mean_in": "passage_mean_in"})
    names = pd.Index(pairs["source"].unique())
    between = pairs.drop(columns=["source", "target"]).assign(
        node=names.get_indexer(pairs["source"]), end=names.get_indexer(pairs["target"])
    )
    to_states = pd.DataFrame({"node": range(len(names)), "end": names})
    links = [Links("REACHES", "node", between), Links("OF_STATE", "state", to_states)]
    nodes = [Nodes("Passage", pd.DataFrame({"state": names}), links)]
    return Outcome(result, [findings_of("passage-times", result, options, states=states, nodes=nodes)])


def section(view: View) -> Section | None:
    if "passage-times" not in view.runs:
        return None
    from pathloom.analyses.entropy import plots

    names = view.nodes("Passage").set_index("position")["state"]
    pairs = columns(
        read_links(view.database, view.stored_network, "REACHES"),
        "source",
        "target",
        "passage",
        "reach",
        "passage_if_reached",
    )
    pairs = pairs.sort_values(["source", "target"])
    pairs = pairs.assign(source=pairs["source"].map(names), target=pairs["target"].map(names))
    pairs = pairs[~pairs["source"].isin(view.hidden_states) & ~pairs["target"].isin(view.hidden_states)]
    states = columns(view.states, "state", "return_time", "passage_mean_out", "passage_mean_in")
    parts: list[Part] = [
        Figure(
            plots.draw_passage(pairs),
            "The mean number of steps until the first arrival, on a walk through the network that no end of "
            "a session stops. The diagonal is the number until the return.",
        ),
        Table("passage-times", pairs, shown=0, title="The steps between every two states"),
        Table(
            "return-times",
            states,
            shown=15 if states["passage_mean_out"].notna().any() else 0,
            title="The steps until each state comes again",
        ),
    ]
    method = "Mean first passage times were those of the first-order Markov chain."
    return Section("Steps between states", parts, view.notes("passage-times"), method)
