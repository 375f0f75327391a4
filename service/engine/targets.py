"""The stored network that a job works on, as the object that analyses take."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from pathloom.analyses.core.options import Options
from pathloom.analyses.network.build import build
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.matrix import NO_SEQUENCES
from pathloom.analyses.network.model import NOT_TRANSITIONS, BaseNetwork, Network, of_transitions
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.states import MAX_STATES
from pathloom.cypher.database import Row
from pathloom.cypher.networks import StoredNetwork, named
from pathloom.cypher.views import read_weights
from pathloom.errors import InputError, unknown
from pathloom.service.engine.building import build_networks, pulls_in_parts
from pathloom.service.engine.context import Snapshot
from pathloom.service.engine.job import DEFAULT_NETWORK, Job
from pathloom.service.features.catalog import job_named
from pathloom.service.features.network.jobs import BuildOptions
from pathloom.service.features.surveys.options import SURVEY_NETWORK, GlassoOptions
from pathloom.service.features.surveys.responses import networks_of_survey

CLUSTERING_JOBS = ("cluster", "mixture")
T = TypeVar("T")


class RebuildFirst(Exception):
    """A network is stale or not yet built. The runner builds it with `job`, and tries the analysis again."""

    def __init__(self, job: Job, options: Options) -> None:
        self.job = job
        self.options = options


def recipe(stored_network: StoredNetwork) -> tuple[Job, Options]:
    """The job and the options that made a network, comparison or model."""
    job = job_named(stored_network.properties["job"])
    return job, job.options(**json.loads(stored_network.properties["options"]))


@dataclass(frozen=True)
class _Family:
    """Builds a network, or all the groups of a split, once."""

    snapshot: Snapshot
    stored_network: StoredNetwork
    targets: list["Target"] = field(default_factory=list)
    """Those that the job analyses."""
    shared: dict[Callable[..., Any], dict[str, Any]] = field(default_factory=dict)
    """What `Target.with_the_others` has computed, by its function and then by the network's name."""

    @cached_property
    def _options(self) -> Options:
        return recipe(self.stored_network)[1]

    @cached_property
    def counted(self) -> BaseNetwork | Mapping[str, BaseNetwork]:
        """As `built`, but from the kept counts where the dataset is large and the options allow."""
        if isinstance(self._options, BuildOptions):
            return build_networks(self.snapshot.revision, self._options)
        return self.built

    @cached_property
    def pulls_in_parts(self) -> bool:
        return isinstance(self._options, BuildOptions) and pulls_in_parts(
            self.snapshot.revision, self._options
        )

    @cached_property
    def built(self) -> BaseNetwork | Mapping[str, BaseNetwork]:
        options = self._options
        if isinstance(options, GlassoOptions):
            return networks_of_survey(self.snapshot, options)
        if (job := self.stored_network.properties["job"]) in CLUSTERING_JOBS:
            from pathloom.service.features.clusters.members import cluster_networks

            [parent] = find_targets(self.snapshot, self.stored_network.properties["derived_from"])
            return cluster_networks(self.snapshot.database, parent.stored_network, parent.network(), job)
        if self.stored_network.properties["job"] == "matrix":
            raise InputError(NO_SEQUENCES)
        if not isinstance(options, BuildOptions):
            raise InputError(
                f"{self.stored_network.name!r} is derived from another network, "
                "and has no sequences of its own."
            )
        return build(self.snapshot.events, options)


