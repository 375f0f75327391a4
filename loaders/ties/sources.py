"""The tables in what a caller gives: paths, frames and matrices, alone or in a list or a mapping."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathloom.errors import InputError


def named_tables(source: Any) -> Iterator[tuple[str, Any]]:
    """Each table, with the name of the network that it is if it has no such column."""
    if isinstance(source, Mapping):
        yield from ((str(name), _labelled(table)) for name, table in source.items())
    elif isinstance(source, str | os.PathLike):
        yield Path(Path(source).name.removesuffix(".gz")).stem, source
    elif isinstance(source, np.ndarray) and source.ndim == 2:
        yield "1", _labelled(source)
    elif isinstance(source, list | tuple | np.ndarray) and not any(isinstance(one, dict) for one in source):
        for number, one in enumerate(source, 1):
            yield from named_tables(one if isinstance(one, str | os.PathLike) else {number: one})
    else:
        yield "1", _labelled(source)


def _labelled(table: Any) -> Any:
    """A matrix in memory, as it would be in a file."""
    if isinstance(table, np.ndarray | list):
        if np.ndim(square := np.array(table, dtype=object)) != 2 or len(square) != len(square.T):
            raise InputError(f"An adjacency matrix must be square, and one has the shape {square.shape}.")
        return pd.DataFrame(table, columns=range(1, len(square) + 1))
    if (
        isinstance(table, pd.DataFrame)
        and len(table) == len(table.columns)
        and set(table.index) == set(table)
    ):
        return table.loc[table.columns].reset_index(drop=True)
    return table
