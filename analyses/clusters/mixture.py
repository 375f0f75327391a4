"""Mixture Markov models: each unit is of one of k kinds, with habits of its own, and k may be 1."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.components import Components, fit_components, fit_from
from pathloom.analyses.clusters.covariates import read_covariates, relate_covariates
from pathloom.analyses.clusters.habits import DirichletRows
from pathloom.analyses.clusters.kinds import (
    Kinds,
    describe_kinds,
    find_kinds,
    kinds_at,
    most_kinds,
    notes_on_unit,
)
from pathloom.analyses.clusters.options import MixtureOptions
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.network.model import Network
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

PATIENCE = 2
"""The search for k ends after this many in a row that are no better."""
PATIENCE_WHILE_FITTING = 4
"""Where the BIC still falls, as it does along a continuum, after this many that add no kind."""


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Partition):
    """A mixture of Markov chains, fitted to sequences or actors.

    Components are numbered from 1 by decreasing weight, and each unit is assigned to its most probable one.
    `to_frame()` has a row for each unit, and `cluster_frame()` for each component.
    """

    options: MixtureOptions
    """The options that were used, with the seed."""
    mixing: Floats
    """Each component's share of the population."""
    initial: Floats
    """Components × states: the chance that a sequence begins in each state."""
    transitions: Floats
    """Components × from × to: transition probabilities. With habits, those of the typical unit."""
    kappa: Floats
    """For each state, how alike a component's units are in what follows it. NaN where habits cannot show."""
    initial_kappa: float
    """How alike a component's units are in the states that begin their sequences."""
    posterior: Floats
    """Units × components: the probability that each unit belongs to each."""
    log_likelihood: float
    """The log-likelihood of the fit."""
    n_params: int
    """The number of free parameters."""
    aic: float
    """Akaike's information criterion. Smaller is better."""
    bic: float
    """The Bayesian information criterion. Smaller is better."""
    icl: float
    """The BIC with a penalty for uncertain assignments. Smaller is better."""
    avepp: float
    """The mean probability of the assigned component."""
    entropy: float
    """From 0, where every unit's kind is certain, to 1. NaN for one kind."""
    converged: bool
    """Whether the fit met its test of convergence."""
    n_iter: int
    """How many rounds of EM the fit took."""

    @property
    def states(self) -> tuple[str, ...]:
        """The states, in the order of the rows and columns."""
        return self.units.states

    @property
    def n_sequences(self) -> int:
        """How many sequences were clustered."""
        return len(self.units.sequences)

    def refit(self, strings: Strings, k: int, seed: int) -> Ints:
        rows = DirichletRows(strings.transitions_and_starts(), self.options.smooth)
        return fit_components(rows, k, self.options.but(seed=seed)).labels

    def headline(self) -> str:
        options = self.options
        units = units_of(len(self.units), options.unit)
        tried = f"k = 1 to {self.selection['k'].max()}"
        if options.k:
            how = f"BIC {self.bic:,.1f}"
        elif options.habits:
            how = f"trying {tried}"
        else:
            how = f"the lowest BIC of {tried}"
        model = f"{'with' if options.habits else 'without'} habits, {how}, seed {options.seed}"
        if self.k == 1 and options.k:
            return f"One component was fitted to {units} ({model})."
        if self.k == 1:
            found = f"No distinct kinds were found among {units} ({model})."
            return f"{found} {describe_kinds(self.kinds, self.units)}"
        return (
            f"{self.k} {'kinds' if self.n_kinds == self.k else 'components'} among {units} ({model}). "
            f"{describe_kinds(self.kinds, self.units)} "
            f"A unit's assigned component has a mean probability of {self.avepp:.2f}."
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
    rows = DirichletRows(units.strings.transitions_and_starts(), options.smooth)
    search = _Search(rows, units, options)
    k = search.choose()
    fit = search.fits[k]
    kappa = rows.kappa_by_state(fit.habits) if fit.habits else np.full(rows.tally.size, np.nan)
    covariates, covariate_notes = relate_covariates(
        columns, fit.labels, units, options.estimator, options.seed
    )
    selection = pd.DataFrame(
        {"k": tried, "kinds": search.kinds[tried].count, **components.criteria, "chosen": tried == k}
        for tried, components in search.fits.items()
    )
    return Mixture(
        units=units,
        k=k,
        kinds=kinds_at(search.kinds, k),
        assignments=fit.labels + 1,
        selection=selection,
        covariates=covariates,
        options=options,
        mixing=fit.mixing,
        initial=fit.probabilities[:, -1],
        transitions=fit.probabilities[:, :-1],
        kappa=kappa[:-1],
        initial_kappa=float(kappa[-1]),
        posterior=fit.posterior,
        n_iter=fit.n_iter,
        notes=(*_notes(search, k), *covariate_notes),
        **fit.criteria,
    )


class _Search:
    """The mixture of each k that was tried, and the kinds that its components amount to."""

    def __init__(self, rows: DirichletRows, units: Units, options: MixtureOptions) -> None:
        self.rows = rows
        self.units = units
        self.options = options
        self.fits: dict[int, Components] = {}
        self.kinds: dict[int, Kinds] = {}

    def choose(self) -> int:
        options = self.options
        if options.k:
            for k in sorted({1, options.k}):
                self._try(k)
            return options.k
        for k in range(1, min(options.max_k, len(self.units)) + 1):
            self._try(k)
            lowest = min(self.fits, key=self.bic)
            best = most_kinds(self.kinds) if options.habits else lowest
            if k - best >= (PATIENCE if k - lowest >= PATIENCE else PATIENCE_WHILE_FITTING):
                break
        return self._joined(best) if options.habits else best

    def bic(self, k: int) -> float:
        return float(self.fits[k].criteria["bic"])

    def _try(self, k: int) -> None:
        self.fits[k] = fit_components(self.rows, k, self.options)
        self.kinds[k] = self._kinds_of(self.fits[k])

    def _kinds_of(self, fit: Components) -> Kinds:
        return find_kinds(self.rows, self.units, fit.labels, len(fit.mixing), fit.habits)

    def _joined(self, k: int) -> int:
        """Where some of k components are slices of one kind, fit a component to each kind if that holds.

        The best fit with fewer components may cut across a long kind, and so miss the gap.
        """
        kinds = self.kinds[k]
        if kinds.count == k:
            return k
        shares = np.eye(kinds.count)[kinds.of_cluster[self.fits[k].labels] - 1]
        fit = fit_from(self.rows, shares, self.options)
        found = self._kinds_of(fit)
        if found.count < kinds.count:
            return k
        self.fits[kinds.count] = fit
        self.kinds[kinds.count] = found
        return kinds.count


def _notes(search: _Search, k: int) -> list[str]:
    units = search.units
    options = search.options
    fit = search.fits[k]
    notes = notes_on_unit(search.kinds[k], units)
    if empty := units.network.n_sequences - len(units.sequences):
        notes.append(
            Note("The mixture leaves out {empty} with no state at all.", empty=counted(empty, "sequence"))
        )
    if search.kinds[k].count == 1 and search.bic(1) < search.bic(k):
        notes.append(
            Note(
                "One kind fits better than {k}: its BIC is {one:,.1f}, against {bic:,.1f}.",
                k=k,
                one=search.bic(1),
                bic=search.bic(k),
            )
        )
    if not options.k and k == options.max_k > 1:
        notes.append(Note("The search ended at k = {k}. A larger max_k may find more.", k=k))
    if not fit.converged:
        notes.append(
            Note(
                "The fit had not converged after {rounds} of EM. Set a larger max_iter.",
                rounds=counted(options.max_iter, "round"),
            )
        )
    if len(unused := np.setdiff1d(np.arange(k), fit.labels)):
        numbers = Plain(", ".join(map(str, unused + 1)))
        notes.append(Note("Nothing is assigned to component {numbers}. Try a smaller k.", numbers=numbers))
    for a, b in combinations(np.unique(fit.labels), 2):
        if np.abs(fit.probabilities[a] - fit.probabilities[b]).max() < 1e-3:
            notes.append(
                Note("Components {a} and {b} are the same chain. Try a smaller k.", a=a + 1, b=b + 1)
            )
    return notes
