"""A state's strength is a sum of weights. Less the edges that are shown, it would give those that are not.

So where a network withholds edges, its strengths are summed over the others.
"""

import pandas as pd

from pathloom.cypher.database import Row

_ENDS = {"in_strength": "target", "out_strength": "source"}


def _summed(
    measure: str, states: "pd.Series[str]", edges: pd.DataFrame, run: Row, of: str
) -> "pd.Series[float]":
    """One strength of these states over these edges, with the options of the Run that stored it."""
    is_loop = edges["source"] == edges["target"]
    back = edges[~is_loop & ~edges["directed"]].rename(columns={"source": "target", "target": "source"})
    counted = pd.concat([edges if run.get("option_loops") else edges[~is_loop], back])
    sums = states.map(counted.groupby(_ENDS[measure])[of].sum()).astype(float).fillna(0)
    if run.get("option_normalize"):
        return ((sums - sums.min()) / (sums.max() - sums.min())).fillna(0)
    return sums


def has_strengths(states: pd.DataFrame) -> bool:
    return any(name in states or f"{name}_diff" in states for name in _ENDS)


def of_states(states: pd.DataFrame, edges: pd.DataFrame, runs: dict[str, Row]) -> pd.DataFrame:
    """A network's states with their strengths, or a comparison's with the differences, over these edges."""
    for run in runs.values():
        for measure in _ENDS:
            for name, of in ((measure, "weight"), (f"{measure}_diff", "diff")):
                if name in states and (of == "diff" or name in run["state_properties"]):
                    states = states.assign(**{name: _summed(measure, states["state"], edges, run, of)})
    return states


def of_intervals(rows: pd.DataFrame, edges: pd.DataFrame, run: Row) -> pd.DataFrame:
    """The intervals of centralities, with each strength moved to its sum over these edges."""
    rows = rows.copy()
    for measure in _ENDS:
        own = rows["measure"] == measure
        sums = _summed(measure, rows["state"][own], edges, run, "weight")
        for bound in ("ci_lower", "ci_upper"):
            rows.loc[own, bound] = (sums + rows[bound][own] - rows["value"][own]).clip(lower=0)
        rows.loc[own, "value"] = sums
    return rows
