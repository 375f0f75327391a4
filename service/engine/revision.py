"""Give a job, or all the steps of a job file, one revision of a dataset to work on.

Data are pulled when they are first needed, with no lock. If a load has landed by then, the work starts again
and pulls all that it has asked for under the writer's lock. From there on, loads make no difference to it.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

from pathloom.analyses.core.parallel import on_threads, running_on
from pathloom.analyses.core.result import Grouped
from pathloom.analyses.data.events import Events
from pathloom.analyses.network.model import Network
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.locks import Lock, LockTimeoutError, held, lock_name
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.posts import fold_held_posts, open_posts
from pathloom.cypher.revisions import (
    Header,
    OvertakenError,
    descends_from,
    read_header,
    read_unchanged,
    settled_dataset,
)
from pathloom.cypher.writer import SupersededError, Writer
from pathloom.service.engine.event_cache import EventCache
from pathloom.service.engine.kept_counts import KeptCounts
from pathloom.service.engine.progress import progress

T = TypeVar("T")
Pull = Callable[[Database, Row], T]
"""Reads some of a dataset's data, given the properties of its node."""

_ATTEMPTS = 5
_CANCEL_CHECK_SECONDS = 2.0
"""How many seconds a job waits for the lock on results before it looks whether it was cancelled."""


class DatasetAccess(Protocol):
    """The part of a job's `Context` through which a dataset is read."""

    @property
    def database(self) -> Database: ...
    @property
    def dataset(self) -> str: ...
    @property
    def event_cache(self) -> EventCache: ...


@dataclass(slots=True)
class _Needs:
    """The data that the attempts so far have asked for, which the next attempt pulls under the lock."""

    events: bool = False
    columns: set[str] = field(default_factory=set)
    pulls: set[Pull[Any]] = field(default_factory=set)
    first_post: int | None = None
    """The revision of the first Load of posts whose period this run closes."""

    def __len__(self) -> int:
        return self.events + len(self.columns) + len(self.pulls)


class Revision:
    """A dataset as it was at one moment. Whatever is read through this is of that moment."""

    def __init__(self, context: DatasetAccess, header: Header, needs: _Needs, lock: Lock | None) -> None:
        self.database = context.database
        self.dataset = header.dataset
        self.name: str = header.dataset["name"]
        self.number: int = header.dataset["revision"]
        self.loads = header.loads
        self.holdings = header.holdings
        self.current = {
            stored_network.properties["stamp"]
            for stored_network in header.stored_networks
            if not stored_network.stale
        }
        """The stamps of the stored results that rest on this revision, even if loads have landed since."""
        self.stored = header.stored_networks
        """The networks, comparisons and models, as they were then or as this work has left them."""
        self._event_cache = context.event_cache
        self._needs = needs
        self._lock = lock
        self._pulled: dict[Pull[Any], Any] = {}
        self.gathers_events = needs.events
        """Whether an earlier attempt was overtaken after asking for events, so that this one has them all."""
        self.counted: dict[str, Network | Grouped[Network]] = {}
        """The networks that were last built from counts, by their options."""

    @property
    def has_new_posts(self) -> bool:
        """Whether events were posted between the last run of a job file and this one."""
        return self._needs.first_post is not None

    @cached_property
    def events(self) -> Events:
        self._needs.events = True
        return self._event_cache.of(self.database, self.dataset)

    def read(self, pull: Pull[T]) -> T:
        """The data that `pull` reads of this revision. `pull` is a module-level function, called once."""
        self._needs.pulls.add(pull)
        if pull not in self._pulled:
            self._pulled[pull] = read_unchanged(
                self.database, self.dataset, lambda: pull(self.database, self.dataset)
            )
        found: T = self._pulled[pull]
        return found

    def read_part(self, read: Callable[[], T]) -> T:
        """Some of the events. If a load overtakes them, the next attempt pulls all events under the lock."""
        try:
            return read_unchanged(self.database, self.dataset, read)
        except OvertakenError:
            self._needs.events = True
            raise

    def keep_counts(self, writer: Writer) -> None:
        """Store the counts that were brought up to this revision. Call `latest` first, under this writer."""
        for pulled in self._pulled.values():
            if isinstance(pulled, KeptCounts):
                pulled.store(writer)

    def free_counts(self) -> None:
        """Let go of the counts and the networks built from them, once no further analysis will run."""
        self.counted.clear()
        self._pulled = {pull: read for pull, read in self._pulled.items() if not isinstance(read, KeptCounts)}
        gc.collect()  # a network and the way to its sequences refer to each other

    def as_of(self, stored_networks: list[StoredNetwork]) -> list[StoredNetwork]:
        """The same stored results, with those that rest on this revision marked as not stale."""
        return [
            replace(stored_network, properties=stored_network.properties | {"stale": False})
            if stored_network.properties["stamp"] in self.current
            else stored_network
            for stored_network in stored_networks
        ]

    def latest(self) -> Row:
        """The Dataset node as it is now, or `SupersededError` if this revision's results may not be stored.

        Call it under the writer's lock, so that the answer holds until they are stored.
        """
        now = settled_dataset(self.database, self.name)
        if now is None or not descends_from(now, self.dataset) or (self._lock and not self._lock.is_held()):
            raise SupersededError(
                f"{self.name!r} was erased in part, restored or restarted while this job ran. Run it again."
            )
        return now

    def stored_networks(self) -> list[StoredNetwork]:
        """The stored results now, for a report of this revision. Call it under the writer's lock."""
        self.latest()
        return self.as_of(list_stored_networks(self.database, self.name))

    @contextmanager
    def reading_results(self) -> Iterator[None]:
        """Lets a job file read its stored results without the writer's lock, so that posts need not wait.

        No job can change them meanwhile, but `forget` and `drop` can. Then the job file starts again.
        """
        try:
            yield
        except Exception:
            self._require_same_results()
            raise
        self._require_same_results()

    def _require_same_results(self) -> None:
        stamps = {stored_network.properties["stamp"] for stored_network in self.stored_networks()}
        if stamps != {stored_network.properties["stamp"] for stored_network in self.stored}:
            raise SupersededError(
                f"Results of {self.name!r} kept being dropped while this job ran. Run it again."
            )

    @contextmanager
    def holding_results(self) -> Iterator[None]:
        """Keep other jobs from storing results in this dataset."""
        with ExitStack() as stack:
            if self._lock is None:
                _lock_results(stack, self.database, self.name)
            yield


