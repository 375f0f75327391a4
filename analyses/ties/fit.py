"""Fit any of the models, and hold the result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.options import RandomOptions
from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.ties import Ties
from pathloom.analyses.ties.chains import Sample, sample
from pathloom.analyses.ties.design import noted
from pathloom.analyses.ties.diagnostics import summarise
from pathloom.analyses.ties.model import Model, Parameter
from pathloom.analyses.ties.models import specify
from pathloom.analyses.ties.options import ModelOptions
from pathloom.analyses.ties.predictive import Predictive, auc, observed_pairs, predictive
from pathloom.analyses.ties.simulation import with_values
from pathloom.errors import InputError, unknown
from pathloom.notes import Note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing

LOGLIK = Parameter("loglik", "loglik", "other")
UNCONVERGED = "NOT CONVERGED"


@dataclass(frozen=True, eq=False, repr=False)
class MultilevelFit(Result):
    """A fitted model of the ties within many networks: its posterior, predictions and diagnostics."""

    model: Model[Any]
    """The model that was fitted, with its ties and priors."""
    options: ModelOptions
    """The options that were used, with the seed."""
    sample: Sample
    """The draws of the chains. `posterior()` gives them by name."""
    table: pd.DataFrame
    """The summary of each parameter's draws, which `to_frame()` gives."""
    predictive: Predictive
    """The predictions behind `pairs()`, `checks()` and `waic`."""
    actor_columns: Mapping[str, Floats]
    """The estimates by actor, which `actors()` gives."""

    @property
    def converged(self) -> bool:
        """Whether every parameter meets `max_rhat` and `min_ess`."""
        return self.sample.mixing.shortfall(self.options) <= 1

    @property
    def n_iter(self) -> int:
        """The iterations of each chain, after the warm-up."""
        return self.sample.iterations

    @property
    def acceptance(self) -> dict[str, float]:
        """The share of proposals that each move of the sampler accepted."""
        return dict(self.sample.acceptance)

    @property
    def priors(self) -> dict[str, str]:
        """The prior of each term, in words."""
        return dict(self.model.priors)

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve of binary ties. It is optimistic, as these ties were fitted."""
        return auc(self.model.y, self.predictive.expected) if self.model.family == "binary" else None

    @property
    def waic(self) -> float:
        """The widely applicable information criterion, on the deviance scale: lower is better."""
        return float(-2 * self.predictive.elpd.sum())

    def headline(self) -> str:
        ties = self.model.grid.ties
        mixing = self.sample.mixing
        options = self.options
        effects = (
            "random intercepts" if self.model.effects == "intercept" else f"{self.model.effects} effects"
        )
        return (
            f"{self.model.title} of {counted(len(ties.networks), 'network')} with {len(ties.ids):,} actors "
            f"({self.model.family} ties, {effects}). {'Converged' if self.converged else UNCONVERGED} in "
            f"{options.chains} chains of {self.n_iter:,} iterations (seed {options.seed}): R-hat is at most "
            f"{mixing.largest_rhat:.3f}, and the effective sample size at least {mixing.lowest_ess:,.0f}."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each parameter. The column `converged` is about the whole fit."""
        frame = self.table.assign(converged=self.converged)
        return frame.reset_index().set_axis(list(frame.index))

    def facts(self) -> dict[str, Any]:
        ties = self.model.grid.ties
        mixing = self.sample.mixing
        return {
            "title": self.model.title,
            "family": self.model.family,
            "n_networks": len(ties.networks),
            "actors": len(ties.ids),
            "converged": self.converged,
            "n_iter": self.n_iter,
            "largest_rhat": mixing.largest_rhat,
            "lowest_ess": mixing.lowest_ess,
            "auc": self.auc,
            "waic": self.waic,
            "seed": self.options.seed,
        }

    def preview(self) -> pd.DataFrame:
        return for_reading(self.coefficients())[["parameter", "mean", "sd", "q025", "q975", "rhat", "ess"]]

    def coefficients(self) -> pd.DataFrame:
        """`to_frame` with each parameter's term, role and network, and for a logit its odds ratio."""
        named = pd.DataFrame([*self.model.parameters, LOGLIK]).rename(columns={"name": "parameter"})
        frame = named.join(self.table.assign(converged=self.converged), on="parameter")
        if self.model.family == "binary":
            logit = frame["role"].isin(("coefficient", "mean")) & ~frame["term"].str.startswith("mixing:")
            for name, source in (("", "median"), ("_q025", "q025"), ("_q975", "q975")):
                frame[f"odds_ratio{name}"] = np.exp(frame[source].where(logit).clip(upper=700))
        return frame

    def actors(self) -> pd.DataFrame:
        """By actor: aligned mean positions with their spread, sender and receiver effects, group shares."""
        return self.model.grid.ties.actor_frame(**self.actor_columns, converged=self.converged)

    def pairs(self) -> pd.DataFrame:
        """By pair, even where the tie is missing: its posterior `probability` if binary, else `expected`."""
        name = "probability" if self.model.family == "binary" else "expected"
        frame = self.model.grid.frame(tie=self.model.y, **{name: self.predictive.expected})
        return frame.assign(converged=self.converged)

    def checks(self) -> pd.DataFrame:
        """Each network's density, reciprocity and transitivity, beside those of its replicates."""
        return self.predictive.checks.assign(converged=self.converged)

    def posterior(self) -> dict[str, Floats]:
        """Chains × draws for each parameter, as ArviZ's `from_dict` takes a posterior."""
        return {name: self.sample.draws[:, :, place].copy() for place, name in enumerate(self.table.index)}

    def log_likelihood(self) -> Floats:
        """Chains × states × pairs of actors, each with both its directions, as ArviZ's `loo` takes it."""
        pairs = observed_pairs(self.model)
        rng = generator(self.options.seed)
        found = np.empty((len(self.sample.states), len(self.sample.states[0]), len(pairs)))
        for chain, states in zip(found, self.sample.states, strict=True):
            for row, state in zip(chain, states, strict=True):
                loglik = self.model.predict(state, rng).loglik
                row[:] = loglik[pairs] + loglik[self.model.grid.back[pairs]]
        return found

    def simulate(self, seed: int | None = None) -> Ties:
        """New ties among the same actors, from one draw of the posterior."""
        rng = np.random.default_rng(None if seed is None else RandomOptions(seed=seed).seed)
        states = [state for of_chain in self.sample.states for state in of_chain]
        replicate = self.model.predict(states[rng.integers(len(states))], rng).replicate
        return with_values(self.model.grid, replicate)

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.ties.plots import draw_checks, draw_estimates

        return {
            "estimates": lambda: draw_estimates(self.coefficients()),
            "forest": self._forest,
            "spaces": self._spaces,
            "traces": self._traces,
            "checks": lambda: draw_checks(self.checks()),
            "ties": self.model.grid.ties.drawing,
        }

    def plot_forest(self, *others: "MultilevelFit", **options: Unpack[PlotKeywords]) -> "Figure":
        """Each network's effects against the pooled ones, from this fit and any others of the ties."""
        return self._forest(*others).plot(**options)

    def plot_spaces(self, *networks: str, **options: Unpack[PlotKeywords]) -> "Figure":
        """The latent space of these networks, or of the first few."""
        return self._spaces(*networks).plot(**options)

    def plot_traces(self, *names: str, **options: Unpack[PlotKeywords]) -> "Figure":
        """The chains of these parameters, or of the population's and the one that mixed worst."""
        return self._traces(*names).plot(**options)

    def plot_checks(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """Each network's density, reciprocity and transitivity against those that the fit simulates."""
        return self.plot("checks", **options)

    def _forest(self, *others: "MultilevelFit") -> "Drawing":
        from pathloom.analyses.ties.plots import draw_forest

        if not all(isinstance(other, MultilevelFit) for other in others):
            raise InputError("plot_forest takes other fits, each as an argument: plot_forest(first, second).")
        return draw_forest({name: fit.coefficients() for name, fit in labelled([self, *others]).items()})

    def _spaces(self, *networks: str) -> "Drawing":
        from pathloom.analyses.ties.plots import draw_spaces

        actors = self.actors()
        ties = self.model.grid.ties
        names = [str(name) for name in networks]
        if "z1" not in actors:
            raise InputError("This model has no latent space. Fit an HLSM with 1 or more dimensions.")
        for name in names:
            if name not in ties.networks:
                raise unknown("network", name, ties.networks)
        pairs = self.pairs()
        chosen = actors[actors["network"].isin(names or ties.networks)]
        return draw_spaces(chosen, pairs[pairs["tie"] > self.model.cut])

    def _traces(self, *names: str) -> "Drawing":
        from pathloom.analyses.ties.plots import draw_traces

        for name in names:
            if str(name) not in self.table.index:
                raise unknown("parameter", name, self.table.index)
        frame = self.coefficients().assign(draws=list(self.sample.draws.transpose(2, 0, 1)))
        return draw_traces(frame, names)


def for_reading(coefficients: pd.DataFrame) -> pd.DataFrame:
    """The coefficients for display: those of all networks first, and effective sample sizes rounded."""
    frame = coefficients.sort_values("network", key=pd.Series.notna, kind="stable")
    return frame.assign(ess=frame["ess"].astype(float).round())


def labelled(fits: list[MultilevelFit]) -> dict[str, MultilevelFit]:
    """Fits by their effects, numbered where those are the same."""
    names = [fit.model.effects for fit in fits]
    return {
        name if names.count(name) == 1 else f"{name} {number}": fit
        for number, (name, fit) in enumerate(zip(names, fits, strict=True), 1)
    }


def _why_unconverged(table: pd.DataFrame, iterations: int, options: ModelOptions) -> str:
    rhat = table["rhat"]
    ess = table["ess"]
    high_rhat = Note(
        "the R-hat of {name!r} is {rhat:.3f} (limit {limit:g})",
        name=noted(str(rhat.idxmax())),
        rhat=rhat.max(),
        limit=options.max_rhat,
    )
    low_ess = Note(
        "the effective sample size of {name!r} is {ess:,.0f} (needs {limit:g})",
        name=noted(str(ess.idxmin())),
        ess=ess.min(),
        limit=options.min_ess,
    )
    faults = high_rhat if rhat.max() > options.max_rhat else low_ess
    if rhat.max() > options.max_rhat and ess.min() < options.min_ess:
        faults = Note("{first}, and {second}", first=high_rhat, second=low_ess)
    return Note(
        "The chains have not converged after {iterations:,} iterations, so do not rely on these estimates: "
        "{faults}. Raise max_iterations, or simplify the model.",
        iterations=iterations,
        faults=faults,
    )


def fit_model(ties: Ties, options: ModelOptions) -> MultilevelFit:
    model = specify(ties, options)
    options = options.but(effects=model.effects)
    drawn = sample(model, options)
    table = summarise(drawn.draws, [*model.parameters, LOGLIK], drawn.mixing)
    notes = [*ties.notes, *model.notes]
    if drawn.mixing.shortfall(options) > 1:
        notes.insert(0, _why_unconverged(table, drawn.iterations, options))
    return MultilevelFit(
        model,
        options,
        drawn,
        table,
        predictive(model, drawn.states, options.seed),
        model.describe_actors([state for of_chain in drawn.states for state in of_chain]),
        notes=tuple(notes),
    )
