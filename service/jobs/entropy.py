"""Measure the entropy and passage times of a stored network, and say how they are stored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.entropy.bayes import (
    EntropyPosteriors,
    density,
    estimate_entropies,
    estimate_entropy,
)
from pathloom.analyses.entropy.network import split_entropy
from pathloom.analyses.entropy.passage import measure_passage
from pathloom.analyses.entropy.rate import measure_entropy
from pathloom.analyses.entropy.trajectory import trace_entropy
from pathloom.analyses.options.entropy import (
    BayesOptions,
    EntropyNetworkOptions,
    EntropyOptions,
    PassageOptions,
    TrajectoryOptions,
)
from pathloom.cypher.datasets import check_name, prefixed
from pathloom.cypher.findings import Links, Nodes
from pathloom.cypher.networks import MAX_EDGES, Graph
from pathloom.errors import InputError, unknown
from pathloom.service.catalog.entropy import EntropyCompareOptions
from pathloom.service.catalog.networks import CompareOptions
from pathloom.service.jobs.comparing import _sides
from pathloom.service.jobs.context import New, Outcome, Snapshot, findings_of
from pathloom.service.jobs.targets import Target

MAX_WINDOWS = 200_000


def entropy(target: Target, options: EntropyOptions) -> Outcome:
    result = measure_entropy(target.weights_only(), options)
    states = result.to_frame().rename(columns={"row_entropy": "entropy", "row_entropy_norm": "entropy_norm"})
    return Outcome(result, [findings_of("entropy", result, options, values=result.facts(), states=states)])


def entropy_network(target: Target, options: EntropyNetworkOptions) -> Outcome:
    if not target.owner.properties["directed"]:
        raise InputError(
            "An edge's entropy has a direction, and these edges have none. Use a transition network."
        )
    result = split_entropy(target.weights_only(), options)
    values = result.facts()
    names = {name: f"entropy_{name}" for name in ("contribution", "share", "production")}
    edges = result.to_frame().drop(columns="probability").rename(columns=names)
    return Outcome(result, [findings_of("entropy-network", result, options, values=values, edges=edges)])


def trajectory(target: Target, options: TrajectoryOptions) -> Outcome:
    network = target.network()
    if network.sequences.events.time_us is None:
        options = options.but(clock="step")  # the graph keeps no row numbers
    result = trace_entropy(network, options)
    if len(result.entropy) > MAX_WINDOWS:
        raise InputError(
            f"That makes {len(result.entropy):,} windows, and at most {MAX_WINDOWS:,} are stored. Raise step."
        )
    windows = result.to_frame()
    for name in windows.select_dtypes("datetimetz"):
        windows[name] = pd.Series(pd.DatetimeIndex(windows[name]).to_pydatetime(), dtype=object)
    values = prefixed("trajectory_", result.statistics())
    nodes, details = [Nodes("Window", windows)], {"clock": result.clock}
    return Outcome(
        result,
        [findings_of("entropy-trajectory", result, options, values=values, nodes=nodes, details=details)],
    )


def passage(target: Target, options: PassageOptions) -> Outcome:
    """An infinite time is stored as absent, like any value that is no number."""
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
    own = pd.DataFrame({"node": range(len(names)), "end": names})
    links = [Links("REACHES", "node", between), Links("OF_STATE", "state", own)]
    nodes = [Nodes("Passage", pd.DataFrame({"state": names}), links)]
    return Outcome(result, [findings_of("passage-times", result, options, states=states, nodes=nodes)])


def bayes(target: Target, options: BayesOptions) -> Outcome:
    result = estimate_entropy(target.network(), options)
    states = result.state_frame().rename(columns=lambda name: name.removeprefix("row_"))
    edges = result.to_frame()
    edges = edges[result.network.weights[result.network.counts > 0] > 0].drop(columns="count")
    edges = edges.rename(columns=lambda name: f"entropy_{name}" if "_" in name else name)
    nodes = [_posteriors([{"of": "rate", **density(result.draws["entropy_rate"], options.ci)}])]
    parts = {"values": result.facts(), "states": states, "edges": edges, "nodes": nodes}
    return Outcome(
        result, [findings_of("entropy-bayes", result, options, details={"units": result.n_units}, **parts)]
    )


def compare(snapshot: Snapshot, options: EntropyCompareOptions) -> Outcome:
    """A Comparison for each pair of groups. They are drawn together, so that shared actors are paired."""
    sides, subject = _sides(
        snapshot, CompareOptions(by=options.by, split_at=options.split_at, network=options.network)
    )
    for group in set(options.groups) - set(sides):
        raise unknown("group", group, sides)
    result = estimate_entropies({group: sides[group].network() for group in options.groups or sides}, options)
    if len(result) < 2:
        hint = "Name a column with by, a date with split_at, or two networks."
        raise InputError(
            " ".join(["A comparison needs two sides.", *(result.notes if len(sides) > 1 else [hint])])
        )

    name, pairs = check_name("comparison", options.name or f"entropy {subject}"), result.pairs()
    values = {"job": "entropy-compare", "options": options.but(name=name).model_dump_json()}
    new = []
    for position, pair in enumerate(pairs):
        own_name, split = (name, None) if len(pairs) == 1 else (f"{name}/{' vs '.join(pair)}", name)
        graph = Graph(own_name, values | {"position": position, "split": split}, kind="Comparison")
        new.append(_difference(graph, result, {group: sides[group] for group in pair}, options))
    earlier = {
        o.name
        for o in snapshot.owners.values()
        if o.kind == "Comparison" and o.properties.get("split", o.name) == name
    }
    return Outcome(result, new=new, dropped=sorted(earlier - {made.graph.name for made in new}))


def _difference(
    graph: Graph, result: EntropyPosteriors, sides: dict[str, Target], options: BayesOptions
) -> New:
    values, links, posteriors = dict(graph.values), [], []
    for side, (group, target) in zip("ab", sides.items(), strict=True):
        values |= {f"group_{side}": group, f"actors_{side}": target.owner.properties["actors"]}
        links.append(("COMPARES", target.owner.name, {"side": side}))
        posteriors.append({"of": side, **density(result[group].draws["entropy_rate"], options.ci)})
    posteriors.append(
        {"of": "difference", **density(result.difference_draws(*sides)["entropy_rate"], options.ci)}
    )
    found: dict[str, Any] = {}
    for measure, row in result.difference(*sides).set_index("measure").drop(columns=["a", "b"]).iterrows():
        found |= {f"{measure}_diff_{name}": value for name, value in row.items()}
    details = {"units": [result[group].n_units for group in sides]}
    findings = findings_of(
        "entropy-difference", result, options, values=found, nodes=[_posteriors(posteriors)], details=details
    )
    # Notes about other groups must not name them beside this pair: they may be too small to show.
    notes = dict.fromkeys(note for group in sides for note in result[group].notes)
    return New(replace(graph, values=values, links=links), [replace(findings, notes=list(notes))])


def _posteriors(rows: list[dict[str, Any]]) -> Nodes:
    return Nodes("EntropyPosterior", pd.DataFrame(rows))
