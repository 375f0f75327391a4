"""Association networks of a survey: how they are stored, and how a report shows them."""

import numpy as np
import pandas as pd

from pathloom.analyses.core.result import Grouped
from pathloom.analyses.structure.centrality import measure_centralities
from pathloom.analyses.structure.options import CentralityOptions
from pathloom.analyses.surveys.model import AssociationNetwork, describe_edges
from pathloom.cypher.findings import Findings, Nodes
from pathloom.cypher.networks import Graph
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.features.network.build import (
    already_stored,
    named_members,
    obsolete_groups,
    split_values,
)
from pathloom.service.features.surveys.options import GlassoOptions
from pathloom.service.features.surveys.responses import networks_of_survey
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import NOT_PROOF_OF_NONE, NOT_THE_CAUSE, people, states_of

_MOST_FOUND = 3
_PATH_VARIABLES = 120
"""The most variables for which EBIC is stored at every penalty. With more, that outlasts the fit by far."""
_WEIGHTS = {
    "cor": "the correlation of two variables",
    "pcor": "the correlation that two variables keep once all the others are held fixed",
    "glasso": "the correlation that two variables keep once all the others are held fixed, shrunk towards "
    "zero",
}


def run(
    snapshot: Snapshot, options: GlassoOptions
) -> Outcome[AssociationNetwork | Grouped[AssociationNetwork]]:
    built = networks_of_survey(snapshot, options)
    members = named_members(options.name, built)
    if already_stored(snapshot, members, options):
        return Outcome(built)
    new = [
        New(_graph(network, name, options, position), _findings(network, options))
        for position, (name, network) in enumerate(members.items())
    ]
    return Outcome(built, new=new, dropped=obsolete_groups(snapshot, options.name, members))


def _graph(network: AssociationNetwork, name: str, options: GlassoOptions, position: int) -> Graph:
    actors = network.n if network.source is None else network.source.n_actors
    values = network.facts() | {
        "job": "glasso",
        "options": options.model_dump_json(),
        "method": network.method,
        "directed": False,
        "signed": True,
        "filter": list(options.where),
        "n_states": len(network.states),
        "actors": actors,
        **split_values(options.name, network.group, options.by, position),
    }
    edges = network.to_frame().assign(distance=lambda frame: 1 / frame["weight"].abs(), actors=actors)
    variables = network.state_frame().assign(count=network.n, actors=actors, r_squared=network.predictability)
    return Graph(name, values, variables, edges, "ASSOCIATED", state_labels=["Variable"])


def _findings(network: AssociationNetwork, options: GlassoOptions) -> list[Findings]:
    """The lasso path, and the centralities, which are stored as if the centrality job had run."""
    nodes = []
    if network.penalty and len(network.states) <= _PATH_VARIABLES:
        path = {"lambdas": [network.lambda_path.tolist()], "ebic": [network.ebic_path.tolist()]}
        nodes.append(Nodes("LassoPath", pd.DataFrame(path)))
    measured = measure_centralities(network, CentralityOptions())
    return [
        findings_of("glasso", network, options, nodes=nodes),
        findings_of("centrality", measured, CentralityOptions(), states=measured.to_frame()),
    ]


def section(view: View) -> Section | None:
    from pathloom.analyses.network.plots import MOST_STATES
    from pathloom.analyses.surveys.plots import draw_associations, draw_path

    if (last_run := view.runs.get("glasso")) is None:
        return None
    edges = columns(view.edges, "source", "target", "weight", "correlation")
    kept = f" Only responses with {' and '.join(view.filter)} count." if view.filter else ""
    caption = f"Each edge's weight is {_WEIGHTS[view['method']]}."
    if len(view.states) <= MOST_STATES:
        caption += " Predictability is the share of a variable's variance that the others explain."
    parts: list[Part] = [
        f"{view['n']:,} complete responses on {view['n_states']:,} variables give "
        f"{describe_edges(edges['weight'].to_numpy(float))}.{kept}",
        Figure(draw_associations(columns(view.states, "state", "r_squared"), edges), caption),
    ]
    if len(edges):
        ordered = edges.sort_values("weight", ascending=False, key=abs)
        parts.append(Table("edges", ordered, shown=10, title="The strongest links"))
    for path in view.nodes("LassoPath").to_dict("records"):
        drawing = draw_path(np.array(path["lambdas"]), np.array(path["ebic"]), view["lambda_index"])
        parts.append(
            Figure(
                drawing, "How well each penalty fits: lower is better. A larger penalty leaves fewer edges."
            )
        )
    method = (
        f"From the {last_run['option_correlation'].capitalize()} correlations of {view['n']:,} complete "
        f"responses, each edge was weighted by {_WEIGHTS[view['method']]}."
    )
    if view["method"] == "glasso":
        method += (
            f" The graphical lasso's penalty, {view['lambda']:.3g}, had the lowest extended BIC (gamma = "
            f"{last_run['option_gamma']:g}) among {last_run['option_n_lambda']:,}."
        )
        if (view["n_cases"] or view["n"]) < view["n"]:
            method += f" It counted the {view['n_cases']:,} actors as its cases, and not their responses."
    if last_run["option_refit"]:
        method += " The chosen edges were then estimated again without shrinking."
    if last_run["option_threshold"]:
        method += f" Weights nearer zero than {last_run['option_threshold']:g} were removed."
    return Section("The network", parts, view.notes("glasso"), method, _found(view))


def _found(view: View) -> list[Candidate]:
    """The strongest links. After a bootstrap, only those that it found stable."""
    basis = people(view["actors"])
    edges = view.edges
    checked = "stable" in edges
    if checked:
        edges = edges[edges["stable"].fillna(False).astype(bool)]
    if edges.empty:
        text = "No clear link was found between any two of the variables."
        return [Candidate(Rank.NOTHING_CLEAR, "glasso", text, f"It rests on {basis}. {NOT_PROOF_OF_NONE}")]
    found = []
    held = "" if view["method"] == "cor" else ", among people who are alike in the rest"
    for _, edge in edges.sort_values("weight", key=abs, ascending=False).head(_MOST_FOUND).iterrows():
        text = (
            f"Those who score higher on “{edge['source']}” tend to score "
            f"{'higher' if edge['weight'] > 0 else 'lower'} on “{edge['target']}”{held} "
            f"({abs(edge['weight']):.2f} on a scale from 0 to 1)."
        )
        trust = (
            "It held up when the answers were resampled." if checked else "It was estimated, and not tested."
        )
        trust += f" It rests on {basis}. {NOT_THE_CAUSE}"
        found.append(Candidate(Rank.STRUCTURE, "glasso", text, trust, states_of(edge)))
    return found
