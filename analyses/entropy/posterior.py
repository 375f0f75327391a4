"""Draws of a chain from its posterior, and the entropies of each draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from pathloom.analyses.arrays import Floats, Ints, divide, owners, rownorm
from pathloom.analyses.coded import Coded
from pathloom.analyses.entropy.chain import stationary_of
from pathloom.analyses.network.model import Network
from pathloom.analyses.options.entropy import BayesOptions
from pathloom.analyses.parallel import generator
from pathloom.errors import InputError

FEWEST_UNITS = 5
_MANY_UNITS = 1_000
"""Beyond this, widening adds under 0.2% to an interval, and a shape of 1 is several times quicker to draw."""


@dataclass(frozen=True, slots=True, eq=False)
class Units:
    """The independent units of a network that have a transition."""

    counts: csr_array
    """Units × the K² cells."""
    labels: Coded

    @staticmethod
    def of(network: Network, unit: str) -> "Units":
        sequences = network.sequences
        labels = sequences.unit_labels(unit)
        if labels is None:
            labels = Coded.of(list(map(str, sequences.numbers.tolist())))
        tally = network.estimator.tally(sequences, labels.codes)
        shape = (tally.n_units, tally.size**2)
        active = np.flatnonzero(np.diff(tally.offsets))
        counts = csr_array((tally.values, tally.cells[tally.columns], tally.offsets), shape=shape)
        return Units(counts[active], Coded(active, labels.labels))

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, slots=True, eq=False)
class Weighting:
    """A Bayesian bootstrap (Rubin, 1981): each draw gives every unit a random weight.

    Groups that share units draw the same weights from one stream, so that their difference is paired.
    """

    counts: csr_array
    shapes: Floats
    members: Ints
    stream: int

    def draw(self, seed: int, block: int, draws: int) -> Floats:
        rng = generator(seed, 1, self.stream, block)
        weights = rng.standard_gamma(self.shapes, (draws, len(self.shapes)))[:, self.members]
        return np.asarray(len(self.members) * rownorm(weights) @ self.counts)


def _shape(n: int) -> float:
    """Gamma weights of shape 1 spread a mean of few units too little. (n - 4)/n gives Student's variance."""
    return 1.0 if n > _MANY_UNITS else max(n - 4, 1) / max(n, 1)


def weightings(groups: Sequence[Units], streams: Sequence[int]) -> list[Weighting]:
    pooled = Coded.concat([units.labels for units in groups]).compact()
    members = np.split(pooled.codes, np.cumsum([len(units) for units in groups])[:-1])
    own = [np.full(len(units), _shape(len(units))) for units in groups]
    if len(pooled.labels) == len(pooled):
        return [
            Weighting(units.counts, shapes, np.arange(len(units)), stream)
            for units, shapes, stream in zip(groups, own, streams, strict=True)
        ]
    shapes = np.ones(len(pooled.labels))
    for at, theirs in zip(members, own, strict=True):
        if len(at) >= FEWEST_UNITS:
            shapes[at] = np.minimum(shapes[at], theirs)
    return [Weighting(units.counts, shapes, at, 0) for units, at in zip(groups, members, strict=True)]


