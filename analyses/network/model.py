"""The network classes, which every analysis of a network accepts."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools, Floats, Ints, rownorm
from pathloom.analyses.core.result import Grouped, Kinds, Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.data.sessions import GapCut
from pathloom.analyses.network.actor_counts import ActorCounts
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.tally import Tally
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing
    from pathloom.analyses.data.surveys import Survey


@dataclass(frozen=True, eq=False, repr=False)
class BaseNetwork(Result):
    """Any network, of events or of a survey: its states and the weights between them."""

    signed: ClassVar[bool] = False
    """Whether weights may be negative."""
    node: ClassVar[str] = "state"
    """What its states are called in a sentence."""

    states: tuple[str, ...]
    """The names of the nodes, in the order of the rows and columns of `weights`."""
    weights: Floats
    """States × states, with the source in the row and the target in the column. Zero is no edge."""
    group: str | None = field(default=None, kw_only=True)
    """The name of its group, if it is one of several networks from a split."""
    node_types: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """In a heterogeneous network, the type of actor behind each state."""

    @property
    @abstractmethod
    def method(self) -> str:
        """How the weights were estimated, such as "relative" or "glasso"."""

    @property
    @abstractmethod
    def directed(self) -> bool:
        """Whether an edge has a direction."""

    @property
    @abstractmethod
    def cases(self) -> "Sequences | Survey":
        """The data that it was estimated from, and that resampling draws from."""

    def cases_for(self, unit: str) -> "Sequences | ActorCounts | Survey":
        """The cases that it takes to resample this unit."""
        return self.cases

    @property
    def cells(self) -> Bools:
        """The cells of `weights` that are compared and tested."""
        return np.ones(self.weights.shape, dtype=bool)

    @abstractmethod
    def with_edges(self, kept: Bools) -> Self:
        """A copy with only the edges that are marked in `kept`."""

    @abstractmethod
    def drawing(self, states: pd.DataFrame | None = None, edges: pd.DataFrame | None = None) -> "Drawing": ...

    def plot_kinds(self) -> Kinds:
        return {"network": self.drawing, "heatmap": self._heatmap}

    def _heatmap(self) -> "Drawing":
        from pathloom.analyses.core.heatmap import draw_heatmap

        rows, columns = np.nonzero(np.ones(self.weights.shape))
        cells = cell_frame(self.states, (rows, columns), weight=self.weights)
        label = self.weight_name().capitalize()
        return draw_heatmap(cells, "weight", label=label, signed=self.signed, directed=self.directed)

    def weight_name(self) -> str:
        """What a weight is, in a word or two for a legend."""
        return "association" if self.signed else "weight"

    def colors(self) -> dict[str, str]:
        """The colour of each state in every plot. Pass it as `colors` to give another network the same."""
        from pathloom.analyses.core.palette import state_colors

        return state_colors(self.states)

    def plotted_network(self) -> Self:
        return self

    def fitted_measures(self) -> dict[str, Floats]:
        """The centralities that come from the fit, and not from the weights."""
        return {}

    def edges(self) -> tuple[Ints, Ints]:
        """The rows and columns of the non-zero cells; for an undirected network, those with row ≤ column."""
        rows, columns = np.nonzero(self.weights if self.directed else np.triu(self.weights))
        return rows, columns

    def edge_frame(self, **matrices: NDArray[Any]) -> pd.DataFrame:
        """A row for each edge: its ends, its weight, and its entry in each of these K × K matrices."""
        return cell_frame(self.states, self.edges(), weight=self.weights, **matrices)

    def state_frame(self, **columns: NDArray[Any]) -> pd.DataFrame:
        """A row for each state: its name, its type if it has one, and these columns."""
        types = {"type": [self.node_types.get(state) for state in self.states]} if self.node_types else {}
        return pd.DataFrame({"state": self.states, **types, **columns})


@dataclass(frozen=True, eq=False, repr=False)
class Network(BaseNetwork):
    """A network of the transitions or co-occurrences in sequences of events."""

    initial: Floats
    """The share of sequences that begin in each state."""
    counts: Floats
    """The sums behind the weights, before any normalising, scaling or threshold."""
    estimator: Estimator
    """The method and options by which the sequences became weights."""
    n_sequences: int
    """How many sequences were counted."""
    unenrolled: int | None = field(default=None, kw_only=True)
    """How many actors count as learners without an enrolment. None unless roles have left the staff out."""
    gap: float | None = None
    """The longest pause within a sequence, in seconds. None if no pause ended a sequence."""
    cut: GapCut | None = None
    """How often the gap cut the whole log. None if the log has no times."""
    source: Sequences | ActorCounts | None = None
    """The sequences that were counted, or each actor's counts. None if only the weights were read."""

    @property
    def method(self) -> str:
        """How the weights were estimated, such as "relative" or "glasso"."""
        return self.estimator.options.method

    @property
    def directed(self) -> bool:
        """Whether an edge has a direction."""
        return self.estimator.directed

    @property
    def sequences(self) -> Sequences:
        """The sequences that were counted. A large dataset's are pulled when they are first asked for."""
        if isinstance(self.source, Sequences):
            return self.source
        if self.source is None or self.source.pull is None:
            raise InputError("This analysis needs the network's sequences, and it holds only weights.")
        return self.source.pull()

    @property
    def cases(self) -> Sequences:
        return self.sequences

    def cases_for(self, unit: str) -> Sequences | ActorCounts:
        """The cases that it takes to resample this unit: the actors' counts where those are enough."""
        return self.source if unit == "actor" and isinstance(self.source, ActorCounts) else self.sequences

    def tally(self, unit: str, rows: Ints) -> Tally:
        """The statistics of some rows, where `rows` numbers the row of each of `cases_for(unit)`."""
        cases = self.cases_for(unit)
        if isinstance(cases, ActorCounts):
            return cases.steps.merged(rows)
        return self.estimator.tally(cases, rows)

    @cached_property
    def by_actor(self) -> ActorCounts:
        """What each actor adds to each state and edge."""
        cases = self.cases_for("actor")
        return cases if isinstance(cases, ActorCounts) else ActorCounts.of(cases, self.estimator)

    def with_edges(self, kept: Bools) -> Self:
        """A copy with only the edges that are marked in `kept`. Its resamples have only those edges too."""
        return replace(
            self, weights=self.weights * kept, estimator=replace(self.estimator, kept=kept), notes=()
        )

    @cached_property
    def edge_actors(self) -> Ints:
        """States × states: how many different actors contributed to each edge."""
        tally = self.tally("actor", self.cases_for("actor").units("actor"))
        return tally.dense(tally.support()).astype(np.int64)

    def headline(self) -> str:
        kind = self.method.replace("_", "-").capitalize()
        return (
            f"{kind} network of {counted(len(self.states), 'state')} and "
            f"{counted(len(self.edges()[0]), 'edge')}, from {counted(self.n_sequences, 'sequence')}."
        ) + self._gap_line()

    def _gap_line(self) -> str:
        if self.cut is None:
            return ""
        if self.group is None:
            return f" {self.cut.summary()}"
        if self.gap is None:
            return ""
        # The cut's counts are the whole log's, and would be mistaken for the group's.
        return f" The gap of {self.gap:g} s cut {self.cut.share:.0%} of the log's pairs."

    def to_frame(self) -> pd.DataFrame:
        return self.edge_frame(count=self.counts)

    def preview(self) -> pd.DataFrame:
        return self.to_frame().sort_values("count", ascending=False, kind="stable")

    def drawing(self, states: pd.DataFrame | None = None, edges: pd.DataFrame | None = None) -> "Drawing":
        """The network's plot, optionally from frames with more columns for `draw_network` to show."""
        from pathloom.analyses.network.plots import draw_network

        states = self.state_frame() if states is None else states
        edges = self.edge_frame() if edges is None else edges
        return draw_network(
            states.assign(initial=self.initial),
            edges.assign(directed=self.directed),
            meaning=self.weight_name(),
        )

    def weight_name(self) -> str:
        edges = self.weights > 0
        if self.method == "relative" and np.allclose(self.weights[edges], rownorm(self.counts)[edges]):
            return "probability"
        return "count" if np.array_equal(self.weights[edges], self.counts[edges]) else "weight"

    def panel_size(self) -> str:
        sequences = counted(self.n_sequences, "sequence")
        actors = 0 if self.source is None else len(np.unique(self.source.actor.codes))
        if actors in (0, self.n_sequences):
            return f"n = {sequences}" if self.n_sequences else ""
        return f"n = {counted(actors, 'actor')}, {sequences}"


