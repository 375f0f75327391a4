"""Intervals for centralities, from resampling whole units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, divide
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import confidence, counted, units_of
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.resampling.engine import Batch, Sample
from pathloom.analyses.structure.centrality import measures_of_replicates
from pathloom.analyses.structure.measures import Measurer
from pathloom.analyses.structure.options import PathOptions
from pathloom.analyses.validation.basis import active_units, too_few_units
from pathloom.analyses.validation.intervals import tail_share
from pathloom.analyses.validation.options import DEFAULT_MEASURES, BootstrapOptions, CentralityIntervalOptions
from pathloom.analyses.validation.summary import MOST_DRAWS
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

_MOST_LONE = 0.02
"""Of the links between units and edges, the share on edges that one unit made, past which paths are luck."""


@dataclass(frozen=True, eq=False, repr=False)
class CentralityIntervals(Result):
    """Each state's centralities, with their intervals. An interval that is not assessable is NaN."""

    network: Network
    """The network that was analysed."""
    options: CentralityIntervalOptions
    """The options that were used, with the seed."""
    n_units: int
    """The number of units, such as actors, that were resampled."""
    values: Mapping[str, Floats]
    """By measure, a value for each of the network's states."""
    ci_lower: Mapping[str, Floats]
    """By measure, the lower end of each state's interval."""
    ci_upper: Mapping[str, Floats]
    """By measure, the upper end of each state's interval."""

    def headline(self) -> str:
        options = self.options
        return (
            f"{confidence(options.alpha)} intervals for the centralities of "
            f"{counted(len(self.network.states), 'state')}, from {options.iterations:,} resamples of "
            f"{units_of(self.n_units, options.unit)} (seed {options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each `measure` and `state`, with its `value`, `ci_lower` and `ci_upper`."""
        frames = {
            name: self.network.state_frame(
                value=values, ci_lower=self.ci_lower[name], ci_upper=self.ci_upper[name]
            )
            for name, values in self.values.items()
        }
        return pd.concat(frames, names=["measure"]).reset_index(level=0).reset_index(drop=True)

    def drawing(self) -> "Drawing":
        from pathloom.analyses.validation.centrality_plots import draw_centrality_intervals

        return draw_centrality_intervals(self.to_frame(), 1 - self.options.alpha)


def bootstrap_centralities(network: BaseNetwork, options: CentralityIntervalOptions) -> CentralityIntervals:
    """Resample whole units with replacement, and measure each resample's network."""
    if not isinstance(network, Network):
        raise InputError(
            "The centralities of a survey's network get their intervals with its edges: call state_frame() "
            "on the result of bootstrap_network, or run the command bootstrap."
        )
    measures, notes = measures_of_replicates(network, options.measures, DEFAULT_MEASURES)
    sample = Sample.of(network, options.unit)
    if options.iterations * len(measures) * sample.size > MOST_DRAWS:
        raise InputError(
            f"With {sample.size:,} states and {counted(len(measures), 'measure')}, at most "
            f"{MOST_DRAWS // (len(measures) * sample.size):,} resamples fit in memory. Lower iterations."
        )
    plan = (sample, measures, options.only(PathOptions))
    estimate = _measured(plan, sample.estimate()[None])[0]
    draws = np.concatenate(list(sample.replicate(_draw, plan, options, "Resampling", values=sample.size**2)))

    tail = tail_share(options.only(BootstrapOptions), max(active_units(sample), 2))
    ends = pd.DataFrame(draws.reshape(len(draws), -1)).quantile([tail, 1 - tail]).to_numpy()
    lower, upper = ends.reshape(2, *estimate.shape)
    if options.ci_method == "expanded":
        # A resample is sparser than the data, as the data are than the truth. So the truth may lie as far
        # to one side of the estimate as the resamples do to the other.
        reach = np.maximum(estimate - lower, upper - estimate)
        lower = np.maximum(estimate - reach, 0)
        upper = estimate + reach

    untrusted = np.isnan(estimate)
    if reason := too_few_units(sample, options):
        untrusted[:] = True
        notes.append(Note("The intervals are not assessable: {reason}.", reason=Plain(reason)))
    elif options.ci_method == "expanded" and (names := _too_sparse_for(sample, measures)):
        untrusted[np.isin(measures, names)] = True
        notes.append(
            Note(
                "The intervals of {measures} are not assessable: too many edges rest on a single unit. Merge "
                "rare states with a state map.",
                measures=Plain(", ".join(names)),
            )
        )
    return CentralityIntervals(
        network=network,
        options=options,
        n_units=sample.tally.n_units,
        values=dict(zip(measures, estimate, strict=True)),
        ci_lower=dict(zip(measures, np.where(untrusted, np.nan, lower), strict=True)),
        ci_upper=dict(zip(measures, np.where(untrusted, np.nan, upper), strict=True)),
        notes=tuple(notes),
    )


def _too_sparse_for(sample: Sample, measures: list[str]) -> list[str]:
    """The measures that turn on edges which the data never met, if such edges are likely (Good-Turing)."""
    makers = sample.tally.support()
    if divide(float((makers == 1).sum()), float(makers.sum()), empty=1.0) <= _MOST_LONE:
        return []
    return [name for name in measures if name.startswith(("closeness", "clustering", "betweenness_rsp"))]


def _measured(plan: tuple[Sample, list[str], PathOptions], weights: Floats) -> Floats:
    """Replicates × measures × states."""
    sample, measures, options = plan
    measurer = Measurer(sample.dense(weights), options, directed=sample.estimator.directed)
    return np.stack(list(measurer.measure(measures).values()), axis=1)


def _draw(plan: tuple[Sample, list[str], PathOptions], batch: Batch) -> Floats:
    return _measured(plan, plan[0].finish(plan[0].drawn(batch)))
