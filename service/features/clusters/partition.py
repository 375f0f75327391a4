"""Storing and showing what clusters and mixtures share: their members, sizes and states by position.

A report has no index plot, as each of its rows is one person's trace.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.comparison import compare
from pathloom.analyses.clusters.options import ClusterTestOptions
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import Network
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Findings, Links, Nodes
from pathloom.cypher.networks import MAX_EDGES, Graph
from pathloom.errors import InputError
from pathloom.notes import Note, Plain
from pathloom.service.engine.context import New, Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.clusters.covariates import covariate_method, covariate_nodes, covariate_parts
from pathloom.service.features.clusters.networks import DerivedNetworks
from pathloom.service.features.clusters.options import JobTestOptions
from pathloom.service.features.clusters.portraits import kinds_found, portraits
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns

Fitted = TypeVar("Fitted", bound=Partition)

_GAPS = (
    " Two clusters count as distinct kinds where the units' density along the line between their chains has "
    "two peaks, by a cross-validated likelihood ratio against the best density with one."
)
_UNCHECKED = (
    "This run checked neither whether gaps part the clusters nor whether they are stable, so they may be "
    "slices of one population and not kinds. Run it again to find out."
)
_TESTS = {
    "split": " To compare the clusters, they were sought again in half of each unit's events, and "
    "transition probabilities were tested on the other half.",
    "circular": " The clusters were compared on the data that made them, which is circular.",
}


def storable_network(target: Target, unit: str) -> Network:
    """The network to cluster, unless its memberships would be too many to store."""
    network = target.network()
    if unit != "actor" and network.n_sequences > MAX_EDGES:
        raise InputError(
            f"The memberships of at most {MAX_EDGES:,} sequences are stored, and there are "
            f"{network.n_sequences:,}. Use the unit actor, or a network of part of the log."
        )
    return network


def partition_outcome(
    job: str, target: Target, result: Fitted, options: JobTestOptions, values: Row, details: Row
) -> Outcome[Fitted]:
    """Compare the clusters, and give all that is stored of them.

    `values` are the job's properties of the network, and `details` those of its Run.
    """
    values = {**values, f"{job}_kinds": result.n_kinds, f"{job}_verdict": result.verdict}
    comparison = None
    if options.test != "none" and result.k > 1:
        try:
            comparison = compare(result, options.only(ClusterTestOptions))
        except InputError as error:
            result = replace(
                result,
                notes=(*result.notes, Note("The clusters are not compared. {reason}", reason=Plain(error))),
            )

    derived = DerivedNetworks(job, target, options)
    graphs = {name: derived.graph(network) for name, network in result.networks.items() if result.k > 1}
    new = [New(graph, [Findings(f"{job}-network", {})]) for graph in graphs.values()]
    details = {**details, "units": len(result.units), "summary": result.headline(), "verdict": result.verdict}
    if comparison is not None:
        new += derived.comparisons(comparison)
        details |= {
            "compared": True,
            "agreement": comparison.agreement,
            "comparison": str(comparison.method()),
        }
    table = result.cluster_frame().assign(
        analysis=job,
        network=target.stored_network.name,
        own_network=pd.Series([graphs[n].name if n in graphs else None for n in result.names], dtype=object),
    )
    if comparison is not None and comparison.stability:
        table["stability"] = [comparison.stability.get(name, np.nan) for name in result.names]
    nodes = [
        Nodes("Cluster", table, [Links("MEMBER_OF", "actor", _members(result))]),
        Nodes("ClusterChoice", result.selection),
        Nodes("ClusterStep", _steps(result, graphs)),
    ]
    if result.covariates:
        nodes += covariate_nodes(result.covariates)
        details |= {f"covariate_{name}": value for name, value in result.covariates.facts().items()}
    findings = findings_of(job, result, options, values=values, nodes=nodes, details=details)
    return Outcome(replace(result, comparison=comparison), [findings], new, derived.obsolete(new))


def _members(result: Partition) -> pd.DataFrame:
    """A row for each actor where whole actors were clustered, and else for each sequence."""
    units = result.units
    frame = result.to_frame()
    if "unit" in frame:
        frame = pd.concat(
            [units.sequence_frame(), frame.iloc[units.of_sequence].reset_index(drop=True)], axis=1
        )
    return frame.assign(node=frame["cluster"] - 1).drop(columns="cluster").rename(columns={"actor": "end"})


def _steps(result: Partition, graphs: dict[str, Graph]) -> pd.DataFrame:
    """The states at each step of each cluster, with how many of the cluster's actors ever visit each."""
    rows = []
    for number, counts in result.distribution().groupby("cluster"):
        if graph := graphs.get(f"Cluster {number}"):
            visitors = counts["state"].map(graph.states.set_index("state")["actors"])
            steps = counts.assign(visitors=visitors).groupby("position", as_index=False)
            lists = {"names": ("state", list), "counts": ("count", list), "visitors": ("visitors", list)}
            rows.append(steps.agg(actors=("actors", "first"), **lists).assign(cluster=number))
    return pd.concat(rows).rename(columns={"position": "step"}) if rows else pd.DataFrame()


