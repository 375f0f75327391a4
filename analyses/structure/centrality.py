"""Which states matter: the centralities of one network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, is_constant, reachable
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.structure.measures import Measurer
from pathloom.analyses.structure.options import EDGE_BETWEENNESS, MEASURES, SIGNED_MEASURES, CentralityOptions
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class Centralities(Result):
    """How central each state of a network is, by one or more measures."""

    network: BaseNetwork
    """The network that was analysed."""
    values: Mapping[str, Floats]
    """By measure, a value for each of the network's states. NaN is undefined."""
    edge_betweenness: Floats | None = None
    """States × states, if that measure was named."""

    def headline(self) -> str:
        if not self.values:
            return f"The betweenness of {counted(len(self.network.edges()[0]), 'edge')}."
        return f"Centralities of {counted(len(self.network.states), self.network.node)}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each state, or for each edge if edge_betweenness is the only measure."""
        return self.network.state_frame(**self.values) if self.values else self.edge_frame()

    def edge_frame(self) -> pd.DataFrame:
        """A row for each edge, with its `edge_betweenness`."""
        if self.edge_betweenness is None:
            raise InputError("The edges have no centrality here. Name edge_betweenness in measures.")
        return self.network.edge_frame(edge_betweenness=self.edge_betweenness)

    def preview(self) -> pd.DataFrame:
        first = next(iter(self.values), EDGE_BETWEENNESS)
        return self.to_frame().sort_values(first, ascending=False, kind="stable")

    def drawing(self) -> "Drawing":
        from pathloom.analyses.structure.plots import draw_centralities

        if not self.values:
            edges = self.edge_frame().assign(weight=lambda frame: frame[EDGE_BETWEENNESS])
            return self.network.drawing(edges=edges[edges["weight"] > 0])
        return draw_centralities(self.to_frame())


def every_measure(network: BaseNetwork) -> tuple[str, ...]:
    """The names of the centralities that this kind of network has."""
    return SIGNED_MEASURES if network.signed else MEASURES


def measures_of_replicates(
    network: BaseNetwork, asked: Sequence[str], default: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The measures to compute on each resample, and notes. A measure that needs the whole fit is refused."""
    if EDGE_BETWEENNESS in asked:
        raise InputError(
            "edge_betweenness is resampled as the weights of a network. Give this analysis the result of "
            "edge_betweenness(), or a network that is built with the scaling betweenness."
        )
    measures, notes = chosen_measures(network, asked, default)
    if fitted := [name for name in asked if name in network.fitted_measures()]:
        raise InputError(f"Only the bootstrap resamples {fitted[0]}. Choose another measure.")
    return [name for name in measures if name not in network.fitted_measures()], notes


def chosen_measures(
    network: BaseNetwork, asked: Sequence[str], default: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The measures to compute, and notes on those that would mislead on this network."""
    if tuple(asked) == (EDGE_BETWEENNESS,):
        return [], []
    offered = every_measure(network)
    asked = [name for name in asked if name != EDGE_BETWEENNESS]
    asked = offered if tuple(asked) == MEASURES else asked
    if foreign := [name for name in asked if name not in offered]:
        raise InputError(f"This network has no {foreign[0]}. Choose from {listing(offered)}.")
    stochastic = isinstance(network, Network) and network.estimator.stochastic
    measures = list(asked) or [
        name for name in default if name in offered and not (stochastic and name == "out_strength")
    ]
    notes: list[str] = []
    if stochastic and "out_strength" in measures:
        notes.append(
            Note(
                "Each row of this network sums to 1, so out_strength is 1 minus the self-loop. It does not "
                "measure activity: use a frequency network for that."
            )
        )
    return measures, notes


def measure_centralities(
    network: BaseNetwork, options: CentralityOptions, known: Mapping[str, Floats] | None = None
) -> Centralities:
    """The chosen measures. Those that are already `known`, from GDS, are taken as they are."""
    measures, notes = chosen_measures(network, options.measures, every_measure(network))
    measurer = Measurer(network.weights[None], options, directed=network.directed, signed=network.signed)
    known = {**network.fitted_measures(), **(known or {})}
    values = {name: known[name] if name in known else measurer.measure([name])[name][0] for name in measures}
    if "diffusion" in values and np.isnan(values["diffusion"]).all():
        notes.append(
            Note("Diffusion is too large for a number here. Scale the weights, or use a relative network.")
        )
    if any(name.startswith("closeness") for name in measures):
        notes += _notes_on_reach(network, options)
    of_edges = measurer.edge_betweenness()[0] if EDGE_BETWEENNESS in options.measures else None
    if options.normalize:
        values = {name: _rescaled(scores) for name, scores in values.items()}
        of_edges = None if of_edges is None else _rescaled(of_edges.ravel()).reshape(of_edges.shape)
    return Centralities(network, values, of_edges, notes=tuple(notes))


def _notes_on_reach(network: BaseNetwork, options: CentralityOptions) -> list[str]:
    edge = (network.weights != 0) & ~np.eye(len(network.states), dtype=bool)
    linked = edge.any(axis=0) | edge.any(axis=1)
    if reachable(edge)[np.ix_(linked, linked)].all():
        return []
    node = Plain(network.node)
    if options.unreachable == "count":
        return [Note("Some {node}s cannot reach others, which lowers their closeness.", node=node)]
    return [
        Note(
            "Some {node}s cannot reach others. Closeness ignores what a {node} cannot reach, so it favours "
            "{node}s that reach few.",
            node=node,
        )
    ]


def _rescaled(scores: Floats) -> Floats:
    """The scores rescaled to run from 0 to 1, or NaN if all are equal."""
    if is_constant(scores):
        return np.full(len(scores), np.nan)
    return np.asarray((scores - np.nanmin(scores)) / (np.nanmax(scores) - np.nanmin(scores)))
