"""Slips of typing that would silently make one actor, network or category into two."""

from collections.abc import Iterable, Iterator

import pandas as pd

from pathloom.errors import listing
from pathloom.loaders.tables.cells import lookalikes
from pathloom.loaders.ties.records import Records


def _alike(names: Iterable[str]) -> list[str]:
    return [name for group in lookalikes(list(names)) for name in group]


def doubts(records: Records, source: str) -> Iterator[str]:
    members = records.actors.index.to_frame(index=False).groupby("network")["id"]
    spellings = {
        "networks": _alike(records.names),
        "ids": [name for _, ids in members for name in _alike(ids)],
    }
    for frame in records:
        for name, column in frame.items():
            if column.dtype == object:
                spellings[f"values of {name!r}"] = _alike(column.dropna().unique())
    for what, alike in spellings.items():
        if alike:
            yield f"Some {what} in {source} look alike, and stay apart: {listing(dict.fromkeys(alike), 6)}."


def stray_text(values: Iterable[str | None]) -> list[str]:
    """The cells that are no numbers, in a column of text where most are."""
    cells = pd.Series(values).dropna()
    text = cells[~pd.to_numeric(cells, errors="coerce").abs().lt(float("inf"))]
    return list(text.unique()) if len(text) < len(cells) / 2 else []
