"""Words for what goes with an outcome, which a result, its plots and a report share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathloom.analyses.core.wording import counted

NAMING = ["source", "target", "state", "pattern"]
"""The columns that may name a feature."""


def feature_states(table: pd.DataFrame) -> list[list[str]]:
    """Each feature's states, in order."""
    if "pattern" in table:
        return [list(pattern) for pattern in table["pattern"]]
    return [list(row) for row in table.filter(NAMING).itertuples(index=False)]


def strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    """The findings by the size of their slopes, and then the other features by their p-values."""
    found = table["significant"] | table["beyond_significant"]
    return table.iloc[np.lexsort((np.where(found, -table["slope"].abs(), table["p"]), ~found))]


def meaning_of(outcome: str, levels: Sequence[str], sd: float | None) -> str:
    """The step in the outcome that a slope is given for."""
    if levels:
        return f"where {outcome} is {levels[0]} rather than {levels[1]}"
    return f"for {sd:.3g} more in {outcome} (one standard deviation)"


def findings(table: pd.DataFrame, features: str, outcome: str, within: str | None) -> str:
    """How many features go with the outcome, and the strongest."""
    found = table[table["significant"]]
    tested = counted(table["p"].notna().sum(), features.removesuffix("s"))
    beyond = table["beyond_significant"].sum()
    verb = "goes" if len(found) == 1 else "go"
    text = f"{len(found):,} of {tested} {verb} with {outcome}, and {beyond:,} among equally active learners."
    if found.empty:
        return text
    top = strongest_first(found).head(1)
    row = top.iloc[0]
    text += (
        f" The strongest is {' → '.join(feature_states(top)[0])}, with a slope of {row['slope']:+.3f} "
        f"({row['ci_lower']:+.3f} to {row['ci_upper']:+.3f})"
    )
    if within and row["groups"] > 1:
        groups = "courses" if within.casefold() == "course" else f"groups by {within}"
        text += f", which held in {row['held']:,} of {row['groups']:,} {groups}"
    return f"{text}."
