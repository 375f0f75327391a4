"""Who is in the clusters: profiles of their members' attributes, and tests of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.logit import fit_logit, group_sums
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Floats, Ints, divide, ranks
from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.data.columns import event_column
from pathloom.analyses.data.numerals import label_numbers, with_values
from pathloom.analyses.data.sequences import Sequences
from pathloom.errors import InputError, listing
from pathloom.notes import Note

MAX_LEVELS = 50
_RANDOM_TABLES = 4_999
_METHODS = {
    "multinom": "Multinomial logit",
    "firth": "Firth's multinomial logit",
    "chisq": "Chi-square and Kruskal-Wallis tests",
}


class _NoEstimate(InputError):
    """The logit did not converge."""


@dataclass(frozen=True, eq=False, repr=False)
class Covariates(Result):
    """How the clusters differ in their members' attributes, such as a grade.

    `to_frame()` gives the `coefficients`, or the `tests` if no logit was fitted.
    """

    estimator: str
    """The model that was used: multinom, firth or chisq."""
    n: int
    """The units that have every covariate."""
    profiles: pd.DataFrame
    """By `covariate` and `cluster`: the `mean`, `sd` and `median`, or each `level` with its `share`."""
    tests: pd.DataFrame
    """A test of each covariate by itself. The effect size is Cramér's V, or Kruskal-Wallis's H / (n - 1)."""
    coefficients: pd.DataFrame | None = None
    """The logit of all covariates together, against the cluster `baseline`. None for the estimator chisq."""
    baseline: int | None = None
    """The cluster that the others are compared with."""
    deviance: float | None = None
    """The deviance of the logit."""
    mcfadden_r2: float | None = None
    """The share of the deviance that the covariates explain."""

    def headline(self) -> str:
        opening = (
            f"{_METHODS[self.estimator]} of cluster on {listing(self.tests['covariate'])}, n = {self.n:,}"
        )
        if self.coefficients is None:
            return f"{opening}."
        return f"{opening}, against cluster {self.baseline}. McFadden's R² is {self.mcfadden_r2:.3f}."

    def to_frame(self) -> pd.DataFrame:
        return self.tests if self.coefficients is None else self.coefficients

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.clusters.plots import draw_odds, draw_profiles

        coefficients = self.coefficients
        profiles: Kinds = {"profiles": lambda: draw_profiles(self.profiles)}
        if coefficients is None:
            return profiles
        return {"odds": lambda: draw_odds(coefficients, self.baseline), **profiles}


def read_covariates(units: Units, names: Sequence[str]) -> pd.DataFrame:
    """Each unit's mean in the columns of numbers, and its most frequent value in the others."""
    if not names:
        return pd.DataFrame()
    joined = units.joined()
    return pd.DataFrame({name: _read(joined, name) for name in names})


def _read(units: Sequences, name: str) -> "Floats | pd.Categorical[str]":
    column = with_values(event_column(units.events, name))
    column = column.keep_labels(np.array([label.strip().lower() != "none" for label in column.names], bool))
    numbers = label_numbers(column, name)
    known = ~np.isnan(numbers)
    words = column.labels.filter(~known).to_pylist()
    if known.any() and not words:
        return pd.Series(column.lookup(numbers, np.nan)).groupby(units.sequence_of_event).mean().to_numpy()
    if known.sum() > max(len(words), 5):
        raise InputError(
            f"The covariate {name!r} looks like numbers, but has {listing(words, 3)}. Write those as "
            "numbers, or leave the cell empty where there is none."
        )
    levels = units.attribute(name).compact()
    if len(levels.labels) > MAX_LEVELS:
        raise InputError(
            f"The covariate {name!r} has {len(levels.labels):,} different values, such as "
            f"{listing(levels.names[:3])}, and at most {MAX_LEVELS} can be compared. Merge some of them."
        )
    return levels.on(sorted(levels.names)).to_pandas()


