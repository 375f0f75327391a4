"""Compare models by how well they would predict the ties of a pair of actors that they had not seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.core.result import Result
from pathloom.analyses.ties.diagnostics import arviz
from pathloom.analyses.ties.fit import UNCONVERGED, MultilevelFit
from pathloom.analyses.ties.options import Criterion
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MAX_LOO_PAIRS = 100_000
_BATCH_PAIRS = 1000
_LIMITS = {"waic": ("a variance of the log-likelihood", 0.4), "loo": ("a Pareto k", 0.7)}


class Pointwise(NamedTuple):
    """One model's criterion, for each pair of actors with an observed tie."""

    elpd: Floats
    penalty: Floats
    doubt: Floats
    """The diagnostic of `_LIMITS`."""
    converged: bool


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Result):
    """Fits of the same ties, ranked by how well they would predict a pair that they had not seen."""

    criterion: Criterion
    """What the fits are ranked by: "waic" or "loo"."""
    table: pd.DataFrame
    """A row for each fit, best first, with its expected log predictive density (`elpd`)."""

    def headline(self) -> str:
        best = self.table.iloc[0]
        second = self.table.iloc[1]
        verdict = "better than" if -second["difference"] > 2 * second["difference_se"] else "about as well as"
        warning = "" if self.table["converged"].all() else f"{UNCONVERGED}. "
        return (
            f"{warning}By {'WAIC' if self.criterion == 'waic' else 'PSIS-LOO'}, {best['model']!r} predicts "
            f"{verdict} {second['model']!r}: their expected log predictive densities differ by "
            f"{-second['difference']:z,.1f}, with a standard error of {second['difference_se']:,.1f}."
        )

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def drawing(self) -> "Drawing":
        from pathloom.analyses.ties.plots import draw_comparison

        return draw_comparison(self.table)


def _smoothed(_: None, loglik: Floats) -> Floats:
    """For pairs × draws: the density left out, the density within the sample, and Pareto's k."""
    from scipy.special import logsumexp

    # A chain that has stood still gives equal values, to which no Pareto tail can be fitted.
    weights, k = arviz().psislw(loglik + np.linspace(0, 1e-9, loglik.shape[1]), axis=-1)
    left_out = logsumexp(weights + loglik, axis=1) - logsumexp(weights, axis=1)
    return np.array([left_out, logsumexp(loglik, axis=1) - np.log(loglik.shape[1]), k])


def pointwise(fit: MultilevelFit, criterion: Criterion) -> Pointwise:
    found = fit.predictive
    if criterion == "waic":
        return Pointwise(found.elpd, found.penalty, found.penalty, fit.converged)
    if len(found.elpd) > MAX_LOO_PAIRS:
        raise InputError(f"PSIS-LOO takes up to {MAX_LOO_PAIRS:,} pairs, not {len(found.elpd):,}. Use waic.")
    loglik = fit.log_likelihood().reshape(-1, len(found.elpd)).T
    batches = [loglik[first : first + _BATCH_PAIRS] for first in range(0, len(loglik), _BATCH_PAIRS)]
    elpd, within, k = np.concatenate(list(spread(_smoothed, None, batches, "Leaving out each pair")), axis=1)
    return Pointwise(elpd, within - elpd, k, fit.converged)


def outcome_key(fit: MultilevelFit) -> str:
    """A digest that is equal for comparable fits: of the same ties, and both continuous or neither."""
    model = fit.model
    values = np.where(np.isnan(model.y), np.inf, model.y + 0.0).tobytes() + model.grid.ties.sizes.tobytes()
    return sha256(values + bytes([model.family == "continuous"])).hexdigest()[:16]


def check_comparable(keys: Mapping[str, str]) -> None:
    if len(keys) < 2:
        raise InputError(f"A comparison needs at least 2 fits, and has {len(keys)}.")
    if len(set(keys.values())) > 1:
        raise InputError(
            f"The fits {listing(keys)} do not model the same observations. They must share their ties, the "
            "missing ones and their direction, and be all continuous or none. Name those to compare."
        )


def ranked(models: Mapping[str, Pointwise], criterion: Criterion) -> ModelComparison:
    order = sorted(models, key=lambda name: -models[name].elpd.sum())
    best = models[order[0]].elpd
    (what, limit) = _LIMITS[criterion]
    rows = []
    notes = []
    rough = []
    for name in order:
        elpd, penalty, doubt, converged = models[name]
        doubtful = int((doubt > limit).sum())
        se, difference_se = (float(np.sqrt(len(values) * values.var())) for values in (elpd, elpd - best))
        rows.append(
            (name, elpd.sum(), se, penalty.sum(), (elpd - best).sum(), difference_se, doubtful, converged)
        )
        if not converged:
            notes.append(Note("{name!r} has not converged, so do not rely on its place.", name=Plain(name)))
        if doubtful > len(elpd) / 100:
            rough.append(name)
    if rough:
        notes.append(
            Note(
                "The criterion is rough for {models}: more than 1% of the {pairs:,} pairs are doubtful, with "
                "{what} above {limit}.{advice}",
                models=Plain(listing(rough)),
                pairs=len(best),
                what=Plain(what),
                limit=limit,
                advice=Plain(" PSIS-LOO is more robust." if criterion == "waic" else ""),
            )
        )
    columns = ["model", "elpd", "se", "parameters", "difference", "difference_se", "doubtful", "converged"]
    return ModelComparison(criterion, pd.DataFrame(rows, columns=columns), notes=tuple(notes))


def compare(fits: Mapping[str, MultilevelFit], criterion: Criterion) -> ModelComparison:
    check_comparable({name: outcome_key(fit) for name, fit in fits.items()})
    if not all(len(fit.predictive.elpd) for fit in fits.values()):
        raise InputError("Every tie is missing, so there is nothing to predict.")
    return ranked({name: pointwise(fit, criterion) for name, fit in fits.items()}, criterion)
