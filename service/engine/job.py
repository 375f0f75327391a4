"""A job: an analysis or a load as every interface offers it.

A job names its code in lambdas, such as `lambda: validation.bootstrap.run`. The type checker follows them,
and nothing is imported until the job runs, so `--help` stays quick.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from pathloom.analyses.core.options import Options, several
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.errors import InputError
from pathloom.service.engine.spellings import spelled_out

if TYPE_CHECKING:
    from pathloom.analyses.core.result import Grouped, Result
    from pathloom.service.engine.context import Context, Outcome, Snapshot
    from pathloom.service.engine.revision import Revision
    from pathloom.service.engine.targets import Target
    from pathloom.service.privacy.view import View
    from pathloom.service.report.section import Section

JobOptions = TypeVar("JobOptions", bound=Options)

DEFAULT_NETWORK = "default"
SPLIT_NAMES = "(.+ )?by .+"
"""Matches the names of the groups that a job builds for itself, such as "by cohort"."""


def root_of(network: str) -> str:
    """The name of a network, or of the split that it is a group of."""
    return network.partition("/")[0]


def request_digest(job: str, network: str, options: Mapping[str, Any]) -> str:
    """What identifies a command, on its Runs and its recipe."""
    return hashlib.sha256(json.dumps([job, network, options], sort_keys=True).encode()).hexdigest()[:24]


def family_of(kind: str, name: str, properties: Mapping[str, Any]) -> str:
    """The name under which results replace each other. A network can stand beside a split of its name."""
    split = properties.get("split")
    return f"{split}/*" if split and kind == "Network" else str(split or name)


def networks_in(options: Mapping[str, Any]) -> tuple[str, ...]:
    """The networks that the options of a job on a whole dataset name."""
    return tuple(several(options.get("network")))


@dataclass(frozen=True)
class Job:
    """One entry of the catalog, from which a command, a method, a job file's table and a route are made."""

    takes: ClassVar[Literal["network", "dataset", "files"]]
    """What it works on: one stored network, a whole dataset, or files to load."""

    name: str
    summary: str
    options: type[Options]
    run: Callable[[], Callable[..., Any]]
    """Gives the function that does the work."""
    _: KW_ONLY
    sections: "Callable[[], Sequence[Callable[[View], Section | None]]]" = list
    """Gives the functions that show its results in a report."""
    place: int = 50
    """Where it comes in `--help`, in a job file's run and in the report: lowest first."""
    title: str = "{}"
    """What a report calls a network or model that it stored, where {} is the name."""
    builds: bool = False
    """Whether it builds networks from the loaded data. A job file runs such jobs before its analyses."""
    derives: str = ""
    """A regular expression for the default names of any networks that it stores on the way.

    It follows by itself for a job that takes `by` from `GroupingOptions`."""
    stores: bool = True
    """Whether it leaves its result in the graph, which is where the HTTP API reads results."""
    together: "Callable[[], Callable[[Grouped[Any]], Result]] | None" = None
    """Gives the function that joins the results of groups, where one plot draws them all."""

    def __post_init__(self) -> None:
        if issubclass(self.options, GroupingOptions):
            object.__setattr__(self, "derives", SPLIT_NAMES)

    def check_options(self, given: Mapping[str, Any]) -> tuple[Options, str]:
        """The checked options, and the network that the job is to run on."""
        options = spelled_out(given)
        network = options.pop("network", None) if self.takes == "network" else None
        if isinstance(network, list | tuple | dict):
            raise InputError(
                f"{self.name} runs on one network, or on NAME/* for its groups; got {network!r}."
            )
        return self.options(**options), DEFAULT_NETWORK if network is None else str(network)

    def networks_read(self, options: Options, network: str) -> tuple[str, ...]:
        """The names of the networks that the job reads, or whose options it borrows."""
        return (network,) if self.takes == "network" else networks_in(dict(options))


@dataclass(frozen=True)
class NetworkJob(Job, Generic[JobOptions]):
    """An analysis of one stored network. It is run on each group of a split."""

    takes = "network"
    options: type[JobOptions]
    run: "Callable[[], Callable[[Target, JobOptions], Outcome[Result]]]"


@dataclass(frozen=True)
class GroupsJob(Job, Generic[JobOptions]):
    """An analysis of one stored network, or of all the groups of a split at once, by their names."""

    takes = "network"
    options: type[JobOptions]
    run: "Callable[[], Callable[[Mapping[str, Target], JobOptions], Outcome[Result]]]"


@dataclass(frozen=True)
class DatasetJob(Job, Generic[JobOptions]):
    """A job that is given a whole dataset, from which it builds, compares or fits."""

    takes = "dataset"
    options: type[JobOptions]
    run: "Callable[[], Callable[[Snapshot, JobOptions], Outcome[Result]]]"


@dataclass(frozen=True)
class UpkeepJob(Job, Generic[JobOptions]):
    """A job that runs other jobs on one revision of a dataset. It has no result or recipe of its own."""

    takes = "dataset"
    options: type[JobOptions]
    run: "Callable[[], Callable[[Revision, JobOptions], Outcome[Result]]]"


@dataclass(frozen=True)
class LoadJob(Job, Generic[JobOptions]):
    """A job that stores files or frames in a dataset."""

    takes = "files"
    options: type[JobOptions]
    run: "Callable[[], Callable[[Context, Sequence[Any], JobOptions], Result]]"
