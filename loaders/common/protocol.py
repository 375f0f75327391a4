"""Load files of any kind into a dataset: all of them at once, or none.

A `Loader` knows its kind of data, and `run_load` does the rest. It holds the lock, checks the key and the
ids, leaves forgotten people out, accounts for every row, and publishes. A loader is handed files to merge
only after those checks, and the writer only once there is room, so it has no way round any of them.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools
from pathloom.cypher import datasets, people, room
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.sources import Bookmark
from pathloom.cypher.writer import Writer
from pathloom.loaders.common.account import FileAccount, LoadReport, without_repeats
from pathloom.loaders.common.people import People, PeopleCheck, Target
from pathloom.loaders.common.pseudonyms import KeySource

File = TypeVar("File")
Progress = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]
Finish = Callable[[Transaction], None]
"""A loader's part of the transaction that publishes the load. The Dataset node exists by then."""

MAX_REPLACED = 250_000
"""The stored sessions, responses or pairs that one transaction may change within the managed heap."""


@dataclass(frozen=True, slots=True, eq=False)
class Screened(Generic[File]):
    """A file without the records that must stay out."""

    file: File
    records: int
    """How many are left. Those that the merge does not add count as repeated."""
    set_aside: pd.DataFrame
    span: tuple[datetime, datetime] | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """What a load has to write."""

    stage: Callable[[Writer], Finish]
    """Writes what no query of the dataset reaches yet, and returns the step that reveals it."""
    nodes: int
    """About how many nodes and relationships that takes, and how many `values` in them."""
    values: int
    outdated: Sequence[str] | None = None
    """The names of the results that it makes stale. None stands for all."""
    afterwards: Callable[[Writer], None] = lambda writer: None
    """Runs once the load is stored, while the lock is still held."""


@dataclass(frozen=True, slots=True)
class Plan:
    """What each file adds to what is stored, and the change that this makes, if any."""

    added: Sequence[int]
    change: Change | None
    updated: Sequence[int] = ()


class Loader(ABC, Generic[File]):
    """One load of one kind of data. `run_load` calls the methods in the order that they have here."""

    skips_loaded: ClassVar[bool] = False
    """Whether a file that was loaded before is skipped. A loader that can replace data must not skip it."""

    def __init__(self, target: Target) -> None:
        self.target = target

    def conform(self, file: File) -> File:
        """The file in the dataset's terms. Raises where it does not fit."""
        return file

    @abstractmethod
    def digest(self, file: File) -> str:
        """A hash of what was read, so that it covers the options, and a frame as well as a file."""

    @abstractmethod
    def people(self, file: File) -> People:
        """Everyone of whom anything might be stored."""

    @abstractmethod
    def screen(self, file: File, forgotten: Bools) -> Screened[File]:
        """Take out all that concerns the `forgotten`, a mark for each of the file's people."""

    @abstractmethod
    def merge(self, files: list[File]) -> Plan:
        """Compare the files in turn with what is stored. It may empty `files`, to free their memory."""

    def totals(self, listed: Row) -> Row:
        """What the report says that the dataset holds, given its row in the list of datasets."""
        return {"revision": listed.get("revision"), "actors": listed.get("actors")}

    def remarks(self) -> list[str]:
        """Further lines of the report's headline."""
        return []


def run_load(
    database: Database,
    name: str,
    files: list[File],
    loader_for: Callable[[Target], Loader[File]],
    key: KeySource,
    bookmark: Bookmark | None = None,
) -> LoadReport:
    """Merge the files with what is stored. `files` is emptied, so that their memory can go early.

    A `bookmark` says how far these files take their source, and is stored in the same transaction.
    """
    datasets.check_name("dataset", name)
    with Writer(database, name) as writer:
        target = Target(database, name, datasets.find_dataset(database, name), bookmark=bookmark)
        if bookmark:
            bookmark.require_unmoved(database)
        check = PeopleCheck(target, key)
        loader = loader_for(target)
        files[:] = [loader.conform(file) for file in files]
        accounts, fresh = _check_files(loader, check, files)
        check.compare_new_ids()

        numbers = list(fresh)
        checked = [fresh.pop(number) for number in numbers]
        plan = loader.merge(checked)
        updated = plan.updated or [0] * len(numbers)
        for number, added, changed in zip(numbers, plan.added, updated, strict=True):
            account = accounts[number]
            accounts[number] = replace(
                account, added=added, repeated=account.repeated - added, updated=changed
            )
        if plan.change:
            _publish(writer, target, plan.change, [accounts[number] for number in numbers], check)
        elif bookmark:
            writer.write(bookmark.store)
        listed = next((row for row in datasets.list_datasets(database) if row["dataset"] == name), {})
    totals = {count: value for count, value in loader.totals(listed).items() if value is not None}
    notes = without_repeats(map(check.without_unnamed_files, target.notes), accounts)
    return LoadReport(
        name, tuple(accounts), plan.change is not None, totals, remarks=tuple(loader.remarks()), notes=notes
    )


def _check_files(
    loader: Loader[File], check: PeopleCheck, files: list[File]
) -> tuple[list[FileAccount], dict[int, File]]:
    """An account of each file in which nothing is added yet, and by its number each that is to be merged."""
    target = loader.target
    accounts: list[FileAccount] = []
    fresh: dict[int, File] = {}
    while files:
        file = files.pop(0)
        digest = loader.digest(file)
        already_loaded = (
            loader.skips_loaded
            and target.bookmark is None  # which itself says what is due
            and target.dataset is not None
            and datasets.was_loaded(target.database, target.name, digest)
        )
        named = loader.people(file)
        origin = named.origin
        earlier_notes = len(target.notes)
        target.notes += origin.notes
        screened = loader.screen(file, check.check_file(named, already_loaded=already_loaded))
        # A file's notes were given when it was loaded.
        own_notes = [] if already_loaded else target.notes[earlier_notes:]
        target.notes[earlier_notes:] = [_about(origin.name, note) for note in own_notes]
        if not already_loaded:
            fresh[len(accounts)] = screened.file
        accounts.append(
            FileAccount(
                file=check.file_name(origin),
                format=origin.format,
                digest=digest,
                rows=origin.rows,
                added=0,
                repeated=screened.records,
                set_aside=screened.set_aside,
                span=screened.span,
            )
        )
    return accounts, fresh


def _about(file: str, note: str) -> str:
    """A note that says which file it is about. Data in memory have no name to give."""
    return note if file in note or file in ("frame", "the frame") else f"{file}: {note}"


def _publish(
    writer: Writer, target: Target, change: Change, accounts: Sequence[FileAccount], check: PeopleCheck
) -> None:
    target.database.require_room(room.stored_size(nodes=change.nodes, values=change.values), "this load")
    finish = change.stage(writer)

    def publish(tx: Transaction) -> None:
        loads = [account.properties() for account in accounts]
        datasets.publish(tx, target.name, target.settings, loads, change.outdated)
        finish(tx)
        if target.bookmark:
            target.bookmark.store(tx)
        people.set_plain_ids(tx, target.name, check.plain_ids)
        tx.completes(f"The load into {target.name!r} was stored.")

    writer.write(publish)
    change.afterwards(writer)


def digest_of(texts: object, *arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256(json.dumps(texts).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
