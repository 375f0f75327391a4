"""The results of `entropy_bayes`: intervals, the skeleton, and differences between groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Grouped, Kinds, Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.entropy.chain import MEASURES, unit_of
from pathloom.analyses.entropy.jackknife import Jackknife
from pathloom.analyses.entropy.options import BayesOptions
from pathloom.analyses.network.model import Network, cell_frame
from pathloom.analyses.validation.summary import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing

MOST_PAIRED_GROUPS = 20
NOT_ASSESSABLE = "The entropy rate is not assessable: the data are too few for so many edges."


@dataclass(frozen=True, eq=False, repr=False)
class EntropyPosterior(Result):
    """The entropy of the population behind a network, with intervals.

    Each `Estimate` has a `mean`, an `sd`, a `lower` and an `upper` limit. Matrices are states × states, with
    the source in the row. `to_frame()` has a row for each edge, and `state_frame()` for each state.
    """

    network: Network
    """The network that was analysed."""
    options: BayesOptions
    """The options that were used, with the seed."""
    n_units: int
    """How many independent units the intervals rest on."""
    draws: pd.DataFrame
    """Draws of the rate, the stationary entropy and the redundancy. A row is one chain only with a prior."""
    entropy_rate: Estimate
    """The mean uncertainty about the next state, given the current one."""
    stationary_entropy: Estimate
    """The uncertainty about the next state if the current one is not known."""
    redundancy: Estimate
    """The stationary entropy less the entropy rate."""
    stationary: Estimate
    """Each state's weight in the rate."""
    row_entropy: Estimate
    """The entropy of each state's next step."""
    contribution: Estimate
    """What each edge adds to the entropy rate."""
    share: Estimate
    """Each edge's contribution as a fraction of the rate."""
    jackknife: Jackknife | None = None
    """The jackknife of the rate, the stationary entropy and the redundancy. None if there was a prior."""

    @property
    def assessable(self) -> bool:
        """Whether the data are enough for an interval. If not, every estimate is NaN."""
        return not np.isnan(self.entropy_rate.mean)

    @property
    def states(self) -> tuple[str, ...]:
        """The states, in the order of the rows and columns."""
        return self.network.states

    @property
    def credible(self) -> Bools:
        """The edges whose share of the rate has a lower limit above `min_share`."""
        return np.asarray((self.share.lower > self.options.min_share) & (self.network.counts > 0))

    @property
    def skeleton(self) -> Floats:
        """The mean contribution of the credible edges, and 0 elsewhere."""
        return np.where(self.credible, self.contribution.mean, 0.0)

    def facts(self) -> dict[str, Any]:
        found = {"entropy_assessable": self.assessable, "credible_edges": int(self.credible.sum())}
        for name in MEASURES:
            found |= getattr(self, name).columns(f"{name}_")
        return found

    def headline(self) -> str:
        if not self.assessable:
            return NOT_ASSESSABLE
        options = self.options
        rate = self.entropy_rate
        units = units_of(self.n_units, options.unit)
        source = f"from {units}, seed {options.seed}" if options.prior else f"from {units}"
        edges = counted(
            np.count_nonzero(self.network.counts), "edge credibly carries", "edges credibly carry"
        )
        return (
            f"{describe_estimate(rate, options.ci, options.base, options.prior)}, {source}. "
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
        """A row for each state: the estimates of its entropy and of its weight."""
        return self.network.state_frame(
            **self.row_entropy.columns("row_entropy_"), **self.stationary.columns("stationary_")
        )

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame(
            [{"measure": name, **getattr(self, name).columns()} for name in MEASURES]
        ).dropna()

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.entropy.plots import draw_edge_shares, draw_skeleton

        return {
            "skeleton": lambda: draw_skeleton(self.network.state_frame(), self.to_frame()),
            "posterior": lambda: _draw_rates({"": self}, {}),
            "densities": lambda: _draw_densities({"": self}),
            "edges": lambda: draw_edge_shares(self.to_frame(), self.options.min_share),
        }

    def plot_posterior(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """The posterior of the entropy rate."""
        return self.plot("posterior", **options)


def describe_estimate(rate: Estimate, ci: float, base: float, prior: float | None) -> str:
    """The sentence on an estimated rate. Without a prior, it says that the rate was corrected for bias."""
    opening = "The entropy rate is" if prior else "Corrected for the size of the sample, the entropy rate is"
    return f"{opening} {rate.mean:.3f} {unit_of(base)} ({_interval(rate, ci, prior)})"


def _interval(found: Estimate, ci: float, prior: float | None) -> str:
    kind = "credible interval" if prior else "interval"
    return f"{ci * 100:g}% {kind} {found.lower:z.3f} to {found.upper:z.3f}"


def describe_difference(
    a: str, b: str, difference: Estimate, significant: bool, ci: float, base: float, prior: float | None
) -> str:
    """The sentence on the entropy rate of group `a` less that of group `b`."""
    if np.isnan(difference.mean):
        return f"The difference between {a} and {b} is not assessable: a side has too few data for its edges."
    if significant:
        verdict = f"The next state is more predictable in {b if difference.mean > 0 else a}"
    elif difference.lower > 0 or difference.upper < 0:
        verdict = "Given how many pairs were compared, the data do not say which is the more predictable"
    else:
        verdict = "The data do not say which is the more predictable"
    return (
        f"{verdict}: the entropy rate of {a} less that of {b} is {difference.mean:z.3f} {unit_of(base)} "
        f"({_interval(difference, ci, prior)})."
    )


@dataclass(frozen=True, eq=False, repr=False)
class EntropyPosteriors(Grouped[EntropyPosterior]):
    """An `EntropyPosterior` for each group, by name, and the `differences` between the groups."""

    paired: bool = False
    """Whether the groups' jackknives leave out the same units together, as some are in several groups."""

    @property
    def options(self) -> BayesOptions:
        """The options that were used, with the seed."""
        return next(iter(self.values())).options

    def _jackknife_of_difference(self, a: str, b: str) -> Jackknife | None:
        first = self[a].jackknife
        second = self[b].jackknife
        return first.minus(second, paired=self.paired) if first and second else None

    def difference_draws(self, a: str, b: str) -> pd.DataFrame:
        """Draws of each measure in group `a` less that in group `b`."""
        if difference := self._jackknife_of_difference(a, b):
            draws = difference.draws(self.options.iterations, generator(self.options.seed, 2))
            return pd.DataFrame(draws, columns=MEASURES)
        return self[a].draws - self[b].draws

    def difference(self, a: str, b: str) -> pd.DataFrame:
        """Group `a` less group `b`, for each measure.

        `p_greater` is the probability that `a` is the higher.
        An entropy rate that is not assessable is NaN, and another measure that is undefined has no row.
        """
        if difference := self._jackknife_of_difference(a, b):
            found = difference.estimate(self.options.ci)
            p_greater = difference.p_positive()
        else:
            draws = self.difference_draws(a, b).to_numpy()
            tail = (1 - self.options.ci) / 2
            limits = np.quantile(draws, [tail, 1 - tail], axis=0)
            found = Estimate(draws.mean(axis=0), draws.std(axis=0, ddof=1), *limits)
            p_greater = (draws > 0).mean(axis=0)
        frame = pd.DataFrame({"a": a, "b": b, "measure": MEASURES, **found.columns(), "p_greater": p_greater})
        return frame[frame["mean"].notna() | (frame["measure"] == "entropy_rate")]

    def pairs(self) -> list[tuple[str, str]]:
        """Every pair of groups. Of more than 20 groups, each is paired only with the next."""
        names = list(self)
        return list(combinations(names, 2) if len(names) <= MOST_PAIRED_GROUPS else pairwise(names))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each pair of groups and measure. Only the rate is tested, with Holm's adjustment."""
        if len(self) < 2:
            return pd.DataFrame()
        frame = pd.concat([self.difference(*pair) for pair in self.pairs()], ignore_index=True)
        tested = frame.loc[(frame["measure"] == "entropy_rate") & frame["mean"].notna(), "p_greater"]
        p = 2 * np.minimum(tested.to_numpy(), 1 - tested.to_numpy())
        frame["p_adjusted"] = pd.Series(adjust(p, "holm"), tested.index, dtype=float)
        frame["significant"] = (frame["p_adjusted"].dropna() < 1 - self.options.ci).astype("boolean")
        return frame

    def headline(self) -> str:
        if len(self) < 2:
            return super().headline()
        rates = self.differences.query("measure == 'entropy_rate'")
        found = rates["significant"].fillna(False)
        if len(rates) == 1:
            difference = Estimate(*rates.iloc[0][["mean", "sd", "lower", "upper"]])
            a, b = self.pairs()[0]
            settings = self.options.ci, self.options.base, self.options.prior
            verdict = describe_difference(a, b, difference, bool(found.any()), *settings)
        else:
            verdict = f"The entropy rate differs in {found.sum():,} of {len(rates):,} pairs of groups."
            if unknown := rates["mean"].isna().sum():
                verdict += f" {counted(unknown, 'pair is', 'pairs are')} not assessable."
        return f"{super().headline()}\n{verdict}"

    def facts(self) -> dict[str, Any]:
        return {"differences": self.differences}

    def preview(self) -> pd.DataFrame:
        if len(self) < 2:
            return super().preview()
        verdicts = self.differences["significant"].map({True: "yes", False: "no"}).astype(object)
        return self.differences.assign(significant=verdicts.fillna(""))

    def difference_density(self, a: str, b: str) -> dict[str, Any] | None:
        difference = Estimate(*self.difference(a, b).iloc[0][["mean", "sd", "lower", "upper"]])
        return density(self.difference_draws(a, b)["entropy_rate"], difference)

    def plot_kinds(self) -> Kinds:
        return {
            "posterior": lambda: _draw_rates(
                self, {f"{a} − {b}": self.difference_density(a, b) for a, b in self.pairs()}
            ),
            "densities": lambda: _draw_densities(self),
            "skeleton": lambda: self.panels("skeleton"),
            "edges": lambda: self.panels("edges"),
        }

    def plot_skeletons(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """The credible edges of each group, side by side."""
        return self.plot("skeleton", **options)


def density(draws: "pd.Series[float]", found: Estimate) -> dict[str, Any] | None:
    """What a plot needs of an estimate: its mean, its interval, and a histogram. None if not assessable."""
    if np.isnan(found.mean):
        return None
    margin = (found.upper - found.lower) / 3
    low = max(found.lower - margin, draws.min())
    high = min(found.upper + margin, draws.max())
    counts, edges = np.histogram(draws, bins=30, range=(low, high))
    limits = {"mean": found.mean, "lower": found.lower, "upper": found.upper}
    return limits | {"edges": edges.tolist(), "counts": counts.tolist()}


def rate_density(posterior: EntropyPosterior) -> dict[str, Any] | None:
    return density(posterior.draws["entropy_rate"], posterior.entropy_rate)


def _draw_rates(
    groups: Mapping[str, EntropyPosterior], differences: Mapping[str, Mapping[str, Any] | None]
) -> "Drawing":
    from pathloom.analyses.entropy.plots import draw_posteriors

    base = next(iter(groups.values())).options.base
    rates = {name: rate_density(member) for name, member in groups.items()}
    return draw_posteriors(rates, differences, unit_of(base))


def _draw_densities(groups: Mapping[str, EntropyPosterior]) -> "Drawing":
    from pathloom.analyses.entropy.plots import draw_densities

    measures = {
        measure: {
            name: density(member.draws[measure], getattr(member, measure)) for name, member in groups.items()
        }
        for measure in MEASURES
    }
    return draw_densities(measures, unit_of(next(iter(groups.values())).options.base))
