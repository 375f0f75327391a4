"""What may be shown of patterns, flows, funnels and lags, which count paths that no footprint records.

Three rules keep a few people's counts from following by subtraction:

- Within a table, further rows are withheld or pooled until no total less its shown parts rests on few.
- Of networks that overlap, only the first on which an analysis ran shows its counts of events or sequences.
  The others show numbers of people, to which nobody adds more than one.
- Counts are rounded to a multiple of `min_actors`, since other options and analyses count nearly the same.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.analyses.flows.wording import OTHER
from pathloom.analyses.network.grouping_options import periods_in
from pathloom.cypher.privacy import read_precedence

if TYPE_CHECKING:
    from pathloom.service.privacy.view import View

Stored = Mapping[str, pd.DataFrame]
"""All of a network's nodes, by label."""


def _rounded(counts: "pd.Series[Any]", grain: int) -> "pd.Series[Any]":
    return (counts + grain // 2) // grain * grain


def _blurred(frame: pd.DataFrame, count: str, scaled: list[str], grain: int) -> pd.DataFrame:
    """The frame with its count and its actors rounded. The `scaled` columns follow the rounded count."""
    rounded = _rounded(frame[count], grain)
    following = {name: frame[name] * (rounded / frame[count]) for name in scaled}
    return frame.assign(**following, **{count: rounded, "actors": _rounded(frame["actors"], grain)})


def _precedence(view: "View", analysis: str) -> Mapping[str, bool]:
    if view.min_actors == 1:
        return {"varied": False, "preceded": False}
    overlapping = view.ruling.overlapping
    return read_precedence(
        view.database, view.stored_network, analysis, view.min_actors, overlapping=overlapping
    )


def _withheld_edges(view: "View") -> set[tuple[str, str]]:
    edges = view.hidden["edges"]
    pairs = set(zip(edges["source"], edges["target"], strict=True))
    return pairs if view["directed"] is not False else pairs | {pair[::-1] for pair in pairs}


def _patterns(view: "View", stored: Stored) -> pd.DataFrame:
    least = view.min_actors
    ratios = ["ratio", "ratio_ci_lower", "ratio_ci_upper"]
    frame = stored["Pattern"]
    frame = frame[frame["times"] > 0].assign(pattern=lambda own: own["pattern"].map(tuple))
    edges = _withheld_edges(view)
    names_shown = [
        view.hidden_states.isdisjoint(path) and edges.isdisjoint(pairwise(path)) for path in frame["pattern"]
    ]
    shown = (frame["actors"] >= least).to_numpy() & np.array(names_shown, dtype=bool)
    counts: pd.DataFrame
    if _precedence(view, "patterns")["preceded"]:
        counts = frame.loc[shown, ["pattern", "length"]].assign(
            actors=_rounded(frame["actors"][shown], least)
        )
    else:
        shown = _safe_patterns(frame, shown, least)
        counts = frame[shown].filter(["pattern", "length", "times", "share", "actors", *ratios])
        counts = _blurred(counts, "times", [name for name in ("share", *ratios) if name in counts], least)
        counts = counts.round(dict.fromkeys(ratios, 2))
    if "p_adjusted" not in frame:
        return counts
    # A difference also tells of the other groups, so only its direction is given.
    tested = frame[
        shown & (frame["other_groups_actors"] >= least) & ~frame["other_actors"].between(1, least - 1)
    ]
    return counts.assign(
        more=(tested["diff"] > 0).astype("boolean"),
        p_adjusted=tested["p_adjusted"],
        significant=tested["significant"].reindex(counts.index, fill_value=False).astype(bool),
    )


def _safe_patterns(frame: pd.DataFrame, shown: Bools, least: int) -> Bools:
    """The patterns that may stay, if a reader knows the total of each margin."""
    from pathloom.analyses.patterns.margins import MARGINS, margin_places

    # The terms are the patterns, and then for each sum the part of it that no stored pattern counts.
    sums: dict[tuple[Any, ...], int] = {}
    entries = []
    actors = frame["actors"].tolist()
    for margin in MARGINS:
        for term, (pattern, unlisted) in enumerate(
            zip(frame["pattern"], frame[f"unlisted_{margin}"], strict=True)
        ):
            named = [place for place, state in enumerate(pattern) if state != "*"]
            shared = margin_places(margin, named)
            if len(pattern) == 2 or len(shared) == len(named):  # the gate has judged the edges
                continue
            key = (margin, len(pattern), *(pattern[place] for place in shared))
            if key not in sums:
                sums[key] = len(sums)
                if unlisted:
                    entries.append((sums[key], len(actors)))
                    actors.append(unlisted)
            entries.append((sums[key], term))
    return _protected(entries, np.array(actors), shown, least)


def _protected(entries: list[tuple[int, int]], actors: Ints, shown: Bools, least: int) -> Bools:
    """Which of the `shown` terms may stay. `entries` pair each sum that a reader may know with its terms.

    Terms past the end of `shown` are never shown. `suppress` gives back a partner that follows from another
    sum anyway. But a reader may lack that sum, or not know which of its terms are 0, so it stays withheld.
    """
    from scipy import sparse

    from pathloom.service.privacy.suppression import COVER, KNOWN, OPEN, SECRET, System, suppress

    if not entries or least == 1:
        return shown
    where = np.transpose(entries)
    sums = sparse.csr_array((np.ones(len(entries)), where), shape=(where[0].max() + 1, len(actors)))
    pooled = np.ones(sums.shape[0], dtype=bool)
    system = System(sums, pooled, actors.astype(np.float64), lambda terms: actors[terms].max() >= least)
    statuses = np.where(actors < least, SECRET, COVER).astype(np.int8)
    statuses[: len(shown)] = np.where(shown, OPEN, SECRET)
    while (given_back := (found := suppress(system, statuses)) == KNOWN).any():
        statuses[given_back] = COVER
    return np.asarray(found[: len(shown)] == OPEN)


def _flow_labels(view: "View", nodes: pd.DataFrame) -> "pd.Series[str] | None":
    """Each box's state, or "(other)" if it is pooled. None if not even the anchor may be shown."""
    anchor = view.runs["flow"]["anchor"]
    edges = _withheld_edges(view)
    at_anchor = nodes[nodes["offset"] == 0]
    if anchor and (anchor in view.hidden_states or at_anchor["actors"].max() < view.min_actors):
        return None
    # Beside the anchor, a box counts the transitions of one edge.
    beside = [
        {1: (anchor, state), -1: (state, anchor)}.get(offset) in edges
        for offset, state in zip(nodes["offset"], nodes["state"], strict=True)
    ]
    pooled = (
        (nodes["actors"] < view.min_actors)
        | nodes["state"].isin([OTHER, *view.hidden_states])
        | np.array(beside)
    )
    most = nodes["actors"].where(pooled).groupby(nodes["offset"]).transform(_pooled_actors(view))
    partners = nodes[~pooled & (most < view.min_actors)].groupby("offset")["count"].idxmin()
    return nodes["state"].mask(pooled | nodes.index.isin(partners), OTHER)


def _follows_actors(view: "View") -> bool:
    run = view.runs["flow"]
    return bool(periods_in(run.get("option_by", ())) and run["option_unit"] == "actor")


def _pooled_actors(view: "View") -> Literal["sum", "max"]:
    """How many actors pooled boxes or bands have at least. One actor's sequences may lie in several."""
    return "sum" if _follows_actors(view) else "max"


def _only_people(view: "View") -> bool:
    """Whether a flow's counts could be subtracted from another network's. Those of actors cannot harm."""
    return not _follows_actors(view) and _precedence(view, "flow")["preceded"]


def _flow_nodes(view: "View", stored: Stored) -> pd.DataFrame:
    nodes = stored["FlowNode"]
    if (labels := _flow_labels(view, nodes)) is None:
        return pd.DataFrame()
    keys = [name for name in ("offset", "period", "state") if name in nodes]
    totals = nodes.assign(state=labels).groupby(keys, as_index=False, sort=False)
    nodes = totals.agg({"count": "sum", "actors": _pooled_actors(view)})
    nodes = _blurred(nodes, "count", [], view.min_actors)
    if _only_people(view):
        return nodes.loc[nodes["state"] != OTHER, [*keys, "actors"]]
    column_totals = nodes.groupby("offset")["count"].transform("sum")
    return nodes.assign(share=nodes["count"] / column_totals).drop(columns="actors")


def _flow_bands(view: "View", stored: Stored) -> pd.DataFrame:
    nodes = stored["FlowNode"]
    if (labels := _flow_labels(view, nodes)) is None or _only_people(view):
        return pd.DataFrame()
    label_of = dict(zip(zip(nodes["offset"], nodes["state"], strict=True), labels, strict=True))
    bands = stored["FlowBand"]
    ends = {
        end: [label_of[box] for box in zip(bands["offset"] + step, bands[end], strict=True)]
        for step, end in enumerate(("source", "target"))
    }
    totals = bands.assign(**ends).groupby(["offset", "source", "target"], as_index=False)
    bands = totals.agg({"count": "sum", "actors": _pooled_actors(view)})
    edges = set() if periods_in(view.runs["flow"].get("option_by", ())) else _withheld_edges(view)
    of_withheld_edge = np.array(
        [pair in edges for pair in zip(bands["source"], bands["target"], strict=True)]
    )
    shown = (bands["actors"] >= view.min_actors).to_numpy() & ~of_withheld_edge
    # A box's bands add up to its count, on each side of it.
    leaving, arriving = (bands.groupby(["offset", end]).ngroup() for end in ends)
    entries = list(zip([*leaving, *(arriving + leaving.max() + 1)], [*bands.index] * 2, strict=True))
    bands = bands[_protected(entries, bands["actors"].to_numpy(), shown, view.min_actors)]
    return _blurred(bands, "count", [], view.min_actors).drop(columns="actors")


def _funnel_steps(view: "View", stored: Stored) -> pd.DataFrame:
    """The steps up to the first that cannot be shown. `rounded` says whether their counts are rounded."""
    least = view.min_actors
    run = view.runs["funnel"]
    steps = stored["FunnelStep"]
    shown = (steps["actors"] >= least) | (least == 1)
    shown &= steps["states"].map(view.hidden_states.isdisjoint)
    if run["option_direct"]:
        edges = _withheld_edges(view)
        shown &= np.array([True, *(edges.isdisjoint(product(*pair)) for pair in pairwise(steps["states"]))])
    steps = steps[shown.cummin()]
    precedence = _precedence(view, "funnel")
    if run["option_per"] == "sequence":  # one person's sequences may be many, which rounding does not hide
        steps = (
            steps[:0] if precedence["preceded"] else steps[_apart(steps["stopped_actors"].tolist(), least)]
        )
    if steps.empty:
        return pd.DataFrame()

    small_parts = pd.concat([steps["stopped_actors"][:-1], steps["pending"][:1]]).between(1, least - 1).any()
    plain = run["option_per"] == "actor" and len(steps["states"].iloc[0]) == 1
    grain = 1 if plain and not small_parts and not any(precedence.values()) else least
    reached = _rounded(steps["reached"] - steps["pending"], grain)
    first = reached.iloc[0] or np.nan
    intervals = steps.reindex(columns=["ci_lower", "ci_upper", "median_seconds"])
    if grain > 1:  # the ends of an interval would give the exact counts back
        intervals["ci_lower"] = np.floor(intervals["ci_lower"] * first / grain) * grain / first
        intervals["ci_upper"] = np.minimum(np.ceil(intervals["ci_upper"] * first / grain) * grain / first, 1)
    shares = {"share_of_first": reached / first, "share_of_previous": reached / reached.shift()}
    return steps[["step", "states"]].assign(reached=reached, **shares, **intervals, rounded=grain > 1)


def _apart(stopped_actors: list[int], least: int) -> list[bool]:
    """Which steps to show, so that those who stop between two shown ones are nobody or enough."""
    shown = []
    since_shown = 0
    for stopping in stopped_actors:
        shown.append(not 0 < since_shown < least)
        since_shown = stopping if shown[-1] else max(since_shown, stopping)
    return shown


def _lag_pairs(view: "View", stored: Stored) -> pd.DataFrame:
    """The tests without their counts, which at longer lags the gate has not judged."""
    pairs = stored["LagPair"]
    edges = _withheld_edges(view)
    ends = zip(pairs["source"], pairs["target"], pairs["lag"], strict=True)
    named = [view.hidden_states.isdisjoint((a, b)) and (lag > 1 or (a, b) not in edges) for a, b, lag in ends]
    shown = pairs[((pairs["actors"] >= view.min_actors) | (view.min_actors == 1)) & np.array(named)]
    columns = ["source", "target", "lag", "ratio", "z", "z_classic", "p_adjusted", "significant"]
    return shown.reindex(columns=columns).round({"ratio": 2, "z": 1, "z_classic": 1})


RULES: dict[str, Callable[["View", Stored], pd.DataFrame]] = {
    "Pattern": _patterns,
    "FlowNode": _flow_nodes,
    "FlowBand": _flow_bands,
    "FunnelStep": _funnel_steps,
    "LagPair": _lag_pairs,
}
"""For each label, what may be shown of its nodes, given that there are some."""


def rounding_sentence(min_actors: int) -> str:
    """What a reader is told of a table whose counts are rounded."""
    if min_actors == 1:
        return ""
    return f"To protect people, counts are rounded to the nearest {min_actors}, and shares follow from those."


OVERLAPPING = (
    "The same analysis is shown for a network that shares events with this one, so its counts here could be "
    "subtracted from those."
)
