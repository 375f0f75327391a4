"""Case-dropping: how many of the units can be dropped before the ranking of edges, or of states, changes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide, is_constant
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.resampling.engine import ROUNDING, Batch, Sample
from pathloom.analyses.structure.centrality import measures_of_replicates
from pathloom.analyses.structure.measures import Measurer
from pathloom.analyses.validation.agreement import METRICS, agreement, compared_cells, correlate, mean_and_sd
from pathloom.analyses.validation.basis import same_weights, sample_of, too_few_units
from pathloom.analyses.validation.options import (
    DEFAULT_MEASURES,
    SIGNED_DEFAULT_MEASURES,
    CasedropOptions,
    DropOptions,
    StabilityOptions,
)
from pathloom.analyses.validation.summary import MAX_VALUES
from pathloom.errors import InputError, unknown
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

EDGES = "edges"


@dataclass(frozen=True, slots=True, eq=False)
class Curve:
    """The mean and standard deviation of a metric at each share dropped."""

    mean: Floats
    sd: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Stability(Curve):
    """Correlations with the full data, at each share dropped."""

    share_above: Floats
    """The share of the subsamples whose correlation reaches the threshold."""
    n_undefined: Ints
    """The number of subsamples that gave no correlation."""
    cs: float | None
    """The stability coefficient: the largest share that can be dropped. None if it is not assessable."""

    @staticmethod
    def of(correlations: Floats, drop: Floats, options: DropOptions, *, assessable: bool) -> "Stability":
        defined = (~np.isnan(correlations)).sum(axis=0)
        above = divide((correlations >= options.threshold - ROUNDING).sum(axis=0), defined, empty=np.nan)
        cs = float(drop[above >= options.certainty - ROUNDING].max(initial=0)) if assessable else None
        return Stability(*mean_and_sd(correlations), above, len(correlations) - defined, cs)


@dataclass(frozen=True, eq=False, repr=False)
class Dropping(Result):
    """How well subsamples agree with the full data, as growing shares of the units are dropped."""

    options: DropOptions
    """The options that were used, with the seed if there is one."""
    n_cases: int
    """The number of units, such as actors, in the full data."""
    drop: Floats
    """The shares that were dropped, in rising order. Each curve has a value for each."""
    curves: Mapping[str, Stability]
    """The correlations with the full data, for each centrality or for "edges"."""
    not_assessable: str | None
    """The reason why the data allow no stability coefficient, or None if they do."""

    def headline(self) -> str:
        if self.not_assessable:
            return f"The stability coefficient (CS) is not assessable: {self.not_assessable}."
        found = ", ".join(
            f"{name} {'not assessable' if curve.cs is None else f'{curve.cs:.2f}'}"
            for name, curve in self.curves.items()
        )
        return (
            f"Stability coefficient (CS): {found}. From {self.options.iterations:,} subsamples of "
            f"{units_of(self.n_cases, self.options.unit)} at each share dropped (seed {self.options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        names = ("mean", "sd", "share_above", "n_undefined")
        frames = [
            pd.DataFrame(
                {"measure": measure, "drop": self.drop, **{name: getattr(curve, name) for name in names}}
            )
            for measure, curve in self.curves.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def drawing(self) -> "Drawing":
        from pathloom.analyses.validation.plots import draw_dropping

        return draw_dropping(self.to_frame(), self.options.threshold)

    def panel_size(self) -> str:
        return f"n = {units_of(self.n_cases, self.options.unit)}"


@dataclass(frozen=True, eq=False, repr=False)
class Casedrop(Dropping):
    """How well the edge weights of subsamples agree with those of the full data."""

    n_edges: int
    """The number of weights that were compared."""
    mean_abs_dev: Curve
    """The mean absolute difference from the full data's weights."""
    median_abs_dev: Curve
    """The median absolute difference from the full data's weights."""
    max_abs_dev: Curve
    """The largest absolute difference from the full data's weights."""

    @property
    def correlation(self) -> Stability:
        """The correlation with the full data's weights, at each share dropped."""
        return self.curves[EDGES]

    @property
    def share_above(self) -> Floats:
        """The share of the subsamples whose correlation reaches the threshold, at each share dropped."""
        return self.correlation.share_above

    @property
    def cs(self) -> float | None:
        """The stability coefficient: the largest share that can be dropped. None if it is not assessable."""
        return self.correlation.cs

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame().assign(**{name: getattr(self, name).mean for name in METRICS[1:]})

    def plot_kinds(self) -> Kinds:
        return {"correlation": self.drawing, "measures": self._draw_measures}

    def _draw_measures(self) -> "Drawing":
        from pathloom.analyses.validation.plots import draw_casedrop

        curves: dict[str, Curve] = {name: getattr(self, name) for name in METRICS}
        frames = {
            name: pd.DataFrame({"drop": self.drop, "mean": curve.mean, "sd": curve.sd})
            for name, curve in curves.items()
        }
        return draw_casedrop(frames, self.options.threshold)


