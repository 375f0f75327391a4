"""The sides of a comparison as rows for the test by learner, and what each kind of network is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathloom.analyses.comparison.pooling import pooled_tally, require_pairs, unit_numbers
from pathloom.analyses.comparison.scores import Fit, Rows, Sparse
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide, offsets_of, run_numbers
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.resampling.dealing import Dealing


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """The cells that are tested, and how their shares become the weights of a network."""

    estimator: Estimator
    """Without its threshold or pruning, which would make a small difference at the cut look large."""
    tallied: Tally
    """With no rows: only which cells any side has."""
    tested: Ints
    """Positions among the tallied cells. Of an undirected network, they are those with row <= column."""
    mirror: Ints
    """For each tallied cell, the position among `tested` that stands for it."""
    as_shares: bool = False
    """Whether the network's scaling is left out, so that the weights are the shares themselves."""

    @staticmethod
    def of(tally: Tally, estimator: Estimator) -> "Cells":
        source, target = np.divmod(tally.cells, tally.size)
        turned = tally.cells if estimator.directed else np.minimum(tally.cells, target * tally.size + source)
        _, tested, mirror = np.unique(turned, return_index=True, return_inverse=True)
        plain = Estimator(estimator.options.but(threshold=0.0))
        empty = replace(tally, offsets=tally.offsets[:1], columns=tally.columns[:0], values=tally.values[:0])
        return Cells(plain, empty, tested, mirror)

    @property
    def scaled(self) -> bool:
        """Whether a weight depends on other rows' edges, and so is no share that a score could test."""
        return not self.as_shares and self._rescaled

    @property
    def _rescaled(self) -> bool:
        return bool(set(self.estimator.options.scaling) - {"normalize"})

    def unscaled(self) -> "Cells":
        """The same cells, with their shares for weights."""
        return replace(self, as_shares=True)

    @property
    def trials(self) -> str:
        """What a cell's sum is divided by.

        Probabilities are shares of the "departures" from their source. Counts grow with the number of
        "units", so their means are compared. Scaled counts depend only on their shares of "all" counts.
        """
        options = self.estimator.options
        if options.method == "relative" or options.scaling[:1] == ("normalize",):
            return "departures"
        return "all" if self._rescaled else "units"

    @property
    def sources(self) -> Ints:
        return self.tallied.cells[self.tested] // self.tallied.size

    @property
    def family(self) -> Ints:
        return self.sources if self.trials == "departures" else np.zeros(len(self.tested), dtype=np.int64)

    def weights(self, shares: Floats) -> Floats:
        """From shares of any shape whose last axis is the tested cells."""
        if self.trials == "units" or (self.as_shares and self.trials == "all"):
            return shares
        sums = shares.reshape(-1, shares.shape[-1])
        if self.as_shares:
            return Estimator(EstimatorOptions()).finish(sums, self.tallied).reshape(shares.shape)
        if self.estimator.directed:
            return self.estimator.finish(sums, self.tallied).reshape(shares.shape)
        return self.estimator.finish(sums[:, self.mirror], self.tallied)[:, self.tested].reshape(shares.shape)

    def dense(self, by_cell: Floats, fill: float = 0.0) -> Floats:
        return self.tallied.dense(by_cell[..., self.mirror], fill)


@dataclass(frozen=True, eq=False)
class Sides:
    """A row for each unit on each side."""

    states: tuple[str, ...]
    cells: Cells
    hits: Sparse
    side: Ints
    unit: Ints

    @staticmethod
    def of(networks: Sequence[Network], unit: str, *, paired: bool = False) -> "Sides":
        distinct, rows = zip(
            *(np.unique(own, return_inverse=True) for own in unit_numbers(networks, unit)), strict=True
        )
        sizes = [len(own) for own in distinct]
        if paired:
            require_pairs(sizes, len(np.intersect1d(distinct[0], distinct[1])), unit)
            distinct = (distinct[0], distinct[0])
        offsets = offsets_of(np.array(sizes))
        tally, states = pooled_tally(
            networks, unit, Dealing(list(rows), np.split(np.arange(offsets[-1]), offsets[1:-1]))
        )
        cells = Cells.of(tally, networks[0].estimator)
        hits = tally.matrix()
        if len(cells.tested) < len(tally.cells):
            hits = hits[:, cells.tested]
        units = np.unique(np.concatenate(distinct), return_inverse=True)[1]
        return Sides(states, cells, hits, run_numbers(offsets), units)

    @property
    def n_units(self) -> list[int]:
        return list(np.bincount(self.side).tolist())

    @cached_property
    def shared(self) -> Bools:
        """Of each row: whether its unit is on another side too."""
        return np.asarray(np.bincount(self.unit)[self.unit] > 1)

    @cached_property
    def trials(self) -> Sparse:
        """Rows × families."""
        if self.cells.trials == "units":
            return Sparse(np.ones((len(self.side), 1)))
        hits, family = self.hits, self.cells.family
        trials = Sparse(
            (hits.data, family[hits.indices], hits.indptr), (len(self.side), len(self.states)), copy=True
        )
        trials.sum_duplicates()
        return trials

    @property
    def events(self) -> bool:
        """Whether each hit is one transition. Windows count one step several times, and attention in part."""
        options = self.cells.estimator.options
        plain = options.method in ("relative", "frequency") and not (options.window or options.weighted)
        return plain and self.cells.trials != "units"

    def fit(self, *, within: bool = False) -> Fit:
        """With two sides, the slope is the first side's share less the second's."""
        x = -self.side.astype(np.float64)
        return Fit(
            Rows(self.hits, self.trials, self.cells.family, self.unit, x, within=within, events=self.events)
        )

    def by_side(self, of_rows: Sparse) -> Floats:
        """Sides × columns: the sum over each side's rows."""
        columns = of_rows.shape[1]
        slot = self.side[run_numbers(of_rows.indptr)].astype(np.int64) * columns + of_rows.indices
        return np.bincount(slot, of_rows.data, len(self.n_units) * columns).reshape(-1, columns).astype(float)

    def makers(self) -> Floats:
        """Sides × cells: how many units made each edge."""
        return self.by_side(self.hits.sign())

    def share_of_lone_edges(self) -> float:
        """On the sparser side: of all the edges that its units made, the share that only one of them did."""
        makers = self.makers()
        return float(divide((makers == 1).sum(axis=1), makers.sum(axis=1), empty=1.0).max())

    def observed(self, fit: Fit) -> Floats:
        """Sides × cells: what `Cells.weights` makes each side's weights from.

        They are the plain sums where those serve, since dividing twice would part probabilities that tie.
        """
        if fit.rows.within or self.cells.trials == "units":
            return self.shares(fit)[0]
        return self.by_side(self.hits)

    def shares(self, fit: Fit) -> tuple[Floats, Floats]:
        """Sides × cells: each side's share, and the trials that it rests on.

        Within units, a unit weighs the same on both sides: n₁·n₂ / (n₁ + n₂), as in Mantel and Haenszel's
        method. The two shares then differ by the slope, and by nothing that is due to who took part.
        """
        family = self.cells.family
        if not fit.rows.within:
            trials = self.by_side(self.trials)[:, family]
            return divide(self.by_side(self.hits), trials, empty=0.0), trials
        levers = np.maximum([fit.x, -fit.x], 0)
        sums = np.array([fit.by_cell(lever) for lever in levers])
        trials = np.array([fit.by_family(fit.exposure * (lever > 0)) for lever in levers])
        return divide(sums, fit.information[family], empty=0.0), trials[:, family]
