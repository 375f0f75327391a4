"""Bookmarks: how far each source of a dataset has been read."""

import json
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.errors import DatabaseError


class BookmarkMoved(DatabaseError):
    """Another command has loaded from the source, or dropped or trimmed the dataset, since it was read."""


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A `Source` node. A load stores it in the transaction that publishes the events up to its position."""

    dataset: str
    id: str
    name: str
    position: dict[str, Any] = field(default_factory=dict)
    trimmed: tuple[Row, ...] = ()
    """What `trim` has deleted since the source was first read: `first_us`, `last_us` and `courses`."""
    stamp: str | None = None
    """It is new whenever the node changes, and None before there is one."""
    replaces: str | None = None
    """The stamp that the node must still have for this bookmark to be stored."""

    def moved_to(self, position: dict[str, Any]) -> "Bookmark":
        return replace(self, position=position, stamp=uuid4().hex, replaces=self.stamp)

    def require_unmoved(self, database: Database) -> None:
        """Call this under the dataset's lock. After a drop, the position would pass events that are gone."""
        if read_bookmark(database, self.dataset, self.id, self.name).stamp != self.replaces:
            raise BookmarkMoved(
                f"Other commands kept changing {self.dataset!r} while {self.name} was read. Try again."
            )

    def store(self, tx: Transaction) -> None:
        """Nothing is stored while there is no dataset."""
        properties = {
            "name": self.name,
            "position": json.dumps(self.position, separators=(",", ":")),
            "trimmed": [json.dumps(span) for span in self.trimmed],
            "stamp": self.stamp,
        }
        tx.run("sources/store", dataset=self.dataset, id=self.id, properties=properties)


def read_bookmark(database: Database, dataset: str, source_id: str, name: str) -> Bookmark:
    found = database.read("sources/find", dataset=dataset, id=source_id)
    if not found:
        return Bookmark(dataset, source_id, name)
    node = found[0]["source"]
    trimmed = tuple(map(json.loads, node["trimmed"]))
    return Bookmark(dataset, source_id, name, json.loads(node["position"]), trimmed, node["stamp"])


def note_trim(tx: Transaction, dataset: str, first_us: int, last_us: int, courses: list[str]) -> None:
    """Keep what a trim deletes from coming back when a source reads a stretch again for its late rows.

    The times are those of the first and the last deleted event. No `courses` means all.
    """
    span = {"first_us": first_us, "last_us": last_us, "courses": courses}
    tx.run("sources/trimmed", dataset=dataset, span=json.dumps(span))
