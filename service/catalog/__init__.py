"""The one table of jobs. The command line, Python, job files, HTTP and the report all read it.

Each module here lists the `JOBS` of one subject. None imports numerics, so `--help` stays quick.
"""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pathloom.analyses.options.base import Options
from pathloom.errors import InputError, unknown
from pathloom.service.spellings import spelled_out


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    summary: str
    options: type[Options]
    function: str
    """`module:name` under `pathloom.service.jobs`, imported when the job runs."""
    takes: Literal["network", "dataset", "files"] = "network"
    """What the function gets before its options: a `Target`, a `Snapshot`, or a `Context` and sources."""
    sections: tuple[str, ...] = ()
    """`module:name` under `pathloom.service.report.sections`, of what shows its results."""
    place: int = 50
    """Where it comes in `--help`, in a job file's run and in the report: lowest first."""
    title: str = "{}"
    """What a report calls a network or model that it stored, where {} is the name."""
    builds: bool = False
    """Whether it builds networks from the loaded data. A job file runs such jobs before its analyses."""
    derives: str = ""
    """A regular expression for the default names of any networks that it stores on the way."""
    stores: bool = True
    """Whether it leaves its result in the graph, which is where the HTTP API reads results."""
    grouped: str = ""
    """`module:name` under `pathloom.analyses`, of a `Grouped` that draws its groups in one plot."""

    def asked(self, given: Mapping[str, Any]) -> tuple[Options, str]:
        """The checked options, and the network that the job is to run on."""
        from pathloom.service.catalog.networks import DEFAULT_NETWORK

        options = spelled_out(given)
        network = options.pop("network", None) if self.takes == "network" else None
        if isinstance(network, list | tuple | dict):
            raise InputError(
                f"{self.name} runs on one network, or on NAME/* for its groups; got {network!r}."
            )
        return self.options(**options), DEFAULT_NETWORK if network is None else str(network)


@cache
def jobs() -> dict[str, Job]:
    modules = [
        importlib.import_module(found.name) for found in pkgutil.iter_modules(__path__, f"{__name__}.")
    ]
    listed = sorted((job for module in modules for job in module.JOBS), key=lambda job: job.place)
    return {job.name: job for job in listed}


def job_named(name: str) -> Job:
    """Underscores and hyphens are the same."""
    if (job := jobs().get(name.replace("_", "-"))) is None:
        raise unknown("job", name, jobs())
    return job