@dataclass(frozen=True, eq=False, repr=False)
class CentralityStability(Dropping):
    """How well the centralities of subsamples agree with those of the full data.

    `result["betweenness"]` gives the curve of one centrality.
    """

    def __getitem__(self, measure: str) -> Stability:
        if measure not in self.curves:
            raise KeyError(str(unknown("centrality", measure, self.curves)))
        return self.curves[measure]

    @property
    def cs(self) -> dict[str, float | None]:
        """Each centrality's stability coefficient, or None where it is not assessable."""
        return {measure: curve.cs for measure, curve in self.curves.items()}

    def preview(self) -> pd.DataFrame:
        means = self.to_frame().pivot_table(
            index="drop", columns="measure", values="mean", sort=False, dropna=False
        )
        return means.rename_axis(columns=None).reset_index()


@dataclass(frozen=True, slots=True)
class _Plan:
    """What a worker needs to draw and score subsamples."""

    sample: Sample
    bins: Ints
    """The bin of each place in a shuffle of the units. Bin 0 is the smallest subsample."""
    levels: Ints
    """For each share dropped, the last bin of its subsample, which also holds all the bins before."""
    score: Callable[[Floats], Floats]
    """From a stack of weight matrices to a row of metrics for each."""


def _subsample(plan: _Plan, batch: Batch) -> Floats:
    """The scores of a batch: replicates × shares × metrics.

    One shuffle serves every share, as the subsamples are nested: each is a running sum of the bins.
    """
    sums = plan.sample.dealt(batch, plan.bins)
    for number in range(1, sums.shape[1] - 1):
        sums[:, number] += sums[:, number - 1]
    weights = plan.sample.dense(plan.sample.finish(sums[:, plan.levels]))
    return plan.score(weights.reshape(-1, *weights.shape[2:])).reshape(batch.replicates, len(plan.levels), -1)


def units_dropped(n_units: int, share: float) -> int:
    """The number of units that a share drops: rounded down, and never all of them."""
    return min(math.floor(n_units * share + 1e-9), n_units - 1)


def _drop_units(
    sample: Sample, score: Callable[[Floats], Floats], metrics: int, options: DropOptions
) -> tuple[Floats, Floats]:
    """The shares that drop anything, and the scores: replicates × shares × metrics."""
    n_units = sample.tally.n_units
    if options.iterations * len(options.drop) * metrics > MAX_VALUES // 8:  # each is copied several times
        most = MAX_VALUES // 8 // (len(options.drop) * metrics)
        raise InputError(
            f"With {len(options.drop)} shares to drop, at most {most:,} iterations fit in memory, and "
            f"iterations is {options.iterations:,}. Lower it, or drop fewer shares."
        )
    dropped = {share: units_dropped(n_units, share) for share in sorted(options.drop)}
    kept = {share: n_units - count for share, count in dropped.items() if count}
    if not kept:
        raise InputError(
            f"None of the shares {options.drop} drops any of the {n_units} units. Set drop to larger shares."
        )
    kept = {share: count for share, count in kept.items() if count >= sample.least_units}
    if not kept:
        raise InputError(
            f"The network needs {sample.least_units:,} units, so none of its {n_units:,} can be dropped."
        )
    sizes, levels = np.unique(list(kept.values()), return_inverse=True)
    plan = _Plan(sample, np.searchsorted(sizes, np.arange(n_units), side="right"), levels, score)
    batches = sample.replicate(_subsample, plan, options, "Dropping", values=len(kept) * sample.size**2)
    return np.array(list(kept)), np.concatenate(list(batches))


