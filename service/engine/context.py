"""What a job is given, and what it hands back."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.parallel import running_on
from pathloom.analyses.core.result import Result
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Database, Row
from pathloom.cypher.findings import Findings
from pathloom.cypher.networks import Graph, StoredNetwork
from pathloom.loaders.events.ingest.window import ALL_TIME, Window
from pathloom.service.engine.event_cache import EventCache
from pathloom.service.engine.revision import Pull, Revision
from pathloom.service.engine.workers import Workers

T = TypeVar("T")
R = TypeVar("R", bound=Result, covariant=True)


@dataclass(frozen=True, slots=True)
class Context:
    """What any job runs with: the database, the name of its dataset, the workers and the cache of events."""

    database: Database
    dataset: str
    workers: Workers
    event_cache: EventCache
    window: Window = ALL_TIME
    """The span of time whose events a load takes. Only a job file narrows it."""

    @contextmanager
    def on_workers(self) -> Iterator[None]:
        """Within this block, the batches of work that an analysis passes to `spread` run on Dask."""
        with self.workers.for_one_job() as workers, running_on(workers):
            yield


@dataclass(frozen=True)
class Snapshot:
    """One revision of a dataset, as a job sees it. Loads that land while the job runs change none of it."""

    revision: Revision
    stored_networks: Mapping[str, StoredNetwork]
    """Its networks, comparisons and models by name, with the drafts that were built for this job."""
    relied_on: list[StoredNetwork] = field(default_factory=list)
    """The networks that the job has read. It starts again if another job replaces one."""

    @property
    def database(self) -> Database:
        """The database, for stored results only. Pull data through `read`, as a load may change them."""
        return self.revision.database

    @property
    def dataset(self) -> Row:
        """The properties of the Dataset node."""
        return self.revision.dataset

    @property
    def name(self) -> str:
        return self.revision.name

    @property
    def loads(self) -> list[Row]:
        """The properties of its Load nodes, oldest first."""
        return self.revision.loads

    @property
    def events(self) -> Events:
        """The event log, which the workers pull."""
        return self.revision.events

    def read(self, pull: Pull[T]) -> T:
        """Any other data, which the module-level function `pull(database, dataset)` reads."""
        return self.revision.read(pull)


@dataclass(frozen=True, slots=True, eq=False)
class New:
    """A network, comparison or model to store, with what was found about it."""

    graph: Graph
    findings: Sequence[Findings] = ()
    expansion: Sequence[Row] = ()
    """Its sequences and visits, in batches, if they are stored with it."""


@dataclass(frozen=True, slots=True, eq=False)
class Outcome(Generic[R]):
    """A job's result, and what to store, which is written in one transaction.

    A job's function names its result, as in `-> Outcome[Bootstrap]`. Its method of `Dataset` gets that type.
    """

    result: R
    findings: Sequence[Findings] = ()
    """What was found about the network that the job was given."""
    new: Sequence[New] = ()
    dropped: Sequence[str] = ()
    """Names of stored networks, comparisons or models that this run makes obsolete."""
    by_group: Mapping[str, Sequence[Findings]] = field(default_factory=dict)
    """Of a `GroupsJob`, in place of `findings`: what was found about each network that it was given."""


def findings_of(analysis: str, result: Result, options: Options, **parts: Any) -> Findings:
    """The findings of an analysis, with its options and the notes of its result filled in."""
    return Findings(analysis, options.model_dump(mode="json"), result.notes, **parts)
