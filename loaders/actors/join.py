"""Join a table of facts about actors onto events in memory."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.actors.read import read_actor_table
from pathloom.loaders.common.lookalikes import spelled_like
from pathloom.loaders.common.pseudonyms import spellings
from pathloom.loaders.tables.options import SourceOptions
from pathloom.loaders.tables.sources import Source

_SAVED_OPTION = re.compile(r"\b((?:encoding|delimiter|sheet)=\S*) \(--[^)]*\)")
"""A reading option in a message. Beside a log it would be the log's, and the table's begins with actors_."""


def join_actor_table(
    events: Events, source: Source, actor: str | None, columns: Sequence[str], saved: SourceOptions
) -> Events:
    """The events with the table's columns as attributes of their actors, and with notes on the join.

    As in a load, an empty cell changes nothing, and people who are not in the log stay out.
    """
    in_log = events.origin.facts.get("actor", ())
    try:
        ids, facts, notes = read_actor_table(
            source, actor=actor, columns=columns, options=saved, in_log=in_log
        )
    except InputError as error:
        raise InputError(_SAVED_OPTION.sub(r"actors_\1", str(error))) from None
    names = [events.origin.names.get(id_, id_) for id_ in events.actor.names]
    row = _rows_of(names, ids)
    active = np.bincount(events.actor.codes, minlength=len(names)) > 0
    if not (row[active] >= 0).any():
        raise InputError(
            f"No one in the table of actors is in the log. The table has {listing(ids.names, 3)}, and the "
            f"log {listing(names, 3)}. Set actors_id to the table's column with the log's ids, or to "
            "several that make them, as in 'First name+Last name'."
        )
    if lacking := np.count_nonzero(active & (row < 0)):
        notes.append(f"The table of actors lacks {lacking:,} of the log's {counted(active.sum(), 'actor')}.")
    if unused := len(ids) - len(np.unique(row[active & (row >= 0)])):
        notes.append(f"{counted(unused, 'row')} of the table of actors matched no one in the log.")

    of_events = {name.casefold() for name in (*events.keys, *events.columns, "actor", "action")}
    if taken := [name for name in facts if name.casefold() in of_events]:
        notes.append(f"The log has its own {listing(taken)}, so that of the table of actors is not used.")
    attributes = dict(events.attributes)
    for name, column in facts.items():
        if name in taken:
            continue
        values = Coded(np.where(row >= 0, column.codes[row], MISSING), column.labels)
        if name in attributes:
            both = Coded.concat([values, attributes[name]])
            new, old = np.split(both.codes, 2)
            values = Coded(np.where(new >= 0, new, old), both.labels)
        attributes[name] = values.compact()
    origin = replace(events.origin, notes=(*events.origin.notes, *notes))
    return replace(events, attributes=attributes, origin=origin)


def _rows_of(names: Sequence[str], ids: Coded) -> Ints:
    """For each of the log's actors, the table's row that has the same id in any spelling, or -1."""
    typed = spelled_like(ids, names).to_list("")
    rows = {other: row for row, id_ in enumerate(typed) for other in spellings(id_)}
    rows |= {id_: row for row, id_ in enumerate(typed)}
    return np.array([rows.get(name, MISSING) for name in names], dtype=np.int64)
