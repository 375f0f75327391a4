"""What is on the explorer's screen: which jobs can run on it, and the options that point a job at it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pathloom.analyses.comparison.among import MIN_GROUPS
from pathloom.analyses.network.options import EstimatorOptions, SplitOptions
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.networks import named
from pathloom.cypher.views import read_holdings
from pathloom.errors import InputError
from pathloom.service.engine.job import Job
from pathloom.service.engine.targets import CLUSTERING_JOBS
from pathloom.service.features.comparison.options import SideOptions
from pathloom.service.privacy.view import View
from pathloom.service.questions.columns import Column, columns_of

_LACKING = {
    "events": "This dataset has no event log.",
    "survey": "This dataset has no survey.",
    "contacts": "This dataset has no contacts.",
    "ties": "This dataset has no ties.",
    "fit": "This dataset has no fitted model of ties.",
    "stale": "Every result is up to date.",
    "file": "This is loaded from a file.",
    "network": "This needs a network. Choose one, or build one first.",
    "cases": "This network is derived from another, or given as a matrix, so it has no data of its own.",
    "transitions": "This needs a network of transitions, and this one is a survey's.",
    "steps": "This needs a network whose weights are the chances of the next step.",
    "counts": "This needs a network of plain counts or probabilities.",
    "times": "The log has no times.",
    "whole": "This needs a whole network, and not one of its groups.",
    "sides": "There are no groups to compare. Add a table of facts, such as grades or cohorts.",
    "groups": f"This needs the groups of a network, and {MIN_GROUPS} or more of them.",
    "outcome": "This dataset has no grades or other outcomes. Add a table of them first.",
}
"""Each thing that a job may need, with the message for when it is lacking."""

_SEQUENCES = ("network", "cases", "transitions")
"""What a job on a network needs, unless `_NEEDS` says otherwise."""
_CHAIN = ("network", "transitions", "steps")
_NEEDS: dict[str, Sequence[str]] = {
    "network": ["events"],
    "glasso": ["survey"],
    "matrix": ["file"],
    "refresh": ["stale"],
    "expsbm": ["contacts"],
    **dict.fromkeys(("hlsm", "hmmsbm", "p2", "srm"), ("ties",)),
    **dict.fromkeys(("compare-models", "draws"), ("fit",)),
    **dict.fromkeys(("centrality", "communities"), ("network",)),
    **dict.fromkeys(("summary", "cliques", "prune"), ("network", "transitions")),
    **dict.fromkeys(("entropy", "entropy-network", "passage-times"), _CHAIN),
    **dict.fromkeys(
        ("assess", "bootstrap", "reliability", "casedrop", "stability", "centrality-intervals"),
        ("network", "cases"),
    ),
    **dict.fromkeys(("times", "trend", "change-points"), (*_SEQUENCES, "times")),
    **dict.fromkeys(("changes", "alerts"), (*_SEQUENCES, "times", "whole")),
    "entropy-bayes": [*_SEQUENCES, "counts"],
    "entropy-compare": [*_SEQUENCES, "counts", "sides"],
    "compare": ["network", "cases", "sides"],
    "among": [*_SEQUENCES, "counts", "groups"],
    "outcomes": [*_SEQUENCES, "outcome"],
}
_BUILT_FROM_DATA = ("network", "glasso")


@dataclass(frozen=True)
class Screen:
    """A dataset, the result or the groups that are shown of it, and any network beside that."""

    database: Database
    name: str
    views: Mapping[str, View]
    """All the results that the user may see."""
    network: str = ""
    beside: str = ""

    @cached_property
    def dataset(self) -> Row:
        return require_dataset(self.database, self.name)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return columns_of(self.database, self.dataset)

    def members(self, name: str) -> list[View]:
        """The result of this name, or the groups of that split."""
        stored = named((view.stored_network for view in self.views.values()), name) if name else []
        return [self.views[one.name] for one in stored]

    @cached_property
    def view(self) -> View | None:
        """The shown network, or the first of the shown groups. A comparison or a model is no network."""
        return next((one for one in self.members(self.network) if one.stored_network.kind == "Network"), None)

    @cached_property
    def groups(self) -> list[View]:
        """All the groups of the split that is shown, whole or in part."""
        return self.members(f"{self.view['split']}/*") if self.view and self.view["split"] else []

    @property
    def has_networks(self) -> bool:
        return any(one.stored_network.kind == "Network" for one in self.views.values())

    @property
    def can_split(self) -> bool:
        """Whether a job can make groups of the shown network."""
        return bool(self.view and self.view["job"] in _BUILT_FROM_DATA and not self.groups)

    @cached_property
    def _abilities(self) -> set[str]:
        holdings = read_holdings(self.database, self.name)
        view = self.view
        estimator = EstimatorOptions(**json.loads((view and view["estimator"]) or "{}"))
        stepwise = estimator.method in ("relative", "frequency")
        timed = self.dataset.get("timed")
        has = {
            "events": self.dataset.get("events"),
            "survey": self.dataset.get("survey"),
            "contacts": holdings["contacts"],
            "ties": holdings["ties"],
            "fit": any(_NEEDS.get(one["job"]) == ("ties",) for one in self.views.values()),
            "stale": any(one.stored_network.stale for one in self.views.values()),
            "network": view,
            "cases": view and view["job"] in (*_BUILT_FROM_DATA, *CLUSTERING_JOBS),
            "transitions": view and not view["signed"],
            "steps": stepwise and set(estimator.scaling) <= {"max", "normalize"},
            "counts": stepwise and not estimator.weighted and (estimator.window or 1) == 1,
            "times": timed,
            "whole": self.can_split,
            "sides": self.beside
            or len(self.groups) > 1
            or (self.can_split and (timed or any(column.grouping for column in self.columns))),
            "groups": len(self.groups) >= MIN_GROUPS,
            "outcome": any(column.can_be_outcome for column in self.columns),
        }
        return {ability for ability, present in has.items() if present}

    def why_not(self, job: Job) -> str | None:
        """Why a job cannot run on what is shown, or None if it can."""
        usual = {"network": _SEQUENCES, "dataset": ["events"], "files": ["file"]}[job.takes]
        return next(
            (_LACKING[need] for need in _NEEDS.get(job.name, usual) if need not in self._abilities), None
        )

    def settled(self, job: Job) -> set[str]:
        """The options of a job that what is shown decides, or that cannot apply to it."""
        settled = {"network"} if _reads_networks(job) else set()
        if _reads_networks(job) and job.derives and not self.can_split:
            settled |= set(SplitOptions.model_fields)
        if issubclass(job.options, SideOptions) and self.beside:
            settled |= {*SplitOptions.model_fields, "groups"}
        return settled

    def inherited(self, job: Job) -> Row:
        """The options from which a job starts: a network is built again as the shown one was."""
        if not (job.builds and self.view and self.view["job"] == job.name):
            return {}
        return dict(json.loads(self.view["options"]))

    def tied(self, job: Job, given: Mapping[str, Any]) -> Row:
        """The user's options, with those that make the job work on what is shown."""
        if reason := self.why_not(job):
            raise InputError(reason)
        if "network" in given and _reads_networks(job):
            raise InputError(
                "The network is the one that is shown. Name it beside the options, not among them."
            )
        options = {**self.inherited(job), **given}
        if not _reads_networks(job):
            return options
        if issubclass(job.options, SideOptions) and self.beside:
            return options | {"network": [self.network, self.beside]}
        if self.groups and (issubclass(job.options, SideOptions) or "groups" in _NEEDS.get(job.name, ())):
            return options | {"network": f"{self.groups[0]['split']}/*"}
        return options | ({"network": self.network} if self.network else {})


def _reads_networks(job: Job) -> bool:
    return job.takes == "network" or (job.takes == "dataset" and "network" in job.options.model_fields)