@dataclass(frozen=True)
class Target:
    """One stored network that a job analyses. Its methods give it in memory, with or without its data."""

    snapshot: Snapshot
    stored_network: StoredNetwork
    family: _Family

    @property
    def group(self) -> str:
        return str(self.stored_network.properties.get("group", self.stored_network.name))

    def any_network(self) -> BaseNetwork:
        """The network with its sequences or survey responses, built again from the stored data."""
        return self._own(self.family.counted if self.family.pulls_in_parts else self.family.built)

    def counted(self) -> BaseNetwork:
        """The network for an analysis that needs only its actors' counts. No events are pulled for that."""
        return self._own(self.family.counted)

    def _own(self, built: BaseNetwork | Mapping[str, BaseNetwork]) -> BaseNetwork:
        return built if isinstance(built, BaseNetwork) else built[self.group]

    def with_the_others(self, compute: Callable[..., Sequence[T]], *arguments: Any) -> T:
        """This network's entry of `compute(targets, *arguments)`, which runs once for all the groups.

        It saves a round trip, a projection or a task for each of many small networks.
        """
        family = self.family
        if self.stored_network.name not in family.shared.get(compute, ()):
            targets = family.targets if any(target is self for target in family.targets) else [self]
            names = [target.stored_network.name for target in targets]
            family.shared[compute] = dict(zip(names, compute(targets, *arguments), strict=True))
        found: T = family.shared[compute][self.stored_network.name]
        return found

    def network(self) -> Network:
        """The network with its sequences. A survey's network is refused."""
        return of_transitions(self.any_network())

    def any_weights(self) -> BaseNetwork:
        """The network from its stored weights. A survey's is fitted again, as weights are not all its fit."""
        return self.any_network() if self.stored_network.properties.get("signed") else self.weights_only()

    def weights_only(self) -> Network:
        """The transition network from its stored states and edges. No events are pulled."""
        return self._stored_weights

    @cached_property
    def _stored_weights(self) -> Network:
        properties = self.stored_network.properties
        if properties.get("signed"):
            raise InputError(NOT_TRANSITIONS)
        found = self.with_the_others(_read_weights)
        states = found["states"]
        if len(states) > MAX_STATES:
            raise InputError(
                f"{self.stored_network.name!r} has {len(states):,} nodes, "
                f"and this takes at most {MAX_STATES:,}."
            )
        names = [name for name, _, _ in states]
        rows = found["source"]
        columns = found["target"]
        weights, counts = np.zeros((2, len(names), len(names)))
        for matrix, values in ((weights, found["weight"]), (counts, found["count"])):
            matrix[rows, columns] = values
            if not properties["directed"]:
                matrix[columns, rows] = values
        return Network(
            states=tuple(names),
            weights=weights,
            initial=np.array([initial or 0.0 for _, initial, _ in states]),
            counts=counts,
            estimator=Estimator(EstimatorOptions(**json.loads(properties.get("estimator", "{}")))),
            n_sequences=properties.get("n_sequences", 0),
            gap=properties.get("gap"),
            group=properties.get("group"),
            node_types={name: kind for name, _, kind in states if kind is not None},
        )


def networks_named(snapshot: Snapshot, name: str) -> list[StoredNetwork]:
    """The stored network of this name, or else the groups of the split of this name."""
    return named(_networks(snapshot), name)


def _networks(snapshot: Snapshot) -> list[StoredNetwork]:
    """The stored networks, without the comparisons and the models."""
    return [stored for stored in snapshot.stored_networks.values() if stored.kind == "Network"]


def resolve_default(snapshot: Snapshot, name: str) -> str:
    """The network that a name stands for. With a survey and no log, the default network is the survey's."""
    only_survey = snapshot.dataset.get("survey") and not snapshot.dataset.get("events")
    if name == DEFAULT_NETWORK and only_survey and not networks_named(snapshot, name):
        return SURVEY_NETWORK
    return name


def default_recipe(snapshot: Snapshot, name: str) -> tuple[Job, Options] | None:
    """The job and options for a network that is built as soon as a job needs it. None for any other."""
    if name == DEFAULT_NETWORK and snapshot.dataset.get("events"):
        return job_named("network"), BuildOptions()
    if name == SURVEY_NETWORK and snapshot.dataset.get("survey"):
        return job_named("glasso"), GlassoOptions()
    return None


def find_targets(snapshot: Snapshot, name: str) -> list[Target]:
    """The network or the groups that `name` means. `RebuildFirst` is raised if they must be built first."""
    stored_networks = networks_named(snapshot, name)
    if not stored_networks and (made_by_default := default_recipe(snapshot, name)):
        raise RebuildFirst(*made_by_default)
    if not stored_networks:
        known = [network.name for network in _networks(snapshot)]
        raise unknown("network", name, known, "" if known else "Build one with `pathloom network`.")
    if stored_networks[0].stale and stored_networks[0].derived:
        made_by = stored_networks[0].properties["job"]
        raise InputError(f"{name!r} is stale. Run `pathloom {made_by}` again to derive it from the new data.")
    if stored_networks[0].stale:
        raise RebuildFirst(*recipe(stored_networks[0]))
    snapshot.relied_on.extend(stored_networks)
    family = _Family(snapshot, stored_networks[0])
    return together([Target(snapshot, stored_network, family) for stored_network in stored_networks])


def together(targets: list[Target]) -> list[Target]:
    """These targets of one split, as the only ones that `with_the_others` works for."""
    if targets:
        targets[0].family.targets[:] = targets
    return targets


def _read_weights(targets: Sequence[Target]) -> list[Row]:
    return read_weights(targets[0].snapshot.database, [target.stored_network for target in targets])
