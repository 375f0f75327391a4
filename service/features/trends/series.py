"""An edge or a state period by period, as one Series node whose lists are aligned with its periods."""

import pandas as pd

from pathloom.service.privacy.view import View

LISTS = {
    "period": "periods",
    "position": "positions",
    "share": "shares",
    "ci_lower": "lower",
    "ci_upper": "upper",
    "count": "counts",
    "out_of": "out_of",
    "actors": "makers",
    "active": "active",
}
"""Each column of a result's series, and the list that holds it."""


def keys_of(cells: pd.DataFrame) -> list[str]:
    return ["state"] if "state" in cells else ["source", "target"]


def with_lists(cells: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """The rows of `cells`, each with its lists. A list cannot lack a value, so no band is the whole range."""
    keys = keys_of(cells)
    filled = series.fillna({"ci_lower": 0.0, "ci_upper": 1.0})
    values = {name: filled[column].to_numpy() for column, name in LISTS.items()}
    rows_of = {
        (cell,) if isinstance(cell, str) else cell: at for cell, at in filled.groupby(keys).indices.items()
    }
    rows = [rows_of.get(cell, []) for cell in cells[keys].itertuples(index=False, name=None)]
    return cells.assign(**{name: [column[at].tolist() for at in rows] for name, column in values.items()})


def shown_series(view: View, analysis: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The Series nodes that may be shown, and their points as a row each."""
    nodes = view.nodes("Series", analysis).dropna(axis="columns", how="all")
    if nodes.empty:
        return nodes, nodes
    lists = {name: column for column, name in LISTS.items() if name in nodes}
    points = nodes[[*keys_of(nodes), *lists]].explode(list(lists)).rename(columns=lists)
    return nodes.drop(columns=list(lists)), points.dropna(subset="period").infer_objects()