def describe_choice(run: Row, *, by_gaps: bool, otherwise: str) -> str:
    """The end of the sentence on the method: how k was chosen, and how kinds were told from slices."""
    rule = "the least that shows the most distinct kinds" if by_gaps else f"chosen by {otherwise}"
    ending = "." if "option_k" in run else f", with k {rule}."
    return ending + _GAPS if "verdict" in run else ending


def partition_section(
    view: View, run: Row, title: str, method: str, cluster_columns: tuple[str, ...], criteria: tuple[str, ...]
) -> Section:
    from pathloom.analyses.clusters import plots
    from pathloom.analyses.descriptions.sequence_plots import Layout, draw_sequences

    job = run["analysis"]
    described = ("cluster", "kind", "size", "share", "actors", "mean_length", *cluster_columns, "stability")
    table = columns(view.nodes("Cluster", job), *described)
    table = table.drop(columns=[name for name in ("kind", "stability") if table[name].isna().all()])
    choice = columns(view.nodes("ClusterChoice", job), "k", "kinds", *criteria, "chosen")
    choice = choice.dropna(axis=1, how="all").infer_objects()
    k = int(choice.loc[choice["chosen"], "k"].iloc[0])
    parts: list[Part] = [*portraits(view, run), run["summary"]]
    if "verdict" not in run and k > 1:
        parts.append(_UNCHECKED)
    if k > 1:
        parts.append(Table(f"{job}-sizes", table, title="The clusters and their sizes"))
    if "comparison" in run:
        parts.append(run["comparison"])
    if hidden := k - len(table):
        parts.append(
            f"Left out as resting on fewer than {view.min_actors} actors: {hidden} of the {k} clusters."
        )
    if len(counts := _counts(view, job)):
        caption = "The states at each position, among the sequences that last so long."
        by_cluster = {f"Cluster {number}": own for number, own in counts.groupby("cluster")}
        sizes = {
            f"Cluster {number}": units_of(size, run["option_unit"])
            for number, size in table[["cluster", "size"]].to_numpy(int)
        }
        drawing = draw_sequences(by_cluster, Layout(view.states["state"].tolist(), sizes))
        parts.append(Figure(drawing, caption))
    if len(choice) > 1:
        caption = (
            "How well each number of clusters, k, fits. The ring marks the one in use. A better fit alone "
            "does not show that there are more kinds."
        )
        parts += [
            Figure(plots.draw_selection(choice), caption),
            Table(f"{job}-choice", choice, title="The numbers of clusters that were tried"),
        ]
    if estimator := run.get("covariate_estimator"):
        parts += covariate_parts(view, run)
        method += f" {covariate_method(estimator)}"
    if run.get("compared"):
        method += _TESTS[run["option_test"]]
    return Section(title, parts, view.notes(job), method, kinds_found(view, run))


def _counts(view: View, job: str) -> pd.DataFrame:
    """The stored counts of states by position, without the steps and states that rest on few actors."""
    steps = columns(view.nodes("ClusterStep", job), "cluster", "step", "names", "counts", "visitors")
    counts = steps.explode(["names", "counts", "visitors"])
    counts = counts[counts["visitors"] >= view.min_actors].astype({"counts": int})
    return counts.rename(columns={"step": "position", "names": "state", "counts": "count"})
