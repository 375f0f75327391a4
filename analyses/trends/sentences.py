"""What trends and change points found, in words. Results and reports both say it this way."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.grouping_options import CALENDAR


def cell_name(row: "Mapping[Any, Any] | pd.Series[Any]") -> str:
    """The state or the edge of a table's row."""
    return str(row["state"]) if "state" in row else f"{row['source']} → {row['target']}"


def period_name(label: str, period: str) -> str:
    """A period in a sentence, such as "the week of 2026-10-26" or "phase 3"."""
    if not (label[:4].isdigit() and label[4:5] == "-"):
        return f"{period} {label}"
    return f"the week of {label}" if period.casefold() == "week" else label


def _noun(frame: pd.DataFrame) -> str:
    return "state" if "state" in frame else "edge"


def trend_sentence(slopes: pd.DataFrame, period: str, n_periods: int, scheme: str) -> str:
    tested = counted(slopes["p"].notna().sum(), _noun(slopes))
    found = slopes[slopes["significant"].astype(bool)]
    span = f"Over {n_periods:,} periods ({period})"
    if period.casefold() in CALENDAR:
        span = f"Over {counted(n_periods, period.casefold())}"
    who = " within learners" if scheme == "within" else ""
    if found.empty:
        return f"{span}, no rise or fall{who} was found in {tested}."
    top = found.iloc[int(found["slope"].abs().argmax())]
    return (
        f"{span}, {len(found):,} of {tested} rose or fell{who}. The steepest is {cell_name(top)}, which "
        f"{'rose' if top['slope'] > 0 else 'fell'} by {100 * abs(top['slope']):.2g} percentage points "
        f"a {period}."
    )


def difference_sentence(differences: pd.DataFrame, period: str) -> str:
    found = differences[differences["significant"].astype(bool)]
    if found.empty:
        return f"The groups' trends were not found to differ in any {_noun(differences)}."
    top = found.iloc[int(found["diff"].abs().argmax())]
    higher, lower = (top["group_a"], top["group_b"])[:: 1 if top["diff"] > 0 else -1]
    return (
        f"The groups' trends differ in {len(found):,} of {counted(differences['p'].notna().sum(), 'test')}. "
        f"In {cell_name(top)}, {higher} gained {100 * abs(top['diff']):.2g} percentage points "
        f"a {period} on {lower}."
    )


def changes_sentence(edges: pd.DataFrame, period: str, p: float) -> str:
    found = edges[edges["significant"].astype(bool)]
    if found.empty:
        return f"No change in what learners do was found (p = {p:.2g})."
    sentences = []
    for label, changed in found.groupby("period", sort=False):
        top = changed.iloc[int(changed["z"].abs().argmax())]
        others = f", and {counted(len(changed) - 1, 'other edge')} moved" if len(changed) > 1 else ""
        sentences.append(
            f"From {period_name(str(label), period)}, {cell_name(top)} went from {top['before']:.0%} to "
            f"{top['after']:.0%}{others}."
        )
    return " ".join(sentences)
