"""Join tables of facts about actors onto those of a dataset."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Origin
from pathloom.cypher import datasets
from pathloom.cypher.database import Database
from pathloom.errors import InputError
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.common.lookalikes import spelled_like
from pathloom.loaders.common.matching import StoredIds
from pathloom.loaders.common.people import People, Target, holds_pseudonyms
from pathloom.loaders.common.protocol import Change, Loader, Plan, Screened, digest_of, run_load
from pathloom.loaders.common.pseudonyms import KeySource, fingerprint


@dataclass(frozen=True, slots=True, eq=False)
class ActorTable:
    """A row for each actor."""

    name: str
    actors: Coded
    columns: Mapping[str, Coded]
    notes: Sequence[str]
    ids: Sequence[str] = ()
    """For each row, the id that the dataset has for its actor, or would have."""


def load_actor_tables(
    database: Database, name: str, tables: Sequence[ActorTable], key: KeySource
) -> LoadReport:
    """Set `attr_` properties. An empty cell changes nothing, and people new to the dataset stay out."""
    datasets.require_dataset(database, name)
    return run_load(database, name, list(tables), partial(_ActorLoader, key=key), key)


class _ActorLoader(Loader[ActorTable]):
    def __init__(self, target: Target, key: KeySource) -> None:
        super().__init__(target)
        self.secret = key() if holds_pseudonyms(target.dataset) else None
        target.actors |= {actor["id"]: actor for actor in datasets.read_actors(target.database, target.name)}

    def conform(self, table: ActorTable) -> ActorTable:
        return replace(table, ids=StoredIds(self.target.actors, self.secret).of(table.actors.to_list("")))

    def digest(self, table: ActorTable) -> str:
        return digest_of([table.ids, {name: column.to_list() for name, column in table.columns.items()}])

    def people(self, table: ActorTable) -> People:
        origin = Origin(
            table.name,
            "actors",
            len(table.ids),
            notes=tuple(table.notes),
            key_fingerprint=fingerprint(self.secret) if self.secret else None,
            names=dict(zip(table.ids, table.actors.to_list(""), strict=True)),
        )
        return People(origin, table.ids)

    def screen(self, table: ActorTable, forgotten: Bools) -> Screened[ActorTable]:
        stored = self.target.actors
        given = np.array(table.actors.to_list(""), dtype=object)
        joins = np.array([id_ in stored for id_ in table.ids], dtype=bool) & ~forgotten
        set_aside = pd.DataFrame(
            {
                "actor": np.where(forgotten, "", given)[~joins],
                "reason": np.where(forgotten, "forgotten actor", "not in the dataset")[~joins],
            }
        )
        if not joins.any() and not forgotten.all():
            mismatch = StoredIds(stored, self.secret).mismatch(given[~forgotten])
            raise InputError(f"No actor of {table.name} is in {self.target.name!r}. {mismatch}")
        kept = replace(
            table,
            actors=table.actors.take(joins),
            columns={name: column.take(joins) for name, column in table.columns.items()},
            ids=[id_ for id_, joined in zip(table.ids, joins, strict=True) if joined],
        )
        return Screened(kept, len(kept.ids), set_aside)

    def merge(self, files: list[ActorTable]) -> Plan:
        stored = {id_: datasets.unprefixed("attr_", actor) for id_, actor in self.target.actors.items()}
        known: defaultdict[str, list[str]] = defaultdict(list)
        for attributes_of_one in stored.values():
            for column, value in attributes_of_one.items():
                if isinstance(value, str):
                    known[column].append(value)
        changes = {}
        added = []
        for table in files:
            values = {
                name: spelled_like(cells, known[name]).to_list() for name, cells in table.columns.items()
            }
            added.append(0)
            for row, id_ in enumerate(table.ids):
                facts = {name: cells[row] for name, cells in values.items() if cells[row] is not None}
                if not facts.items() <= stored[id_].items():
                    stored[id_] |= facts
                    changes[id_] = stored[id_]
                    added[-1] += 1
            if lacking := len(stored.keys() - set(table.ids)):
                self.target.notes.append(
                    f"{table.name} lacks {lacking:,} of the dataset's {counted(len(stored), 'actor')}."
                )
        finish = partial(datasets.ensure_actors, dataset=self.target.name, attributes=changes)
        change = Change(lambda _: finish, len(changes), values=sum(map(len, changes.values())))
        return Plan(added, change if changes else None)
