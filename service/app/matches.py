"""How many rows of a table of grades name someone whom the dataset has, by the loaders' rule for ids."""

from collections.abc import Mapping
from dataclasses import dataclass

from pathloom.analyses.core.wording import counted
from pathloom.cypher.datasets import find_dataset, read_actors
from pathloom.errors import listing
from pathloom.loaders.common.matching import StoredIds
from pathloom.loaders.common.people import holds_pseudonyms
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context


@dataclass(frozen=True, slots=True)
class Match:
    """One table beside the dataset's people."""

    rows: int
    matched: int
    """The rows that name one of those people."""
    strangers: list[str]
    """The names in the other rows."""
    lacking: int
    """The people whom no row names."""

    def sentence(self, file: str, fate: str) -> str:
        """`fate` says what the load does with the rows that match no one."""
        verb = "matches" if self.matched == 1 else "match"
        parts = [f"{file}: {self.matched:,} of {counted(self.rows, 'row')} {verb} someone in the dataset."]
        if self.strangers:
            parts.append(f"The rest {fate}: {listing(self.strangers, 3)}.")
        if self.lacking:
            parts.append(f"{counted(self.lacking, 'person has', 'people have')} no row.")
        return " ".join(parts)


def stored_ids(context: Context) -> StoredIds:
    hidden = holds_pseudonyms(find_dataset(context.database, context.dataset))
    actors = {actor["id"]: actor for actor in read_actors(context.database, context.dataset)}
    return StoredIds(actors, pseudonym_key() if hidden else None)


def match(stored: StoredIds, rows_of: Mapping[str, int], *, with_events: bool = False) -> Match:
    """`rows_of` counts each name's rows. `with_events` passes over those who are merely enrolled."""
    people = {id_ for id_, actor in stored.actors.items() if actor.get("events") or not with_events}
    id_of = dict(zip(rows_of, stored.of(list(rows_of)), strict=True))
    return Match(
        rows=sum(rows_of.values()),
        matched=sum(rows for name, rows in rows_of.items() if id_of[name] in people),
        strangers=[name for name in rows_of if id_of[name] not in people],
        lacking=len(people - set(id_of.values())),
    )