def relate_covariates(
    columns: pd.DataFrame, labels: Ints, units: Units, estimator: str, seed: int
) -> tuple[Covariates | None, list[str]]:
    """The covariates' profiles, tests and logit, if there are any, and the notes. `labels` are from 0."""
    if columns.empty:
        return None, []
    complete = columns.notna().all(axis=1).to_numpy()
    notes: list[str] = []
    if not complete.any():
        raise InputError(
            f"No {units.name} has a value for all of {listing(columns)}. Leave some of them out."
        )
    if lacking := int((~complete).sum()):
        notes.append(
            Note(
                "The covariates leave out {units} with a missing value.", units=units_of(lacking, units.name)
            )
        )
    columns = pd.DataFrame(
        {name: _without_unused_levels(column[complete]) for name, column in columns.items()}
    )
    for name, column in columns.items():
        if column.nunique() == 1:
            raise InputError(f"The covariate {name!r} is {column.iloc[0]} throughout. Leave it out.")
    clusters, labels = np.unique(labels[complete] + 1, return_inverse=True)
    if len(clusters) == 1:
        return None, [*notes, Note("There is one cluster, so the covariates have nothing to explain.")]
    actors = np.unique(units.actors[complete], return_inverse=True)[1] if units.share_actors else None
    if actors is not None and not actors.any():
        actors = None
    if actors is not None:
        notes.append(
            Note(
                "The sequences come from {actors}, so the covariates' standard errors and p-values take "
                "actors as the independent units.",
                actors=units_of(int(actors.max()) + 1, "actor"),
            )
        )

    profiles = pd.concat(
        [_profile(column, clusters[labels], actors) for _, column in columns.items()], ignore_index=True
    )
    rng = None if estimator == "chisq" else generator(seed)
    tests = pd.DataFrame(_test(column, labels, actors, rng) for _, column in columns.items())
    tests["p_adjusted"] = adjust(tests["p"].to_numpy(), "bh")
    rare = "level" in profiles and bool((profiles.loc[profiles["level"].notna(), "count"] < 5).any())
    model: dict[str, Any] = {"estimator": estimator}
    if estimator != "chisq":
        try:
            model = _model(
                columns, labels, clusters, actors, "firth" if estimator == "auto" and rare else estimator
            )
        except _NoEstimate:
            if estimator != "auto":
                raise
            model = {"estimator": "chisq"}
            notes.append(
                Note("The covariates are tested one by one only: the clusters are too small for a logit.")
            )
    elif rare:
        notes.append(
            Note(
                "A cluster has fewer than 5 members with some value of a covariate, so the chi-square "
                "p-values are rough."
            )
        )
    return Covariates(n=len(labels), profiles=profiles, tests=tests, **model), notes


