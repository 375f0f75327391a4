"""Mixture Markov models: each unit follows one of k chains, and k may be 1."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Floats, Ints, divide, rownorm
from pathloom.analyses.clusters.covariates import read_covariates, relate
from pathloom.analyses.clusters.em import Chains, Fit
from pathloom.analyses.clusters.partition import Partition, Subject, on_networks
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.network.model import Network
from pathloom.analyses.options.base import document
from pathloom.analyses.options.clusters import MixtureOptions
from pathloom.analyses.wording import counted, units_of
from pathloom.errors import InputError

PATIENCE = 2
"""The search for k ends after this many in a row that do not lower the BIC."""


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Partition):
    """Components come by decreasing weight, and each unit is assigned to its most probable one."""

    options: MixtureOptions
    mixing: Floats
    initial: Floats
    """Components × states."""
    transitions: Floats
    """Components × from × to."""
    posterior: Floats
    """Units × components."""
    log_likelihood: float
    n_params: int
    aic: float
    bic: float
    icl: float
    avepp: float
    """The mean probability of the assigned component."""
    entropy: float
    """From 0, where every unit's kind is certain, to 1. NaN for one kind."""
    converged: bool
    n_iter: int

    @property
    def states(self) -> tuple[str, ...]:
        return self.units.states

    @property
    def n_sequences(self) -> int:
        return len(self.units.sequences)

    def refit(self, strings: Strings, k: int, seed: int) -> Ints:
        chains = Chains.of(strings, self.options.but(seed=seed))
        return np.asarray(chains.posterior(chains.fit(k)).argmax(axis=1))

    def headline(self) -> str:
        options = self.options
        kinds = "One kind" if self.k == 1 else f"{self.k} kinds"
        chosen = "" if options.k else f", the lowest of k = 1 to {self.selection['k'].max()}"
        sure = "" if self.k == 1 else f" The assigned kind has a mean probability of {self.avepp:.2f}."
        return (
            f"{kinds} among {units_of(len(self.units), options.unit)}: BIC {self.bic:,.1f}{chosen} "
            f"(seed {options.seed}).{sure}"
        )

    def to_frame(self) -> pd.DataFrame:
        return self.units.frame(
            cluster=self.assignments, length=self.units.n_events, probability=self.posterior.max(axis=1)
        )

    def cluster_frame(self) -> pd.DataFrame:
        sure = np.bincount(self.assignments - 1, self.posterior.max(axis=1), self.k)
        return (
            super().cluster_frame().assign(mixing=self.mixing, avepp=divide(sure, self.sizes, empty=np.nan))
        )


def fit_mixture(network: Network, options: MixtureOptions) -> Mixture:
    units = Units.of(network, options.unit, keep_empty=False)
    if (options.k or 1) > len(units):
        raise InputError(f"{options.k} kinds need as many units, and the network has only {len(units)}.")
    columns = read_covariates(units, options.covariates)
    chains = Chains.of(units.strings, options)
    fits, rows = dict[int, Fit](), dict[int, dict[str, Any]]()
    for k in sorted({1, options.k}) if options.k else range(1, min(options.max_k, len(units)) + 1):
        fits[k] = chains.fit(k)
        rows[k] = _criteria(fits[k], chains.posterior(fits[k]), len(units.states))
        lowest = min(rows, key=lambda tried: rows[tried]["bic"])
        if k - lowest >= PATIENCE:
            break
    k = options.k or lowest
    order = np.argsort(-fits[k].mass, kind="stable")
    posterior = chains.posterior(fits[k])[:, order]
    labels = posterior.argmax(axis=1)
    probabilities = rownorm(chains.tally.dense(fits[k].sums.T[order])[:, :, :-1] + options.smooth)
    covariates, doubts = relate(columns, labels, units, options.estimator)
    return Mixture(
        units=units,
        k=k,
        assignments=labels + 1,
        selection=pd.DataFrame({"k": tried, **row, "chosen": tried == k} for tried, row in rows.items()),
        covariates=covariates,
        options=options,
        mixing=rownorm(fits[k].mass[order]),
        initial=probabilities[:, -1],
        transitions=probabilities[:, :-1],
        posterior=posterior,
        n_iter=fits[k].n_iter,
        notes=(*_doubts(units, rows, probabilities, labels, options), *doubts),
        **rows[k],
    )


def _criteria(fit: Fit, posterior: Floats, states: int) -> dict[str, Any]:
    n, k = posterior.shape
    n_params, sure = k * states**2 - 1, posterior.max(axis=1)
    bic = n_params * math.log(n) - 2 * fit.log_likelihood
    possible = posterior[posterior > 0]
    return {
        "log_likelihood": fit.log_likelihood,
        "n_params": n_params,
        "aic": 2 * n_params - 2 * fit.log_likelihood,
        "bic": bic,
        "icl": bic - 2 * float(np.log(sure).sum()),
        "avepp": float(sure.mean()),
        "entropy": abs(float((possible * np.log(possible)).sum())) / (n * math.log(k)) if k > 1 else math.nan,
        "converged": fit.converged,
    }


def _doubts(
    units: Units,
    rows: dict[int, dict[str, Any]],
    probabilities: Floats,
    labels: Ints,
    options: MixtureOptions,
) -> list[str]:
    k, notes = len(probabilities), []
    if empty := units.network.n_sequences - len(units.sequences):
        notes.append(f"Left out for having no state at all: {counted(empty, 'sequence')}.")
    if rows[1]["bic"] < rows[k]["bic"]:
        notes.append(
            f"One kind fits better than {k}: its BIC is {rows[1]['bic']:,.1f}, against {rows[k]['bic']:,.1f}."
        )
    if not options.k and k == options.max_k > 1:
        notes.append(f"The BIC was still falling at k = {k}. A larger max_k may find more kinds.")
    if not rows[k]["converged"]:
        notes.append(
            f"EM had not converged after {counted(options.max_iter, 'round')}. A larger max_iter lets it go "
            f"on."
        )
    if len(unused := np.setdiff1d(np.arange(k), labels)):
        notes.append(f"Nothing is assigned to component {', '.join(map(str, unused + 1))}. Try a smaller k.")
    for a, b in combinations(np.unique(labels), 2):
        if np.abs(probabilities[a] - probabilities[b]).max() < 1e-3:
            notes.append(f"Components {a + 1} and {b + 1} are the same chain. Try a smaller k.")
    return notes


def build_mmm(data: Subject, /, **options: Any) -> Any:
    """Fit a mixture of Markov chains to the sequences of a network or of events, or to whole actors.

    The result is a `Mixture`, or one for each group. Without `k`, the BIC chooses it from 1 upward.
    """
    chosen = MixtureOptions(**options)
    return on_networks("build_mmm", data, lambda network: fit_mixture(network, chosen))


document(build_mmm, build_mmm, MixtureOptions)
