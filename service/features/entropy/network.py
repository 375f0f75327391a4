"""The entropy of each edge of a stored network: how it is stored, and how a report shows it."""

import pandas as pd

from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.network import SCALINGS, EntropyNetwork, split_entropy
from pathloom.analyses.entropy.options import EntropyNetworkOptions
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns

_CAPTIONS = {
    "contribution": "A heavy edge adds much to the entropy rate: the sum over all edges, shown or not.",
    "share": "A heavy edge has a large share of the entropy rate. All edges, shown or not, make 100%.",
    "surprisal": "A heavy edge is a step that is rare after its source.",
    "surprisal_chance": "Above 1, a step is rarer than if all states were equally likely.",
    "production": "A heavy edge carries more of a long walk than its way back. One-way edges are left out.",
}


def run(target: Target, options: EntropyNetworkOptions) -> Outcome[EntropyNetwork]:
    result = split_entropy(target.weights_only(), options)
    values = result.facts()
    names = {name: f"entropy_{name}" for name in ("contribution", "share", "production")}
    edges = result.to_frame().drop(columns="probability").rename(columns=names)
    return Outcome(result, [findings_of("entropy-network", result, options, values=values, edges=edges)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("entropy-network")) is None:
        return None
    from pathloom.analyses.entropy import plots

    edges = columns(without_prefix(view.edges), "source", "target", *SCALINGS)
    scaling = stored_run["option_scaling"]
    unit = unit_of(stored_run["option_base"])
    parts: list[Part] = [
        Figure(
            plots.draw_entropy_network(uncoloured_states(view), edges, scaling),
            _CAPTIONS[scaling],
        ),
        Table(
            "entropy-edges",
            edges.sort_values(scaling, ascending=False),
            shown=10,
            title="The entropy of each edge",
        ),
    ]
    if (production := view["production_rate"]) is not None:
        bound = "at least " if view["n_oneway_pairs"] else ""
        amount = f"{bound}{production:.3f} {unit} a step"
        parts.insert(
            0, f"The entropy production is {amount}. It is 0 for a process that looks the same backwards."
        )
    measure = scaling.replace("_", " against ")
    method = f"The entropy rate was taken apart by edge, in {unit}, and edges were drawn by their {measure}."
    return Section("Where the uncertainty lies", parts, view.notes("entropy-network"), method)


def without_prefix(frame: pd.DataFrame) -> pd.DataFrame:
    """The stored properties under the analysis's column names, such as `share` for `entropy_share`."""
    return frame.rename(columns=lambda name: name.removeprefix("entropy_"))


def uncoloured_states(view: View) -> pd.DataFrame:
    """The states without the properties, such as a community, that would colour them in a plot."""
    return view.states[[name for name in ("state", "type") if name in view.states]]