def _summed(counts: csr_array, width: int) -> csr_array:
    """Each run of `width` columns added up."""
    totals = csr_array(
        (counts.data, counts.indices // width, counts.indptr),
        (counts.shape[0], counts.shape[1] // width),
        copy=True,
    )
    totals.sum_duplicates()
    return totals


def _shortfall(counts: csr_array, width: int) -> Floats:
    """How far habits pull each term -p·ln p of a draw below the population's. A row has `width` cells.

    The term is concave, so a variance V in p lowers it by V/2p: once in the sample, and again in the draws
    around it. Only the variance beyond that of independent steps counts, so without habits this vanishes.
    Among n units, V is n/(n - 1) of their scatter in the sample, and n/(n - 3) of it in the widened draws.
    """
    by_row = _summed(counts, width)
    cells, totals = counts.sum(axis=0), np.repeat(by_row.sum(axis=0), width)
    p = divide(cells, totals, empty=0.0)
    own_totals = by_row[owners(counts.indptr), counts.indices // width]
    squares, products = (
        np.bincount(counts.indices, counts.data * other, len(p)) for other in (counts.data, own_totals)
    )
    scatter = squares - 2 * p * products + p * p * np.repeat(by_row.power(2).sum(axis=0), width)
    n = counts.shape[0]
    scatter *= (n / (n - 1) + n / (n - 3)) / 2
    return divide(scatter - cells * (1 - p), cells * totals, empty=0.0).reshape(-1, width)


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    options: BayesOptions
    shapes: Floats
    """K × K gamma shapes: the prior, with the counts too where single transitions are the units."""
    weighting: Weighting | None
    shortfall: tuple[Floats, Floats] | None
    """What habits take from the terms of the rows' entropies, and from those of the stationary entropy."""
    stream: int
    marked: bool
    """Whether there is a Start or an End. No prior may lead into the one or out of the other."""

    @staticmethod
    def of(network: Network, options: BayesOptions, weighting: Weighting | None, stream: int) -> "Model":
        built = network.estimator.options
        if built.method not in ("relative", "frequency") or built.weighted or (built.window or 1) > 1:
            raise InputError(
                "The Bayesian estimate needs plain counts of transitions. Build the network with the method "
                "relative or frequency, unweighted and without windows."
            )
        if not network.counts.any():
            raise InputError("The network has no transitions, so the estimate would be the prior alone.")
        if weighting and len(weighting.members) < FEWEST_UNITS:
            raise InputError(
                f"Intervals over units ({options.unit}) need at least {FEWEST_UNITS}, and the network has "
                f"{len(weighting.members)}. Set unit to transition to describe only those in the data."
            )
        prior = np.full(network.counts.shape, options.prior)
        if built.start:
            prior[:, 0] = 0
        if built.end:
            prior[-1] = 0
        if built.start and built.end:
            prior[0, -1] = 0
        marked, size = built.start or built.end, len(prior)
        if not weighting:
            return Model(options, prior + network.counts, None, None, stream, marked)
        shortfall = _shortfall(weighting.counts, size), _shortfall(_summed(weighting.counts, size), size)[0]
        return Model(options, prior, weighting, shortfall, stream, marked)


def _raised(terms: Floats, shortfall: Floats) -> Floats:
    """Terms of an entropy with their shortfall, kept within what an entropy can be."""
    terms = np.maximum(terms + shortfall, 0)
    totals = terms.sum(axis=-1, keepdims=True)
    return terms * np.minimum(divide(np.log(terms.shape[-1]), totals, empty=1.0), 1)


def draw_entropies(model: Model, block: tuple[int, int]) -> dict[str, Floats]:
    """Every quantity of some draws, with a row for each draw."""
    (number, draws), options = block, model.options
    rng = generator(options.seed, 0, model.stream, number)
    mass = rng.standard_gamma(model.shapes, (draws, *model.shapes.shape))
    if model.weighting:
        mass += model.weighting.draw(options.seed, number, draws).reshape(mass.shape)
    probabilities, nats = rownorm(mass), np.log(options.base)
    weights = rownorm(mass.sum(axis=2)) if model.marked else stationary_of(probabilities)
    terms, overall = entr(probabilities), entr(weights)
    if model.shortfall:
        terms, overall = _raised(terms, model.shortfall[0]), _raised(overall, model.shortfall[1])
    terms /= nats
    contribution = weights[:, :, None] * terms
    rate = contribution.sum(axis=(1, 2))
    spread = np.full(draws, np.nan) if model.marked else overall.sum(axis=1) / nats
    return {
        "entropy_rate": rate,
        "stationary_entropy": spread,
        "redundancy": np.maximum(spread - rate, 0),
        "stationary": weights,
        "row_entropy": np.where(mass.any(axis=2), terms.sum(axis=2), np.nan),
        "contribution": contribution,
        "share": rownorm(contribution.reshape(draws, -1)).reshape(mass.shape),
    }
