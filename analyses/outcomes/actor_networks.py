"""A network for each learner, drawn towards the typical learner's as far as their own data are few."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from pathloom.analyses.clusters.habits import MOST_KAPPA
from pathloom.analyses.core.arrays import Floats, Ints, rownorm, run_numbers
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.build import estimate
from pathloom.analyses.network.model import BaseNetwork, Network, cell_frame, of_transitions
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.network.selection import Selection
from pathloom.analyses.network.splitting import phases_of
from pathloom.analyses.outcomes.options import ActorNetworkOptions
from pathloom.analyses.outcomes.shrinkage import Shrinkage, transitions_of
from pathloom.errors import InputError, unknown
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MOST_WEIGHTS = 20_000_000
"""The most units × edges that are spread out in one table."""
_PRIOR = 0.5
"""What the check adds to every count, so that a step which the first halves lack has a chance."""
_EDGES_DRAWN = 12
_UNITS_DRAWN = 5_000


@dataclass(frozen=True, eq=False, repr=False)
class ActorNetworks(Result):
    """Each learner's transition probabilities. It describes single people, so no report shows it.

    `to_frame()` has a row for each learner and edge, and `wide_frame()` one for each learner.
    """

    network: Network
    """The pooled network, which leans towards the busiest learners."""
    actors: tuple[str, ...]
    """The ids of the actors, or the values of the column that `unit` named."""
    fit: Shrinkage
    bits_pooled: float
    """The check: bits for each step of everyone's second half, under the first halves' pooled network."""
    bits_own: float
    """The same, under each learner's own counts plus a half."""
    bits_shrunk: float
    """The same, under each learner's shrunk network. It is below `bits_pooled` where those are of use."""
    options: ActorNetworkOptions

    @property
    def states(self) -> tuple[str, ...]:
        """The network's states, without a Start or an End that it added."""
        options = self.network.estimator.options
        return self.network.states[options.start : len(self.network.states) - options.end]

    @property
    def typical(self) -> Network:
        """The typical learner's network, in which a busy learner counts for little more than others."""
        return self._network(plain_sequences(self.network), self.fit.typical, self.network.group)

    def of(self, actor: str | int) -> Network:
        """One learner's network: their shrunk weights, with their own counts and sequences."""
        if str(actor) not in self.actors:
            raise unknown(self.options.unit, str(actor), self.actors)
        unit = self.actors.index(str(actor))
        sequences = plain_sequences(self.network)
        own = sequences.select(sequences.units(self.options.unit) == unit)
        hits, misses = self._posterior(np.array([unit]))
        return self._network(own, (hits / (hits + misses))[0], str(actor))

    def _network(self, sequences: Sequences, weights: Floats, group: str | None) -> Network:
        selection = Selection(sequences, self.network.gap, {**self.network.node_types}, [])
        plain = estimate(sequences, EstimatorOptions(), selection, group)
        # Without sequences, since a resample of them would not be shrunk as these weights are.
        return replace(plain, weights=self.fit.tally.dense(weights), source=None, notes=())

    def _counts(self, units: Ints) -> tuple[Floats, Floats]:
        """Units × edges: each unit's count of the edge, and of all its departures from the source."""
        fit = self.fit
        if len(units) * len(fit.sources) > MOST_WEIGHTS:
            raise InputError(
                f"{len(units):,} networks of {len(fit.sources):,} edges are more than the {MOST_WEIGHTS:,} "
                "weights that one table holds. Take one course at a time, or one learner with of()."
            )
        return fit.counts[units].toarray(), fit.departures[units].toarray()[:, fit.sources]

    def _posterior(self, units: Ints) -> tuple[Floats, Floats]:
        """Units × edges: the two parameters of each weight's beta distribution."""
        counts, departures = self._counts(units)
        kappa = self.fit.kappa[self.fit.sources]
        return counts + kappa * self.fit.typical, departures - counts + kappa * (1 - self.fit.typical)

    def edge_frame(self) -> pd.DataFrame:
        """A row for each edge that anyone took: its `typical_weight`, and its `pooled_weight`."""
        tally = self.fit.tally
        return cell_frame(
            self.states,
            np.divmod(tally.cells, tally.size),
            typical_weight=tally.dense(self.fit.typical),
            pooled_weight=rownorm(tally.dense(tally.total())),
        )

    def state_frame(self) -> pd.DataFrame:
        """A row for each state that is left: `kappa`, `icc`, and whether learners measurably `differ`."""
        fit = self.fit
        frame = {"state": self.states, "kappa": fit.kappa, "icc": fit.icc, "differ": fit.kappa < MOST_KAPPA}
        return pd.DataFrame(frame).iloc[np.unique(fit.sources)].reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each learner and edge. `own_share` is how much of the weight is the learner's own."""
        units = np.arange(len(self.actors))
        counts, departures = self._counts(units)
        hits, misses = self._posterior(units)
        lower, upper = _beta_interval(hits.ravel(), misses.ravel(), self.options.alpha)
        edges = self.edge_frame()
        edge = np.tile(np.arange(len(edges)), len(units))
        return pd.DataFrame(
            {
                self._id_column: pd.Index(self.actors).repeat(len(edges)),
                "source": pd.Index(edges["source"]).take(edge),
                "target": pd.Index(edges["target"]).take(edge),
                "count": counts.ravel().astype(np.int64),
                "weight": (hits / (hits + misses)).ravel(),
                "ci_lower": lower,
                "ci_upper": upper,
                "own_share": (departures / (hits + misses)).ravel(),
            }
        )

    def wide_frame(self) -> pd.DataFrame:
        """A row for each learner, with a column of weights for each edge, named as "Quiz -> Video"."""
        hits, misses = self._posterior(np.arange(len(self.actors)))
        edges = self.edge_frame()
        frame = pd.DataFrame(hits / (hits + misses), columns=edges["source"] + " -> " + edges["target"])
        frame.insert(0, self._id_column, self.actors)
        return frame

    @property
    def _id_column(self) -> str:
        return "actor" if self.options.unit == "actor" else "unit"

    def preview(self) -> pd.DataFrame:
        return self.state_frame().sort_values("icc", ascending=False, kind="stable")

    def headline(self) -> str:
        differ = self.state_frame()["differ"]
        text = (
            f"A network for each of {units_of(len(self.actors), self.options.unit)}. They differ in what "
            f"follows {differ.sum():,} of {counted(len(differ), 'state')}."
        )
        if np.isnan(self.bits_shrunk):
            return text
        return (
            f"{text} Fitted on first halves, a later step takes {self.bits_shrunk:.3f} bits, against "
            f"{self.bits_pooled:.3f} under the pooled network and {self.bits_own:.3f} under own counts alone."
        )

    def plot_kinds(self) -> Kinds:
        return {"spread": self._spread, "typical": lambda: self.typical.drawing()}

    def _spread(self) -> "Drawing":
        from pathloom.analyses.outcomes.plots import draw_spread

        fit = self.fit
        variance = fit.typical * (1 - fit.typical) * fit.icc[fit.sources]
        shown = np.argsort(-variance, kind="stable")[:_EDGES_DRAWN]
        step = -(-len(self.actors) // min(_UNITS_DRAWN, MOST_WEIGHTS // len(variance)))
        hits, misses = self._posterior(np.arange(0, len(self.actors), step))
        return draw_spread(self.edge_frame().iloc[shown], (hits / (hits + misses))[:, shown], len(variance))


def _beta_interval(hits: Floats, misses: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Equal tails. Most learners share their counts with others, so each pair is inverted only once."""
    pair, distinct = pd.factorize(hits + 1j * misses)
    certain = distinct.imag <= 1e-9  # the only edge out of its state
    lower, upper = (
        np.where(certain, 1.0, betaincinv(distinct.real, distinct.imag, tail))[pair]
        for tail in (alpha / 2, 1 - alpha / 2)
    )
    return lower, upper


def fit_actor_networks(network: BaseNetwork, options: ActorNetworkOptions) -> ActorNetworks:
    sequences = plain_sequences(network)
    labels = sequences.unit_labels(options.unit)
    if labels is None:
        raise InputError("A sequence is too short for a network of its own. Set unit to actor or a column.")
    if len(labels.labels) < 2:
        raise InputError(f"A typical network needs several of them, and there is only one {options.unit}.")
    tally = transitions_of(sequences, labels.codes)
    if not len(tally.cells):
        raise InputError("The network has no transitions. A longer gap may join its events.")
    pooled, own, shrunk = _bits_on_later_steps(sequences, labels, options.unit)
    notes = []
    if np.isnan(shrunk):
        notes.append(Note("The sequences are too short to check these networks on later steps."))
    elif shrunk > pooled - 5e-4:
        notes.append(
            Note(
                "These networks predict later steps no better than the pooled one: {shrunk:.3f} bits against "
                "{pooled:.3f}. Do not read much into the differences between them.",
                shrunk=shrunk,
                pooled=pooled,
            )
        )
    fit = Shrinkage.of(tally)
    return ActorNetworks(
        of_transitions(network), tuple(labels.names), fit, pooled, own, shrunk, options, notes=tuple(notes)
    )


def _bits_on_later_steps(sequences: Sequences, labels: Coded, unit: str) -> list[float]:
    """Fit on each unit's first half, and score the second: pooled, by own counts, and shrunk."""
    half = phases_of(sequences, 2, unit).codes
    first, second = (
        transitions_of(sequences.with_codes(np.where(half == part, sequences.codes, MISSING)), labels.codes)
        for part in (0, 1)
    )
    if not len(first.cells) or not len(second.cells):
        return [np.nan] * 3
    fit = Shrinkage.of(first)
    who = run_numbers(second.offsets)
    cell = second.cells[second.columns]
    source, target = np.divmod(cell, first.size)
    column = np.minimum(np.searchsorted(first.cells, cell), len(first.cells) - 1)
    counts = np.where(first.cells[column] == cell, fit.counts[who, column], 0)
    departures = fit.departures[who, source]

    totals = first.dense(first.total())
    pooled = rownorm(totals + _PRIOR)
    typical = rownorm(first.dense(fit.typical) * totals.sum(axis=1, keepdims=True) + _PRIOR)
    kappa = fit.kappa[source]
    chances = (
        pooled[source, target],
        (counts + _PRIOR) / (departures + _PRIOR * first.size),
        (counts + kappa * typical[source, target]) / (departures + kappa),
    )
    return [float(-np.average(np.log2(chance), weights=second.values)) for chance in chances]
