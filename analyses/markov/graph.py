"""A network whose nodes are paths, held as tables, since few of its pairs are edges."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints, offsets_of, rownorm
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.markov.paths import Layer, Paths
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.states import MAX_STATES
from pathloom.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


ARROW = " -> "


@dataclass(frozen=True, eq=False, repr=False)
class PathNetwork(Result):
    """A network whose nodes are paths: a state with the states before it, oldest first, as in `A -> B`."""

    nodes: pd.DataFrame
    """A row for each node: `state` (its name), `order`, `last_state`, `count` and `actors`."""
    edges: pd.DataFrame
    """A row for each edge: `source`, `target`, `weight`, `count`, `actors`, `order` (of the source),
    `next_state`, and `first_order_weight`, the chance of the same step in a network without memory."""

    @property
    def n_nodes(self) -> int:
        """How many nodes the network has."""
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """How many edges the network has."""
        return len(self.edges)

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"n_nodes": self.n_nodes, "n_edges": self.n_edges}

    def to_frame(self) -> pd.DataFrame:
        return self.edges.copy()

    def preview(self) -> pd.DataFrame:
        ordered = self.edges.assign(plain=self.edges["order"] == 1).sort_values(
            ["plain", "count"], ascending=[True, False], kind="stable"
        )
        return ordered[["source", "next_state", "weight", "first_order_weight", "count", "actors"]]

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.markov.plots import draw_path_network, draw_shifts

        return {
            "network": lambda: draw_path_network(self.nodes, self.edges),
            "shifts": lambda: draw_shifts(self.edges),
        }

    def plot_shifts(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """The steps whose probability differs most after a longer past."""
        return self.plot("shifts", **options)

    def to_network(self) -> Network:
        """The same network as a `Network` without sequences, for centralities, communities or entropy."""
        if self.n_nodes > MAX_STATES:
            raise InputError(
                f"There are {self.n_nodes:,} nodes, and a network holds at most {MAX_STATES:,}. "
                "Lower the order."
            )
        names = pd.Index(self.nodes["state"])
        counts = np.zeros((self.n_nodes, self.n_nodes))
        sources = names.get_indexer(self.edges["source"])
        targets = names.get_indexer(self.edges["target"])
        counts[sources, targets] = self.edges["count"]
        return Network(
            tuple(names), rownorm(counts), np.zeros(self.n_nodes), counts, Estimator(EstimatorOptions()), 0
        )


def first_numbers(layers: Sequence[Layer]) -> Ints:
    """The number of each layer's first path, where the paths of all layers are numbered in one run."""
    return offsets_of(np.array([len(layer) for layer in layers]))


def path_tables(
    paths: Paths, layers: Sequence[Layer], steps: Ints, targets: Ints, weights: Floats
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of nodes and edges of a `PathNetwork`.

    Each path in `steps` is an edge, from the path's context to its entry in `targets`. Both hold numbers of
    paths, as `first_numbers` counts them.
    """
    first = first_numbers(layers)
    context = np.concatenate([layer.context + first[k - 1] for k, layer in enumerate(layers)])
    last = np.concatenate([layer.last for layer in layers])
    counts = np.concatenate([layer.counts for layer in layers])
    actors = np.concatenate([paths.actors_of(layer) for layer in layers])
    length = np.repeat(np.arange(len(layers)) + 1, np.diff(first))
    # The first-order probability of each path's last step, which it shares with its suffix.
    first_order = [np.zeros(len(layers[0])), layers[1].probabilities(layers[1].counts)]
    for layer in layers[2:]:
        first_order.append(first_order[-1][layer.suffix])

    sources = context[steps]
    used, place = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    states = pd.Index(paths.states, dtype="str")
    names = _names(states, used, context, last, length)
    nodes = {"state": names, "order": length[used], "last_state": states.take(last[used])}
    edges = {
        "source": names.take(place[: len(steps)]),
        "target": names.take(place[len(steps) :]),
        "weight": weights,
        "order": length[sources],
        "next_state": states.take(last[steps]),
        "first_order_weight": np.concatenate(first_order)[steps],
    }
    return (
        pd.DataFrame(nodes | {"count": counts[used], "actors": actors[used]}),
        pd.DataFrame(edges | {"count": counts[steps], "actors": actors[steps]}),
    )


def _names(states: "pd.Index[str]", used: Ints, context: Ints, last: Ints, length: Ints) -> "pd.Index[str]":
    """The name of each path in `used`, built from its last state backwards.

    A state that holds an arrow or a quote is quoted, so that two paths never get one name.
    """
    parts = pd.Index([json.dumps(s, ensure_ascii=False) if "->" in s or '"' in s else s for s in states])
    names = parts.take(last[used])
    while (longer := length[used] > 1).any():
        used = np.where(longer, context[used], used)
        names = names.where(~longer, parts.take(last[used]) + ARROW + names)
    return names
