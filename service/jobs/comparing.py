"""Compare groups, periods or stored networks, and store the difference networks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pathloom.analyses.options.base import Options
from pathloom.analyses.options.validation import PermutationOptions
from pathloom.analyses.validation.permutation import Permutation, compare_groups
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import check_name
from pathloom.cypher.networks import Graph
from pathloom.cypher.views import read_graph
from pathloom.errors import InputError, unknown
from pathloom.service.catalog import Job, job_named
from pathloom.service.catalog.networks import DEFAULT_NETWORK, BuildOptions, CompareOptions
from pathloom.service.jobs.context import New, Outcome, Snapshot, findings_of
from pathloom.service.jobs.targets import (
    RebuildFirst,
    Target,
    find_targets,
    implied,
    meant,
    networks_named,
    recipe,
)


def compare(snapshot: Snapshot, options: CompareOptions) -> Outcome:
    sides, subject = _sides(snapshot, options)
    for group in options.groups:
        if group not in sides:
            raise unknown("group", group, sides)
    sides = {group: sides[group] for group in options.groups or sides}
    if len(sides) < 2:
        raise InputError(
            "A comparison needs two sides. Name a column with by, a date with split_at, or two networks."
        )
    networks = {group: target.any_network() for group, target in sides.items()}
    result = compare_groups(networks, options.only(PermutationOptions))

    name = check_name("comparison", options.name or f"compare {subject}")
    tests = (
        {name: result}
        if isinstance(result, Permutation)
        else {f"{name}/{pair}": t for pair, t in result.items()}
    )
    new = []
    for position, (own_name, test) in enumerate(tests.items()):
        values = {"job": "compare", "options": options.but(name=name).model_dump_json(), "position": position}
        if own_name != name:
            values["split"] = name
        targets = [sides[group] for group in test.names]
        links = [
            ("COMPARES", target.owner.name, {"side": side})
            for side, target in zip("ab", targets, strict=True)
        ]
        stored = [Graph("", t.owner.properties, *read_graph(snapshot.database, t.owner)) for t in targets]
        graph = replace(comparison_graph(own_name, test, stored, values), links=links)
        new.append(New(graph, [findings_of("compare", test, options, details={"units": test.n_units})]))
    earlier = [
        o.name
        for o in snapshot.owners.values()
        if o.kind == "Comparison" and name in (o.name, o.properties.get("split"))
    ]
    return Outcome(result, new=new, dropped=[old for old in earlier if old not in tests])


def _sides(snapshot: Snapshot, options: CompareOptions) -> tuple[dict[str, Target], str]:
    """The networks to compare by their short names, and a name for what sets them apart."""
    if len(options.network) != 1:
        if options.by or options.split_at:
            raise InputError("Compare either several networks, or the groups of one.")
        targets = [target for name in options.network for target in find_targets(snapshot, name)]
        return {target.owner.name: target for target in targets}, " and ".join(options.network).replace(
            "/", " "
        )

    name = meant(snapshot, options.network[0])
    if options.by or options.split_at:
        name = _split(snapshot, name, options)
    targets = find_targets(
        snapshot, f"{name.removesuffix('/*')}/*" if networks_named(snapshot, f"{name}/*") else name
    )
    return {target.group: target for target in targets}, name.removesuffix("/*")


def recipe_like(snapshot: Snapshot, base: str) -> tuple[Job, Options]:
    """How `base` was built, for building its groups or periods in the same way."""
    owners = networks_named(snapshot, base)
    by_default = implied(snapshot, base)
    if not owners and not by_default and base != DEFAULT_NETWORK:
        find_targets(snapshot, base)  # raises the error for a name that is not known
    job, like = recipe(owners[0]) if owners else by_default or (job_named("network"), BuildOptions())
    if "by" not in type(like).model_fields:
        raise InputError(f"{base!r} is derived from another network, so it has no groups. Compare that one.")
    return job, like


def _split(snapshot: Snapshot, base: str, options: CompareOptions) -> str:
    """The name of the groups to compare, which are built like `base` and stored as networks of their own."""
    job, like = recipe_like(snapshot, base)
    if options.split_at and "split_at" not in type(like).model_fields:
        raise InputError(f"{base!r} has no times, so split_at does not apply. Name a column with by.")
    by = " ".join([*options.by, *options.split_at]).replace("/", " ")
    name = f"by {by}" if base == DEFAULT_NETWORK else f"{base.replace('/', ' ')} by {by}"
    changes = {"name": name, "by": options.by, "split_at": options.split_at, "expand": False}
    wanted = like.but(**{key: value for key, value in changes.items() if key in type(like).model_fields})
    stored = networks_named(snapshot, f"{name}/*")
    if not stored or recipe(stored[0])[1] != wanted:
        raise RebuildFirst(job, wanted)
    return name


def comparison_graph(name: str, test: Permutation, sides: list[Graph], values: Row) -> Graph:
    """With the actors behind each state and edge on each side, so that reports can leave out the few."""
    states, edges = test.state_frame(), test.to_frame()
    values = values | {
        "method": sides[0].values["method"],
        "directed": test.directed,
        "signed": sides[0].values.get("signed"),
        "scheme": test.scheme,
        "n_states": len(states),
        "significant_edges": edges["significant"].sum(),
    }
    for side, label, graph in zip("ab", test.names, sides, strict=True):
        own_edges = graph.edges if test.directed else _both_ways(graph.edges)
        states[f"actors_{side}"] = _counted(states, graph.states, ["state"], "actors")
        states[f"count_{side}"] = _counted(states, graph.states, ["state"], "count")
        edges[f"actors_{side}"] = _counted(edges, own_edges, ["source", "target"], "actors")
        values |= {f"group_{side}": label, f"actors_{side}": graph.values["actors"]}
    return Graph(name, values, states, edges, "DIFFERS", "Comparison")


def _both_ways(edges: pd.DataFrame) -> pd.DataFrame:
    turned = edges.rename(columns={"source": "target", "target": "source"})
    return pd.concat([edges, turned]).drop_duplicates(["source", "target"])


def _counted(rows: pd.DataFrame, side: pd.DataFrame, on: list[str], column: str) -> "pd.Series[int]":
    return rows[on].merge(side.reindex(columns=[*on, column]), "left", on)[column].fillna(0).astype(np.int64)