def _is_categorical(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _without_unused_levels(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.cat.remove_unused_categories() if _is_categorical(column) else column


def _indicators(column: "pd.Series[Any]") -> pd.DataFrame:
    return pd.get_dummies(column, prefix=str(column.name), prefix_sep="=", drop_first=True, dtype=float)


def _profile(column: "pd.Series[Any]", clusters: Ints, actors: Ints | None) -> pd.DataFrame:
    actor_of_unit = np.arange(len(column)) if actors is None else actors
    rows = pd.DataFrame({"cluster": clusters, "level": column.array, "actor": actor_of_unit})
    counts = {"count": ("actor", "size"), "actors": ("actor", "nunique")}
    if _is_categorical(column):
        frame = rows.groupby(["cluster", "level"], observed=False).agg(**counts).reset_index()
        frame["share"] = frame["count"] / frame.groupby("cluster")["count"].transform("sum")
        frame["level"] = frame["level"].astype("str")
    else:
        moments = {"mean": ("level", "mean"), "sd": ("level", "std"), "median": ("level", "median")}
        frame = rows.groupby("cluster").agg(**counts, **moments).reset_index()
    frame.insert(0, "covariate", str(column.name))
    return frame


def _test(
    column: "pd.Series[Any]", labels: Ints, actors: Ints | None, rng: np.random.Generator | None
) -> dict[str, Any]:
    """The chi-square or Kruskal-Wallis test of one covariate.

    With `rng`, a table that is too sparse for the chi-square distribution gets a Monte Carlo p-value.
    """
    from scipy.special import chdtrc

    n = len(labels)
    members = np.eye(int(labels.max()) + 1)[labels]
    if _is_categorical(column):
        table = pd.crosstab(labels, column.to_numpy()).to_numpy()
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / n
        gaps = np.maximum(np.abs(table - expected) - 0.5 * (table.shape == (2, 2)), 0)
        name = "chi-square"
        statistic = float((gaps**2 / expected).sum())
        scores = _indicators(column).to_numpy()
        effect = math.sqrt(statistic / (n * (min(table.shape) - 1)))
    else:
        # The share of the ranks' variance that lies between the clusters is H / (n - 1), ties allowed for.
        scores = ranks(column.to_numpy(dtype=np.float64)[None]).T
        effect = float((members.T @ scores[:, 0] / members.sum(axis=0))[labels].var() / scores.var())
        name = "Kruskal-Wallis"
        statistic = effect * (n - 1)
    df = (members.shape[1] - 1) * scores.shape[1]
    tested = statistic
    if actors is not None:
        # The same hypothesis as a score test, whose variance comes from the sums of each actor.
        sums = group_sums((members - members.mean(axis=0))[:, 1:], scores - scores.mean(axis=0), actors)
        tested = float(sums.sum(axis=0) @ np.linalg.lstsq(sums, np.ones(len(sums)))[0])
    p = float(chdtrc(df, tested))
    if rng and actors is None and _is_categorical(column) and expected.min() < 5:
        p = _drawn_p(table, expected, rng)
    return {
        "covariate": column.name,
        "test": name,
        "statistic": statistic,
        "df": df,
        "effect_size": effect,
        "p": p,
    }


def _drawn_p(table: Ints, expected: Floats, rng: np.random.Generator) -> float:
    """Pearson's statistic against those of random tables with the same margins."""
    from scipy.stats import random_table

    drawn = random_table(table.sum(axis=1), table.sum(axis=0), seed=rng).rvs(_RANDOM_TABLES)
    statistics = ((np.concatenate([table[None], drawn]) - expected) ** 2 / expected).sum(axis=(1, 2))
    return float((statistics >= statistics[0] * (1 - 1e-12)).mean())


def _effective_actors(x: Floats, actors: Ints) -> Floats:
    """For the intercept and each column, how many equal actors would say as much about its coefficient.

    A level that three actors have rests on about three, however many sequences they have.
    """
    design = np.column_stack((np.ones(len(x)), x))
    influence = np.linalg.pinv(design)
    by_actor = np.array([np.bincount(actors, weights) ** 2 for weights in influence])
    return np.asarray(by_actor.sum(axis=1) ** 2 / (by_actor**2).sum(axis=1))


def _model(
    columns: pd.DataFrame, labels: Ints, clusters: Ints, actors: Ints | None, estimator: str
) -> dict[str, Any]:
    """The fields of `Covariates` that come from the logit of all covariates together."""
    from scipy.special import stdtr, stdtrit

    design = pd.concat([_indicators(c) if _is_categorical(c) else c for _, c in columns.items()], axis=1)
    x = design.to_numpy(dtype=np.float64)
    # The diagonal of R, in a QR decomposition, is what each column adds to the columns before it.
    independent_part = np.abs(
        np.diag(np.linalg.qr((x - x.mean(axis=0)) / x.std(axis=0), mode="r"))
    ) / math.sqrt(len(x))
    if len(redundant := design.columns.delete(np.flatnonzero(independent_part > 1e-4).tolist())):
        raise InputError(
            f"{listing(redundant[:1])} follows from the other covariates, so their effects cannot be told "
            "apart. Leave one out, or test each by itself with the estimator chisq."
        )
    firth = estimator == "firth"
    fit = fit_logit(x, labels, firth=firth, groups=actors)
    if not fit.converged and estimator == "auto":
        return _model(columns, labels, clusters, actors, "firth")
    if not fit.converged:
        raise _NoEstimate(
            "The logit has no finite estimate, as the covariates tell some cluster apart perfectly. "
            f"Use the estimator {'chisq' if firth else 'firth'}."
        )
    estimate = fit.estimates.ravel()
    error = fit.std_errors.ravel()
    df = np.full(len(estimate), np.inf)
    half_width = 1.96 * error
    if actors is not None:
        df = np.tile(_effective_actors(x, actors) - 1, len(clusters) - 1)
        df[df < 1] = np.nan
        half_width = error * stdtrit(df, 0.975)
    with np.errstate(over="ignore"):
        coefficients = pd.DataFrame(
            {
                "cluster": np.repeat(clusters[1:], x.shape[1] + 1),
                "variable": ["(Intercept)", *design.columns] * (len(clusters) - 1),
                "estimate": estimate,
                "std_error": error,
                "odds_ratio": np.exp(estimate),
                "ci_lower": np.exp(estimate - half_width),
                "ci_upper": np.exp(estimate + half_width),
                "p": 2 * stdtr(df, -np.abs(divide(estimate, error, empty=np.nan))),
            }
        )
    coefficients["p_adjusted"] = adjust(
        coefficients["p"].mask(coefficients["variable"] == "(Intercept)").to_numpy(), "bh"
    )
    return {
        "estimator": "firth" if firth else "multinom",
        "coefficients": coefficients,
        "baseline": int(clusters[0]),
        "deviance": fit.deviance,
        "mcfadden_r2": 1 - fit.deviance / fit_logit(x[:, :0], labels, firth=firth).deviance,
    }
