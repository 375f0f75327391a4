"""Which rows of an analysis's own nodes may be shown. A table must count its actors, or be listed here."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.service.privacy.rows import enough_actors, safe_parts

SUMMARIES = frozenset(
    {
        "Adjacency",  # its cells are merged until each holds enough actors
        "Clique",
        "ClusterChoice",
        "CovariateTest",
        "DropLevel",
        "EntropyPosterior",
        "LassoPath",
        "MarkovOrder",
        "Passage",
        "Position",  # its rows bear no names, and its section counts and leaves out the small networks
        "SplitHalf",
        "Verdict",
    }
)
"""The labels whose every row describes a fit to all of a network's actors."""

OF_ONE_PERSON = ("ActorNetwork",)
"""The labels whose rows describe single people. A view does not even read them."""

OF_EDGES = frozenset({"Change", "Series", "TrendDifference"})
"""The labels whose rows are withheld with the network's edge from their `source` to their `target`."""

LABELLED_BY = {
    "ClusterEffect": "variable",
    "ClusterProfile": "level",
    "Coefficient": "network",
    "OutcomeEffect": "meaning",
    "Position": "network",
    "PredictiveCheck": "network",
}
"""The column, if there is one besides the states, whose text comes from the data."""

_OF_MEMBERS = ("ClusterProfile", "ClusterEffect")
"""These say who is in a cluster, and nothing of what they did."""
_SIZES = {
    "produced_by", "analysis", "network", "own_network", "position", "cluster", "size", "share",
    "actors", "silhouette", "mean_within", "mixing", "avepp", "kind", "stability",
}  # fmt: skip
"""What is shown of a cluster whose own network is withheld."""


def shown_rows(label: str, frame: pd.DataFrame, min_actors: int) -> Bools:
    """Which rows of the nodes with this label may be shown."""
    if label in SUMMARIES and "actors" not in frame:
        return np.ones(len(frame), dtype=bool)
    shown = enough_actors(frame, min_actors)
    if label == "ClusterProfile" and "level" in frame:
        # The levels of a covariate make up a cluster, and the clusters make up a level.
        levelled = frame["level"].notna().to_numpy()
        levels = frame[levelled]
        totals: list[Ints] = [
            levels.groupby(["produced_by", "covariate", by]).ngroup().to_numpy().astype(np.int64)
            for by in ("cluster", "level")
        ]
        actors = levels["actors"].to_numpy(np.int64)
        shown = shown.copy()
        shown[levelled] &= safe_parts(actors, totals, min_actors, disjoint=True) | (actors == 0)
    return shown


def of_clusters(
    label: str, frame: pd.DataFrame, hidden: Mapping[tuple[str, int], set[str] | None]
) -> pd.DataFrame:
    """Rows about clusters, without what the clusters' own networks withhold.

    `hidden` has the states that each one's network withholds, or None if that is withheld whole.
    """
    if label in _OF_MEMBERS:
        return frame
    hidden_by_row = [
        hidden.get(key, set()) for key in zip(frame["produced_by"], frame["cluster"], strict=True)
    ]
    whole = np.array([states is None for states in hidden_by_row], dtype=bool)
    if label == "Cluster":
        frame = frame.assign(
            **{name: frame[name].mask(whole) for name in frame.columns if name not in _SIZES}
        )
        partly = np.array([bool(states) for states in hidden_by_row], dtype=bool)
        # Times its size, the mean length is the cluster's events, which hold those of the withheld states.
        return frame.assign(mean_length=frame["mean_length"].mask(partly))
    if label == "ClusterStep":
        visitors = [
            [0 if name in (states or ()) else count for name, count in zip(names, counts, strict=True)]
            for names, counts, states in zip(frame["names"], frame["visitors"], hidden_by_row, strict=True)
        ]
        frame = frame.assign(visitors=pd.Series(visitors, index=frame.index, dtype=object))
    elif "state" in frame:
        whole |= np.array(
            [state in (states or ()) for state, states in zip(frame["state"], hidden_by_row, strict=True)],
            dtype=bool,
        )
    return frame[~whole]


def periods(frame: pd.DataFrame, shown_states: pd.DataFrame) -> pd.DataFrame:
    """The latest period and the one before, with the events of only the states that are shown."""
    events = shown_states[["count_a", "count_b"]].sum().to_numpy(np.int64)
    days = (frame["events"] / frame["events_per_day"]).round()
    return frame.assign(events=events, events_per_day=(events / days).round(1))