def on_one_revision(
    context: DatasetAccess, work: Callable[[Revision], T], *, job_file: str | None = None
) -> T:
    """Run `work` until it has ended on one revision.

    `job_file` is the text of a job file's options. Such work has the dataset's results to itself, so that its
    report shows what its steps stored, and it ends the period of the events that were posted.
    """
    require_dataset(context.database, context.dataset)
    needs = _Needs()
    exclusive = job_file is not None
    failures = 0
    while True:
        known = len(needs)
        try:
            with ExitStack() as stack:
                lock = _lock_results(stack, context.database, context.dataset) if exclusive else None
                return work(_open(context, needs, lock, job_file))
        except (OvertakenError, SupersededError) as error:
            if isinstance(error, SupersededError):
                exclusive = True  # so that no other job can replace its network again
            elif error.column:
                needs.columns.add(error.column)
            # An attempt that has found a further need is progress, and there are only so many of those.
            if len(needs) == known:
                failures += 1
            if failures == _ATTEMPTS:
                raise
        require_dataset(context.database, context.dataset)


def _lock_results(stack: ExitStack, database: Database, dataset: str) -> Lock:
    """Wait for the lock on a dataset's results, which a job file may hold for hours. Loads never take it."""
    name = lock_name(dataset, "results")
    try:
        return stack.enter_context(held(database, name, _CANCEL_CHECK_SECONDS))
    except LockTimeoutError:
        pass
    with progress("Waiting for another job on this dataset") as advance:
        while True:
            try:
                return stack.enter_context(held(database, name, _CANCEL_CHECK_SECONDS))
            except LockTimeoutError:
                advance(0)


def _open(context: DatasetAccess, needs: _Needs, lock: Lock | None, job_file: str | None) -> Revision:
    """The dataset's current revision.

    A first attempt takes no lock, unless there are posts to fold together. Any other attempt pulls all that
    it is known to need under the writer's lock, so that no load can overtake it.
    """
    whole_file = job_file is not None
    header = _header(context, holdings=whole_file)
    posts = open_posts(header.loads)
    if not needs and needs.first_post is None and len(posts) <= (0 if whole_file else 1):
        return Revision(context, header, needs, lock)

    # The workers may be busy with another job's long tasks, and posts must not wait for those.
    with Writer(context.database, context.dataset) as writer, running_on(on_threads):
        if whole_file and needs.first_post is None and posts:
            needs.first_post = posts[0]["revision"]
        fold_held_posts(writer, close_from=needs.first_post)
        revision = Revision(context, _header(context, holdings=whole_file), needs, lock)
        for pull in [*needs.pulls]:
            revision.read(pull)
        if needs.events:
            # A column that the options mention would otherwise cost one more start.
            mentioned = " ".join(
                [job_file or "", *(stored.properties["options"] for stored in revision.stored)]
            )
            kept = revision.events.other_columns
            for column in kept:
                if column in needs.columns or column.casefold() in mentioned.casefold():
                    kept[column]  # looking a column up pulls it
    return revision


def _header(context: DatasetAccess, *, holdings: bool) -> Header:
    if (header := read_header(context.database, context.dataset, holdings=holdings)) is None:
        raise SupersededError(f"{context.dataset!r} was dropped while this job ran.")
    return header