@dataclass(frozen=True, eq=False, repr=False)
class MixedNetwork(Grouped[Network]):
    """Windowed transitions and co-occurrence over the same states, drawn together."""

    @property
    def transition(self) -> Network:
        """The directed network of transitions between windows."""
        return self["transition"]

    @property
    def cooccurrence(self) -> Network:
        """The undirected network of states that share a window."""
        return self["cooccurrence"]

    def plot_kinds(self) -> Kinds:
        return {"network": self._overlaid, "panels": self.panels, "heatmap": lambda: self.panels("heatmap")}

    def _overlaid(self) -> "Drawing":
        from pathloom.analyses.network.plots import draw_network

        edges = [
            network.edge_frame().assign(directed=network.directed, underlay=network is self.cooccurrence)
            for network in self.values()
        ]
        return draw_network(self.transition.state_frame(initial=self.transition.initial), pd.concat(edges))


NOT_TRANSITIONS = "This analysis takes a network of transitions, and this is one of associations in a survey."


def of_transitions(network: BaseNetwork) -> Network:
    """The network, if it is one of events. A survey's network is refused."""
    if not isinstance(network, Network):
        raise InputError(NOT_TRANSITIONS)
    return network


def cell_frame(states: tuple[str, ...], cells: tuple[Ints, Ints], **matrices: NDArray[Any]) -> pd.DataFrame:
    """A row for each of some cells: `source`, `target`, and its entry in each matrix."""
    names = pd.Index(states)
    entries = {name: matrix[cells] for name, matrix in matrices.items()}
    return pd.DataFrame({"source": names.take(cells[0]), "target": names.take(cells[1]), **entries})