def _stability(
    sample: Sample, correlations: Floats, drop: Floats, options: DropOptions, *, constant: bool
) -> Stability:
    """The curve and the stability coefficient of one measure.

    By default an undefined correlation counts as 0: leaving it out would make weak networks look stable.
    """
    assessable = not constant and not too_few_units(sample, options)
    if options.undefined == "omit" and not sample.fallible:
        return Stability.of(correlations, drop, options, assessable=assessable)
    scored = correlations if constant and not sample.fallible else np.nan_to_num(correlations)
    counted = Stability.of(scored, drop, options, assessable=assessable)
    return replace(counted, n_undefined=np.isnan(correlations).sum(axis=0))


@dataclass(frozen=True, slots=True)
class _EdgeScore:
    """Compares the weights of subsamples with the `full` data's, in the `compared` cells."""

    compared: Bools
    full: Floats
    correlation: str

    def __call__(self, weights: Floats) -> Floats:
        cells = np.compress(self.compared.ravel(), weights.reshape(len(weights), -1), axis=1)
        return agreement(cells, self.full[None], self.correlation)


def drop_for_edges(network: BaseNetwork, options: CasedropOptions) -> Casedrop:
    """Drop growing shares of the units, and compare the edge weights with those of the full data."""
    sample = sample_of(network, options.unit)
    compared = network.cells & (~np.eye(len(network.states), dtype=bool) | options.include_diagonal)
    if not compared.any():
        raise InputError("The network has one state, so it has no edges to rank.")
    compared = compared_cells(network.weights, compared, options.cells)
    score = _EdgeScore(compared, network.weights[compared], options.correlation)
    drop, draws = _drop_units(sample, score, len(METRICS), options)
    constant = bool(is_constant(score.full))
    return Casedrop(
        options=options,
        n_cases=sample.tally.n_units,
        drop=drop,
        curves={EDGES: _stability(sample, draws[..., 0], drop, options, constant=constant)},
        not_assessable=too_few_units(sample, options) or (same_weights(score.full) if constant else None),
        n_edges=len(score.full),
        notes=(),
        **{name: Curve(*mean_and_sd(draws[..., column])) for column, name in enumerate(METRICS) if column},
    )


@dataclass(frozen=True, slots=True)
class _StateScore:
    """Correlates the centralities of subsamples with the `full` data's."""

    full: Mapping[str, Floats]
    options: StabilityOptions
    directed: bool
    signed: bool

    def __call__(self, weights: Floats) -> Floats:
        measured = Measurer(weights, self.options, directed=self.directed, signed=self.signed).measure(
            list(self.full)
        )
        method = self.options.correlation
        return np.column_stack(
            [correlate(_rounded(measured[name]), _rounded(full), method) for name, full in self.full.items()]
        )


def _rounded(scores: Floats) -> Floats:
    """The scores rounded to 40 bits, so that those which differ only by rounding error share a rank."""
    fraction, exponent = np.frexp(scores)
    return np.asarray(np.ldexp(np.rint(fraction * 2.0**40), exponent - 40))


def drop_for_states(network: BaseNetwork, options: StabilityOptions) -> CentralityStability:
    """Drop growing shares of the units, and compare each centrality with that of the full data."""
    sample = sample_of(network, options.unit)
    default = SIGNED_DEFAULT_MEASURES if network.signed else DEFAULT_MEASURES
    measures, notes = measures_of_replicates(network, options.measures, default)
    full = Measurer(network.weights[None], options, directed=network.directed, signed=network.signed).measure(
        measures
    )
    score = _StateScore(full, options, network.directed, network.signed)
    drop, draws = _drop_units(sample, score, len(full), options)
    curves = {}
    for column, (name, scores) in enumerate(full.items()):
        constant = bool(is_constant(scores)[0])
        curves[name] = _stability(sample, draws[..., column], drop, options, constant=constant)
        if constant:
            why = "undefined" if np.isnan(scores).all() else "the same"
            notes.append(
                Note(
                    "{name} is not assessable: it is {why} for every {node}, so there is no order to keep.",
                    name=Plain(name),
                    why=Plain(why),
                    node=Plain(network.node),
                )
            )
    too_few = too_few_units(sample, options)
    return CentralityStability(options, sample.tally.n_units, drop, curves, too_few, notes=tuple(notes))
