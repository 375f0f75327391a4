"""One time step a row, with a 0/1 column for each state."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Bools
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.draft import Draft, Request
from pathloom.loaders.formats.state_columns import free_columns, named_columns, note_columns, row_roles
from pathloom.loaders.options import ReadOptions, option
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.table import Table

_ON = {"1", "1.0", "1,0", "1.00", "1,00", "true", "yes"}
_OFF = {"0", "0.0", "0,0", "0.00", "0,00", "false", "no"}


def _strangers(values: Iterable[str], options: ReadOptions) -> list[str]:
    return [
        v for v in values if v.casefold() not in _ON and v.casefold() not in _OFF and v not in options.missing
    ]


def indicator_columns(table: Table, names: Iterable[str], options: ReadOptions) -> list[str]:
    """Those of the columns whose first rows hold only 0 and 1."""
    return [name for name in names if not _strangers(set(table.sample(name)) - {name}, options)]


def read_onehot(table: Table, request: Request) -> Events:
    options = request.options
    roles = row_roles(table, options, "One-hot")
    if not (roles.actor or roles.session or options.one_stream):
        raise InputError(
            f"One-hot data need an actor, or windows would run from one person into the next. Set "
            f"{option('actor')} to one of {listing(table.names)}, or {option('one_stream', True)}."
        )
    names = named_columns(table, options.columns, roles.actor)
    if not names:
        names = indicator_columns(table, free_columns(table, roles), options)
        table.fetch([*names, *roles.columns()])
        names = [name for name in names if len(table.text(name).labels)]
    if len(names) < 2:
        raise InputError(
            f"One-hot data need two or more columns of 0 and 1, and {table.name} has {len(names)}."
        )
    draft = Draft("onehot", table, roles, request, needs=names)
    note_columns(draft, names)
    draft.set_aside_headers(names[0], table.text(names[0]))
    draft.set_aside_ownerless()
    active = np.zeros((table.length, len(names) + 1), dtype=bool)
    for place, name in enumerate(names):
        active[:, place + 1] = _indicator(draft, name)
    kept = np.flatnonzero(draft.ledger.kept)
    active = active[kept]
    active[:, 0] = ~active.any(axis=1)

    actors = draft.actor.codes[kept]
    steps = pd.Series(actors).groupby(actors).cumcount().to_numpy() + 1.0
    row, state = np.nonzero(active)
    draft.names_sessions = True
    action = Coded((state - 1).astype(np.int32), Coded.of(names).labels)
    return replace(draft.finish(kept[row], action, order=steps[row], indicators=tuple(names)), action=action)


def _indicator(draft: Draft, name: str) -> Bools:
    values = draft.table.text(name)
    draft.ledger.unreadable(
        among(values, _strangers(values.names, draft.options)),
        "not 0 or 1",
        lambda row: (
            f"column {name!r} is {values.labels[values.codes[row]].as_py()!r}, not 0 or 1. "
            f"If it is no state, name the states with {option('columns')}."
        ),
    )
    return among(values, [label for label in values.names if label.casefold() in _ON])
