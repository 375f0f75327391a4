"""The covariates of clusters: how they are stored, and how a report shows them."""

import numpy as np

from pathloom.analyses.clusters.covariates import Covariates
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Table, columns

_LOGITS = {"multinom": "a multinomial logit", "firth": "a multinomial logit with Firth's penalty"}


def covariate_nodes(found: Covariates) -> list[Nodes]:
    nodes = [Nodes("ClusterProfile", found.profiles), Nodes("CovariateTest", found.tests)]
    if found.coefficients is not None:
        terms = found.coefficients.replace(np.inf, np.nan)
        actors = [_fewest_actors(found, *term) for term in terms[["cluster", "variable"]].to_numpy()]
        nodes.append(Nodes("ClusterEffect", terms.assign(actors=actors)))
    return nodes


def _fewest_actors(found: Covariates, number: int, variable: str) -> int:
    """The fewest actors that an odds ratio rests on, so that reports can hide it.

    Its name shows a level, which may be rare and yet absent from both of the clusters that it compares.
    """
    profiles = found.profiles
    compared = profiles["cluster"].isin([number, found.baseline])
    levels = profiles.reindex(columns=["level"])["level"]
    named = profiles["covariate"] + "=" + levels.fillna("").astype("str") == variable
    sizes = profiles[compared].groupby(["covariate", "cluster"])["actors"].sum()
    if not named.any():
        return int(sizes.min())
    same_covariate = profiles["covariate"] == profiles.loc[named, "covariate"].iloc[0]
    cells = profiles.loc[
        compared & same_covariate & (named | (levels == levels[same_covariate].iloc[0])), "actors"
    ]
    return int(min([*sizes, *cells[cells > 0], profiles.loc[named, "actors"].max()]))


def covariate_parts(view: View, run: Row) -> list[Part]:
    from pathloom.analyses.clusters import plots

    job = run["analysis"]
    described = ("covariate", "cluster", "level", "count", "share", "mean", "sd", "median")
    profiles = columns(view.nodes("ClusterProfile", job), *described).dropna(axis=1, how="all")
    tested = ("covariate", "test", "statistic", "df", "effect_size", "p", "p_adjusted")
    estimated = (
        "cluster",
        "variable",
        "estimate",
        "std_error",
        "odds_ratio",
        "ci_lower",
        "ci_upper",
        "p",
        "p_adjusted",
    )
    effects = columns(view.nodes("ClusterEffect", job), *estimated)
    parts: list[Part] = [
        Table(
            f"{job}-covariate-tests",
            columns(view.nodes("CovariateTest", job), *tested),
            title="Whether each covariate differs between the clusters",
        )
    ]
    if len(profiles):
        caption = f"Who is in each cluster. Levels of fewer than {view.min_actors} actors are left out."
        parts += [
            Figure(plots.draw_profiles(profiles), caption),
            Table(f"{job}-profiles", profiles, shown=0, title="Who is in each cluster"),
        ]
    if len(effects):
        caption = (
            f"All covariates together. McFadden's R² is {run['covariate_mcfadden_r2']:.3f}. Terms that rest "
            f"on fewer than {view.min_actors} actors are left out."
        )
        parts += [
            Figure(plots.draw_odds(effects, run["covariate_baseline"]), caption),
            Table(f"{job}-effects", effects, title="How each covariate changes the odds of a cluster"),
        ]
    return parts


def covariate_method(estimator: str) -> str:
    """The sentence on covariates in the report's methods."""
    logit = f", and together by {_LOGITS[estimator]}" if estimator in _LOGITS else ""
    return f"Covariates were tested one by one by chi-square or Kruskal-Wallis{logit}."
