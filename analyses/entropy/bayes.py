"""How well the entropy is known: credible intervals, the skeleton, and differences between groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import entr

from pathloom.analyses.arrays import Bools, Floats, rownorm
from pathloom.analyses.entropy.chain import connection, unit_of
from pathloom.analyses.entropy.posterior import Model, Units, Weighting, draw_entropies, weightings
from pathloom.analyses.network.model import Network, cell_frame
from pathloom.analyses.options.base import document
from pathloom.analyses.options.entropy import BayesOptions
from pathloom.analyses.parallel import spread
from pathloom.analyses.result import Grouped, Result, for_each, warned
from pathloom.analyses.validation.summary import Estimate, Summary
from pathloom.analyses.wording import counted, units_of
from pathloom.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.plots.drawing import Drawing

MEASURES = ("entropy_rate", "stationary_entropy", "redundancy")
MAX_DRAWN_CELLS = 250_000_000
MOST_PAIRED_GROUPS = 20
_BLOCK_VALUES = 1 << 20
_HEAVY_PRIOR, _SWAYING_PRIOR = 0.05, 0.75
"""The prior is worth a note above this share of the counts, or if doubling it moves the rate so many sd."""


@dataclass(frozen=True, eq=False, repr=False)
class EntropyPosterior(Result):
    network: Network
    options: BayesOptions
    n_units: int
    draws: pd.DataFrame
    """The entropy rate, the stationary entropy and the redundancy of every draw."""
    entropy_rate: Estimate
    stationary_entropy: Estimate
    redundancy: Estimate
    stationary: Estimate
    row_entropy: Estimate
    contribution: Estimate
    share: Estimate
    """Each cell's contribution as a fraction of the rate."""

    @property
    def states(self) -> tuple[str, ...]:
        return self.network.states

    @property
    def credible(self) -> Bools:
        return np.asarray((self.share.lower > self.options.min_share) & (self.network.counts > 0))

    @property
    def skeleton(self) -> Floats:
        """The mean contribution of the credible edges, and 0 elsewhere."""
        return np.asarray(self.contribution.mean * self.credible)

    def facts(self) -> dict[str, Any]:
        found = {"credible_edges": int(self.credible.sum())}
        for name in MEASURES:
            found |= getattr(self, name).columns(f"{name}_")
        return found

    def headline(self) -> str:
        options, rate = self.options, self.entropy_rate
        units = units_of(self.n_units, options.unit)
        edges = counted(
            np.count_nonzero(self.network.counts), "edge credibly carries", "edges credibly carry"
        )
        return (
            f"The entropy rate is {rate.mean:.3f} {unit_of(options.base)} ({options.ci * 100:g}% credible "
            f"interval {rate.lower:.3f} to {rate.upper:.3f}, from {units}, seed {options.seed}). "
            f"{self.credible.sum():,} of {edges} more than {options.min_share * 100:g}% of it."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each edge that was seen."""
        rows, columns = np.nonzero(self.network.counts)
        estimates = self.contribution.columns("contribution_") | self.share.columns("share_")
        return cell_frame(
            self.states, (rows, columns), count=self.network.counts, **estimates, credible=self.credible
        )

    def state_frame(self) -> pd.DataFrame:
        return self.network.state_frame(
            **self.row_entropy.columns("row_entropy_"), **self.stationary.columns("stationary_")
        )

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame(
            [{"measure": name, **getattr(self, name).columns()} for name in MEASURES]
        ).dropna()

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.entropy import draw_skeleton

        return draw_skeleton(self.network.state_frame(), self.to_frame())

    def plot_posterior(self) -> "Figure":
        """The posterior of the entropy rate."""
        return _draw_rates({"": self}, {}).figure()


@dataclass(frozen=True, eq=False, repr=False)
class EntropyPosteriors(Grouped[EntropyPosterior]):
    """The groups' posteriors, and those of the differences between them."""

    def difference_draws(self, a: str, b: str) -> pd.DataFrame:
        return self[a].draws - self[b].draws

    def difference(self, a: str, b: str) -> pd.DataFrame:
        """The posterior of a - b for each measure. `p_greater` is the probability that a is the higher."""
        tail = (1 - self[a].options.ci) / 2
        rows = [
            {"a": a, "b": b, "measure": name}
            | Estimate(draws.mean(), draws.std(), *draws.quantile([tail, 1 - tail])).columns()
            | {"p_greater": (draws > 0).mean()}
            for name, draws in self.difference_draws(a, b).dropna(axis=1).items()
        ]
        return pd.DataFrame(rows)

    def pairs(self) -> list[tuple[str, str]]:
        """Every pair of groups, or where they are many, each with the next."""
        names = list(self)
        return list(combinations(names, 2) if len(names) <= MOST_PAIRED_GROUPS else pairwise(names))

    @property
    def differences(self) -> pd.DataFrame:
        frames = [self.difference(*pair) for pair in self.pairs()]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def facts(self) -> dict[str, Any]:
        return {"differences": self.differences}

    def preview(self) -> pd.DataFrame:
        return self.differences if len(self) > 1 else super().preview()

    def drawing(self) -> "Drawing":
        return _draw_rates(self, {f"{a} − {b}": self.difference_draws(a, b) for a, b in self.pairs()})

    def plot_skeletons(self) -> "Figure":
        return super().drawing().figure()


def density(draws: "pd.Series[float]", ci: float) -> dict[str, Any]:
    """What a plot needs of a posterior: its mean, its interval, and a histogram."""
    counts, edges = np.histogram(draws, bins=30)
    lower, upper = draws.quantile([(1 - ci) / 2, (1 + ci) / 2])
    return {
        "mean": draws.mean(),
        "lower": lower,
        "upper": upper,
        "edges": edges.tolist(),
        "counts": counts.tolist(),
    }


def _draw_rates(groups: Mapping[str, EntropyPosterior], differences: Mapping[str, pd.DataFrame]) -> "Drawing":
    from pathloom.analyses.plots.entropy import draw_posteriors

    options = next(iter(groups.values())).options
    return draw_posteriors(
        {name: density(member.draws["entropy_rate"], options.ci) for name, member in groups.items()},
        {name: density(draws["entropy_rate"], options.ci) for name, draws in differences.items()},
        unit_of(options.base),
    )


def _posterior(
    network: Network, options: BayesOptions, weighting: Weighting | None, stream: int
) -> EntropyPosterior:
    model = Model.of(network, options, weighting, stream)
    width = int(
        np.clip(_BLOCK_VALUES // max(network.counts.size, len(weighting.shapes) if weighting else 1), 1, 64)
    )
    blocks = [
        (first, min(width, options.iterations - first)) for first in range(0, options.iterations, width)
    ]
    summaries: dict[str, Summary] = {}
    draws, tail = [], (1 - options.ci) / 2
    for drawn in spread(draw_entropies, model, blocks, "Drawing"):
        for name, values in drawn.items():
            if name not in summaries:
                summaries[name] = Summary(np.array(values[0]), options.iterations, tail)
            summaries[name].add(values)
        draws.append(np.stack([drawn[name] for name in MEASURES], axis=1))
    estimates = {name: summary.estimate() for name, summary in summaries.items()}
    return EntropyPosterior(
        network,
        options,
        len(weighting.members) if weighting else int(network.counts.sum()),
        pd.DataFrame(np.concatenate(draws), columns=MEASURES),
        **estimates,
        notes=tuple(_doubts(network, model, estimates["entropy_rate"].sd)),
    )


def _doubts(network: Network, model: Model, sd: float) -> list[str]:
    notes, counts = [], network.counts
    if model.marked:
        notes.append(
            "With Start or End, states are weighted by how often they were left, and the stationary entropy "
            "and the redundancy are undefined."
        )
    elif obstacle := connection(counts, network.states)[1]:
        notes.append(f"{obstacle}, so it is the prior that connects the chain.")
    pseudo = model.options.prior * counts.size
    share, occupancy = pseudo / (pseudo + counts.sum()), rownorm(counts.sum(axis=1))
    once, twice = (occupancy @ entr(rownorm(counts + n * model.options.prior)).sum(axis=1) for n in (1, 2))
    if share > _HEAVY_PRIOR or (twice - once) / np.log(model.options.base) > _SWAYING_PRIOR * sd:
        notes.append(
            f"The prior makes up {100 * share:.2g}% of the counts, and the estimate, and any difference "
            "from a group of another size, depends on it. Fewer states or more events would settle it."
        )
    if ((counts > 0) & (network.weights == 0)).any():
        notes.append("The estimate uses every transition, also those that pruning or a threshold removed.")
    return notes


def _planned(groups: Mapping[str, Network], options: BayesOptions) -> list[tuple[Weighting | None, int]]:
    """A group's random stream comes from its name, so it draws the same alone and among others."""
    cells = max(network.counts.size for network in groups.values())
    if cells * options.iterations > MAX_DRAWN_CELLS:
        raise InputError(
            f"{options.iterations:,} draws of {cells:,} cells are too many. Set iterations to "
            f"{MAX_DRAWN_CELLS // cells:,} or less, or map the events to fewer states."
        )
    streams = [crc32(str(name).encode()) for name in groups]
    if options.unit == "transition":
        return [(None, stream) for stream in streams]
    units = [Units.of(network, options.unit) for network in groups.values()]
    return list(zip(weightings(units, streams), streams, strict=True))


def estimate_entropy(network: Network, options: BayesOptions) -> EntropyPosterior:
    return _posterior(network, options, *_planned({network.group or "": network}, options)[0])


def estimate_entropies(groups: Mapping[str, Network], options: BayesOptions) -> EntropyPosteriors:
    plans = dict(zip(groups.values(), _planned(groups, options), strict=True))
    found = for_each(groups, lambda network: _posterior(network, options, *plans[network]))
    return EntropyPosteriors(found.members, notes=found.notes)


def entropy_bayes(network: Network | Mapping[str, Network], /, **options: Any) -> Any:
    """The posterior of the entropy rate and its parts. For groups, also those of their differences.

    One person's steps resemble each other, so whole actors are weighted at random, on top of a Dirichlet
    prior. With `unit="transition"` every step counts as independent, which is the plain Dirichlet posterior.
    """
    chosen = BayesOptions(**options)
    if isinstance(network, Mapping) and network:
        return warned(estimate_entropies(network, chosen))
    if not isinstance(network, Network):
        raise InputError(f"entropy_bayes takes a network from build_network, not a {type(network).__name__}.")
    return warned(estimate_entropy(network, chosen))


document(entropy_bayes, entropy_bayes, BayesOptions)
