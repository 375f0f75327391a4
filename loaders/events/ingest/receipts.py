"""Receipts: which events each loaded file had, so that one load can be taken back.

Exports overlap, so an event may be in several files. Taking one file back deletes only the events that no
other has. A receipt holds a 64-bit mark of each event, by actor, so that `forget` can take a person out.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools, Ints, offsets_of, stable_order
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Row, Transaction
from pathloom.loaders.events.ingest.packing import batches

Marks = NDArray[np.uint64]
RunStatement = Callable[..., list[Row]]

_EVENTS_PER_NODE = 250_000
_ODD = np.uint64(0x9E3779B97F4A7C15)


def marks_of(events: Events) -> Marks:
    """A hash of each event's actor, keys, action, time and order. It is stored, so it must never change."""
    columns = [events.actor, *(events.keys[name] for name in sorted(events.keys)), events.action]
    clocks = [clock for clock in (events.time_us, events.order) if clock is not None]
    marks = np.zeros(len(events), dtype=np.uint64)
    for values in (
        *map(_label_marks, columns),
        *(np.ascontiguousarray(one).view(np.uint64) for one in clocks),
    ):
        # Multiply and fold: each round is a bijection, so events that differ in one column never collide.
        marks ^= values
        marks *= _ODD
        marks ^= marks >> np.uint64(32)
    return marks


def _label_marks(column: Coded) -> Marks:
    """The last entry of the table serves a missing value, whose code is -1."""
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in (*column.names, ""))
    marks: Marks = np.frombuffer(digests, dtype="<u8")[column.codes]
    return marks


def positions_in(wanted: Marks, marks: Marks) -> Ints:
    """For each mark, its position among the sorted `wanted` ones, or -1."""
    if not len(wanted):
        return np.full(len(marks), -1)
    at = np.minimum(np.searchsorted(wanted, marks), len(wanted) - 1)
    return np.where(wanted[at] == marks, at, -1)


@dataclass(frozen=True, slots=True, eq=False)
class Receipt:
    """The marks of some actors' events in one file. All of an actor's are in one receipt, in a run."""

    digest: str
    actors: Sequence[str]
    sizes: Ints
    marks: Marks
    reading: str | None
    """What the dataset remembered about reading its files before this one."""
    revision: int | None = None

    @classmethod
    def read(cls, run: RunStatement, handle: str) -> Self:
        row = run("receipts/read", handle=handle)[0]["receipt"]
        arrays = {
            "sizes": np.array(row["sizes"], dtype=np.int64),
            "marks": np.frombuffer(row["marks"], "<u8"),
        }
        return cls(**row | arrays)

    def keeping(self, kept: Bools) -> Self:
        """With only these events, and without the ids of actors who then have none."""
        actor = np.repeat(np.arange(len(self.sizes)), self.sizes)
        sizes = np.bincount(actor[kept], minlength=len(self.sizes))
        actors = [id_ for id_, size in zip(self.actors, sizes.tolist(), strict=True) if size]
        return replace(self, actors=actors, sizes=sizes[sizes > 0], marks=self.marks[kept])

    def stage(self, run: RunStatement, dataset: str) -> str:
        """Write it out of sight. Returns its handle, for `swap_receipts`."""
        row = {name: getattr(self, name) for name in ("digest", "actors", "reading", "revision")}
        row |= {"sizes": self.sizes.tolist(), "marks": self.marks.astype("<u8", copy=False).tobytes()}
        return str(run("receipts/stage", dataset=dataset, receipt=row)[0]["handle"])


def receipts_of(events: Events, digest: str, reading: str | None) -> Iterator[Receipt]:
    sizes = np.bincount(events.actor.codes, minlength=len(events.actor.labels))
    marks = marks_of(events)[stable_order(events.actor.codes)]
    offsets = offsets_of(sizes)
    names = events.actor.names
    for batch in batches(sizes, _EVENTS_PER_NODE):
        present = np.flatnonzero(sizes[batch]) + batch.start
        own = marks[offsets[batch.start] : offsets[batch.stop]]
        yield Receipt(digest, [names[code] for code in present.tolist()], sizes[present], own, reading)


def swap_receipts(tx: Transaction, dataset: str, new: Iterable[str], old: Iterable[str] = ()) -> None:
    """Reveal staged receipts, and hide others. Call `publish` first."""
    tx.run("receipts/swap", dataset=dataset, new=list(new), old=list(old))


def remove_actors(tx: Transaction, dataset: str, ids: Iterable[str]) -> None:
    """Take these actors and their events out of every receipt."""
    gone = dict.fromkeys(ids, True)
    old = [row["handle"] for row in tx.run("receipts/list", dataset=dataset, actors=gone)]
    new = []
    for handle in old:
        receipt = Receipt.read(tx.run, handle)
        kept = np.repeat([id_ not in gone for id_ in receipt.actors], receipt.sizes)
        new.append(receipt.keeping(kept).stage(tx.run, dataset))
    swap_receipts(tx, dataset, new, old)
