"""Compare groups, periods or stored networks, and store the difference networks."""

import numpy as np
import pandas as pd

from pathloom.analyses.network.model import Network
from pathloom.analyses.options.validation import PermutationOptions
from pathloom.analyses.validation.permutation import Permutation, compare_groups
from pathloom.cypher.datasets import check_name
from pathloom.cypher.networks import Graph
from pathloom.cypher.views import read_graph
from pathloom.errors import InputError, unknown
from pathloom.service.catalog import job_named
from pathloom.service.catalog.networks import DEFAULT_NETWORK, BuildOptions, CompareOptions
from pathloom.service.jobs.context import New, Outcome, Snapshot, findings_of
from pathloom.service.jobs.targets import RebuildFirst, Target, find_targets, networks_named, recipe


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
    networks = {group: target.network() for group, target in sides.items()}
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
        graph = _graph(
            own_name, test, [sides[group] for group in test.names], networks[test.names[0]], values
        )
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

    [name] = options.network
    if options.by or options.split_at:
        name = _split(snapshot, name, options)
    targets = find_targets(
        snapshot, f"{name.removesuffix('/*')}/*" if networks_named(snapshot, f"{name}/*") else name
    )
    return {target.group: target for target in targets}, name.removesuffix("/*")


def _split(snapshot: Snapshot, base: str, options: CompareOptions) -> str:
    """The name of the groups to compare, which are built like `base` and stored as networks of their own."""
    owners = networks_named(snapshot, base)
    if not owners and base != DEFAULT_NETWORK:
        find_targets(snapshot, base)
    job, like = recipe(owners[0]) if owners else (job_named("network"), BuildOptions())
    if "by" not in type(like).model_fields:
        raise InputError(f"{base!r} is derived from another network, so it has no groups. Compare that one.")
    by = " ".join([*options.by, *options.split_at]).replace("/", " ")
    name = f"by {by}" if base == DEFAULT_NETWORK else f"{base.replace('/', ' ')} by {by}"
    changes = {"name": name, "by": options.by, "split_at": options.split_at, "expand": False}
    wanted = like.but(**{key: value for key, value in changes.items() if key in type(like).model_fields})
    stored = networks_named(snapshot, f"{name}/*")
    if not stored or recipe(stored[0])[1] != wanted:
        raise RebuildFirst(job, wanted)
    return name


def _graph(
    name: str, test: Permutation, sides: list[Target], first: Network, values: dict[str, object]
) -> Graph:
    """With how many actors each state and edge rests on, on each side, so that reports can leave out the few."""
    states, edges = test.state_frame(), test.to_frame()
    for side, target in zip("ab", sides, strict=True):
        own_states, own_edges = read_graph(target.snapshot.database, target.owner)
        if not test.directed:
            own_edges = _both_ways(own_edges)
        states[f"actors_{side}"] = _actors(states, own_states, ["state"])
        edges[f"actors_{side}"] = _actors(edges, own_edges, ["source", "target"])
    values |= {
        "method": first.method,
        "directed": test.directed,
        "scheme": test.scheme,
        "n_states": len(states),
        "significant_edges": edges["significant"].sum(),
    }
    for side, label, target in zip("ab", test.names, sides, strict=True):
        values |= {f"group_{side}": label, f"actors_{side}": target.owner.properties["actors"]}
    links = [
        ("COMPARES", target.owner.name, {"side": side}) for side, target in zip("ab", sides, strict=True)
    ]
    return Graph(name, values, states, edges, "DIFFERS", "Comparison", links=links)


def _both_ways(edges: pd.DataFrame) -> pd.DataFrame:
    turned = edges.rename(columns={"source": "target", "target": "source"})
    return pd.concat([edges, turned]).drop_duplicates(["source", "target"])


def _actors(rows: pd.DataFrame, side: pd.DataFrame, on: list[str]) -> "pd.Series[int]":
    return (
        rows[on].merge(side.reindex(columns=[*on, "actors"]), "left", on)["actors"].fillna(0).astype(np.int64)
    )
