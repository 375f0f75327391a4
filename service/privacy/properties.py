"""Which properties of a network or a comparison itself a reader may see. One that is not listed is withheld.

A model is fitted to everyone and has no withheld edges, so all its properties are shown.
"""

from fnmatch import fnmatchcase
from functools import cache

RECIPE = frozenset({
    "dataset", "name", "stamp", "stale", "at", "job", "method", "edge_type", "directed", "signed",
    "gap", "options", "filter", "derived_from", "split", "group", "group_by", "group_a", "group_b",
    "position", "course", "course_name",
})  # fmt: skip
"""The properties that say how a result is made, and nothing of what was found."""

_SHOWN = (
    # What it was built from
    "actors", "actors_[ab]", "by_*", "estimator", "event_nodes", "events", "expanded", "first_day",
    "gap_cut_percent", "last_day", "n", "n_cases", "n_edges", "n_incomplete", "n_sequences", "n_states",
    "revision", "unenrolled",
    # Its structure
    "centralization_*", "cliques", "communities", "community_method", "density", "mean_degree",
    "modularity*", "reciprocity", "sd_*_degree",
    # Checks
    "assessment*", "cs_*", "split_half_*", "stable_edges", "tied_share",
    # Tests
    "among_groups", "arrived", "change_points*", "change_tested_edges", "change_total_p", "changed_edges",
    "groups", "groups_p", "largest_p", "per_unit", "scheme", "significant_edges", "strength_p", "test",
    "tested_edges", "total_p", "trend_periods", "trend_scheme", "trends", "unusual_edges", "went_quiet",
    # Fitted models and entropy
    "bits_*", "cluster_*", "clusters", "converged", "credible_edges", "ebic", "entropy_assessable",
    "entropy_rate*", "entropy_weighting", "lambda", "lambda_index", "markov_order*", "max_entropy",
    "max_order", "mixture_*", "n_oneway_pairs", "nodes_per_order", "optimal_order", "order",
    "production_rate", "redundancy*", "stationary_entropy*", "trajectory_*",
)  # fmt: skip
_WITHHELD = (
    *("mean_distance", "mean_strength", "sd_*_strength", "weighted_reciprocity"),
    *("groups_g", "largest", "strength", "total"),
)
"""Sums and maxima over all edges. With the edges that are shown, they could give a withheld one."""


@cache
def is_shown(kind: str, name: str) -> bool:
    return kind == "Model" or name in RECIPE or any(fnmatchcase(name, pattern) for pattern in _SHOWN)


def is_judged(kind: str, name: str) -> bool:
    """Whether a property is shown or withheld on purpose, and not just because nobody has listed it."""
    return is_shown(kind, name) or any(fnmatchcase(name, pattern) for pattern in _WITHHELD)
