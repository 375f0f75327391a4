"""The entropy rate and its parts, corrected for the bias of few data, with intervals over whole units.

The entropy of counts is too low: a sample repeats its own accidents, and misses rare edges. So a smaller or
less active group looks more predictable. The jackknife removes the first bias. The second grows with the
share of the steps that lie on edges which only one unit takes, which is Good and Turing's estimate of the
share that a new unit would take on edges never seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from pathloom.analyses.core.arrays import Floats, Ints, divide, rownorm
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.entropy.chain import MEASURES, stationary_of
from pathloom.analyses.entropy.jackknife import FEWEST_UNITS, Jackknife, bundles_of
from pathloom.analyses.entropy.options import BayesOptions
from pathloom.analyses.entropy.units import UnitCounts, shared_numbers, sum_column_runs
from pathloom.analyses.validation.summary import Estimate

MOST_LONE_SHARE = 0.2
"""Where more of the steps lie on edges that only one unit takes, an entropy is not assessable."""
_UNSEEN_NATS = 0.6
_UNSEEN_SD = 0.3
"""The nats that the jackknife misses, as a multiple of the lone share, and their standard deviation.

In simulations that multiple lies from 0 to 1."""
_BATCH_VALUES = 1 << 20


@dataclass(frozen=True, slots=True, eq=False)
class Bundled:
    """A network's transitions, in the bundles of units that are left out in turn."""

    counts: csr_array
    """Bundles × the K² cells. A bundle may be empty, where it holds only units of other groups."""
    total: Floats
    """K × K."""
    lone: Floats
    """For each source, its steps along edges that only one unit takes."""
    n_leaving: Ints
    """For each source, how many units leave it."""
    stationary: bool
    """Whether states are weighted by the stationary distribution, or else by their share of the steps."""

    @property
    def lone_share(self) -> float:
        return float(self.lone.sum() / self.total.sum())

    @property
    def unseen_share(self) -> float:
        """One step is added, so that a network with no lone edge is not taken to be complete."""
        return float((self.lone.sum() + 1) / self.total.sum())


def bundle(groups: Sequence[UnitCounts], *, stationary: bool) -> tuple[list[Bundled], bool]:
    """Each group's bundles, and whether they are paired: groups that share units have the same bundles."""
    n_cells = max(units.counts.shape[1] for units in groups)
    most = int(np.clip(4 * _BATCH_VALUES // n_cells, 50, 1000))
    shared = shared_numbers(groups)
    bundled = []
    for place, units in enumerate(groups):
        size = math.isqrt(units.counts.shape[1])
        bundle_of_all = bundles_of(shared[1] if shared else len(units), most)
        bundle_of_unit = bundle_of_all[shared[0][place]] if shared else bundle_of_all
        members = csr_array(
            (np.ones(len(bundle_of_unit)), (bundle_of_unit, np.arange(len(bundle_of_unit)))),
            (min(len(bundle_of_all), most), len(bundle_of_unit)),
        )
        total = units.counts.sum(axis=0).reshape(size, size)
        support = np.bincount(units.counts.indices, minlength=size**2).reshape(size, size)
        n_leaving = np.bincount(sum_column_runs(units.counts, size).indices, minlength=size)
        lone = total.sum(axis=1, where=support == 1)
        bundled.append(Bundled(members @ units.counts, total, lone, n_leaving, stationary))
    return bundled, shared is not None


def _long_run(counts: Floats) -> Floats:
    """The stationary distributions, once each state has one more step, to wherever steps go overall.

    Without that step, leaving out a unit could turn a rare state into a trap that takes all the weight.
    """
    overall = rownorm(counts.sum(axis=1) + counts.sum(axis=2))
    return stationary_of(rownorm(counts + overall[:, None, :]))


def _entropies(data: Bundled, counts: Floats) -> dict[str, Floats]:
    """Every quantity in nats, with a row for each matrix of a stack. Only edges that were seen are listed."""
    leaving = counts.sum(axis=2)
    terms = entr(rownorm(counts))
    weights = _long_run(counts) if data.stationary else rownorm(leaving)
    sources, targets = np.nonzero(data.total)
    contribution = rownorm(weights * (leaving > 0))[:, sources] * terms[:, sources, targets]
    rate = contribution.sum(axis=1) + _UNSEEN_NATS * data.unseen_share
    overall = entr(weights).sum(axis=1) if data.stationary else np.full(len(counts), np.nan)
    return {
        "measures": np.stack([rate, overall, overall - rate], axis=1),
        "stationary": weights,
        "row_entropy": terms.sum(axis=2),
        "contribution": contribution,
        "share": contribution / rate[:, None],
    }


def _without(data: Bundled, bundles: slice) -> dict[str, Floats]:
    left_out = data.counts[bundles].toarray().reshape(-1, *data.total.shape)
    return _entropies(data, data.total - left_out)


def corrected_entropies(data: Bundled, options: BayesOptions) -> tuple[Jackknife, dict[str, Estimate]]:
    """The jackknife of the `MEASURES`, and the estimate of every quantity. NaN is not assessable."""
    size = len(data.total)
    nats = np.log(options.base)
    width = max(_BATCH_VALUES // size**2, 1)
    batches = [slice(first, first + width) for first in range(0, data.counts.shape[0], width)]
    parts = list(spread(_without, data, batches, "Leaving out each unit"))
    whole = _entropies(data, data.total[None])
    by_source = sum_column_runs(data.counts, size).toarray()
    shares = rownorm(by_source.sum(axis=1))[:, None]
    nan_unless_assessable = np.nan if data.lone_share > MOST_LONE_SHARE else 1.0

    def jackknife(name: str, divisor: float, bundle_shares: Floats = shares) -> Jackknife:
        scale = nan_unless_assessable / divisor
        without = np.concatenate([part[name] for part in parts])
        return Jackknife.of(whole[name][0] * scale, without * scale, bundle_shares)

    measures = jackknife("measures", nats)
    of_rate = np.hypot(measures.slack[0], _UNSEEN_SD * data.unseen_share / nats)
    of_overall = measures.slack[1]
    measures = replace(measures, slack=np.array([of_rate, of_overall, np.hypot(of_rate, of_overall)]))

    rows = jackknife("row_entropy", nats, rownorm(by_source.T).T)
    leaving = data.total.sum(axis=1)
    thin = (data.n_leaving < FEWEST_UNITS) | (data.lone > MOST_LONE_SHARE * leaving)
    unseen = np.where(thin, np.nan, divide(data.lone + 1, leaving, empty=np.nan)) / nats
    rows = replace(
        rows, centre=rows.centre + _UNSEEN_NATS * unseen, slack=np.hypot(rows.slack, _UNSEEN_SD * unseen)
    )

    most = np.log(size) / nats
    together = measures.estimate(options.ci, 0, most).columns().values()
    estimates = {name: Estimate(*(part[at] for part in together)) for at, name in enumerate(MEASURES)}
    estimates["row_entropy"] = rows.estimate(options.ci, 0, most)
    estimates["stationary"] = jackknife("stationary", 1).estimate(options.ci, 0, 1)
    estimates["contribution"] = _by_cell(jackknife("contribution", nats).estimate(options.ci, 0, most), data)
    estimates["share"] = _by_cell(jackknife("share", 1).estimate(options.ci, 0, 1), data)
    return measures, estimates


def _by_cell(by_edge: Estimate, data: Bundled) -> Estimate:
    """As K × K matrices, which are NaN where no edge was seen."""
    matrices = np.full((4, *data.total.shape), np.nan)
    matrices[:, data.total > 0] = list(by_edge.columns().values())
    return Estimate(*matrices)
