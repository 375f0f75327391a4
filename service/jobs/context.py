"""What a job is given, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pathloom.analyses.events import Events
from pathloom.analyses.options.base import Options
from pathloom.analyses.parallel import Runner
from pathloom.analyses.result import Result
from pathloom.cypher.database import Database, Row
from pathloom.cypher.findings import Findings
from pathloom.cypher.networks import Graph, Owner
from pathloom.service.jobs.keeping import KeptEvents


@dataclass(frozen=True, slots=True)
class Context:
    database: Database
    dataset: str
    runner: Runner
    pulled: KeptEvents


@dataclass(frozen=True)
class Snapshot:
    """A dataset as a job found it. The job starts again if it has changed by the time of writing."""

    database: Database
    dataset: Row
    """The properties of its node."""
    owners: Mapping[str, Owner]
    """Its networks, comparisons and models, by name."""
    pulled: KeptEvents
    relied_on: list[Owner] = field(default_factory=list)
    """The networks that the job has read."""

    @property
    def name(self) -> str:
        return str(self.dataset["name"])

    @cached_property
    def events(self) -> Events:
        """The event log, which the workers pull."""
        return self.pulled.of(self.database, self.dataset)


@dataclass(frozen=True, slots=True, eq=False)
class New:
    """A network, comparison or model to store, with what was found about it."""

    graph: Graph
    findings: Sequence[Findings] = ()
    expansion: Sequence[Row] = ()
    """Batches of sequences and visits."""


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """A job's result, and what to write. All of it is written in one transaction."""

    result: Result
    findings: Sequence[Findings] = ()
    """For the network that the job was given."""
    new: Sequence[New] = ()
    dropped: Sequence[str] = ()
    """Names of stored networks, comparisons or models that this run makes obsolete."""


def findings_of(analysis: str, result: Result, options: Options, **parts: Any) -> Findings:
    """Findings with the options and the notes filled in."""
    return Findings(analysis, options.model_dump(mode="json"), result.notes, **parts)
