"""The steps that a report by course implies: a network for each course, and the analyses that it shows."""

import json
from collections.abc import Sequence

from pathloom.analyses.core.options import Options
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.course_key import CourseKey
from pathloom.errors import InputError
from pathloom.service.engine.job import DEFAULT_NETWORK, root_of
from pathloom.service.engine.refreshing import current_book
from pathloom.service.engine.revision import Revision
from pathloom.service.features.catalog import job_named
from pathloom.service.features.network.jobs import BuildOptions
from pathloom.service.jobfile.plan import Step

IMPLIED = ("among", "alerts")
"""The analyses that the pages show."""
_BORROWED = {"states", "unmapped", "gap", "keep_staff"}


def with_implied_steps(revision: Revision, steps: Sequence[Step]) -> tuple[list[Step], str]:
    """The steps with those that they lack, and the name of the split by course that the pages show."""
    key = CourseKey.stored(revision.dataset)
    if key.column is None or not revision.dataset.get("timed"):
        lacking = "column of courses" if key.column is None else "times"
        raise InputError(
            f"A report by course needs events with a course and a time, and {revision.name!r} has no "
            f"{lacking}. Load the log into a new dataset with course and time naming those columns, or "
            "leave out by."
        )
    built = [step.options for step in steps if isinstance(step.options, BuildOptions)]
    split = _split_by_course(built or _stored_options(revision), key, revision)
    groups = f"{split.name}/*"
    all_steps = list(steps)
    if split not in built:
        all_steps.insert(0, Step("[network] by course", job_named("network"), split))
    for job in map(job_named, IMPLIED):
        reads_groups = job.takes == "network"
        own = [step for step in steps if step.job is job]
        if not any(root_of(step.network) == split.name or not reads_groups for step in own):
            options = _last_options(revision, job.name, split.name)
            network = groups if reads_groups else DEFAULT_NETWORK
            all_steps.append(Step(f"[{job.name}]", job, options, network, optional=reads_groups))
    return all_steps, split.name


def _stored_options(revision: Revision) -> list[BuildOptions]:
    """The options of the stored networks of events, the default network's first."""
    networks = sorted(revision.stored, key=lambda network: root_of(network.name) != DEFAULT_NETWORK)
    texts = [network.properties["options"] for network in networks if network.properties["job"] == "network"]
    return [BuildOptions(**json.loads(text)) for text in dict.fromkeys(texts)]


def _split_by_course(networks: Sequence[BuildOptions], key: CourseKey, revision: Revision) -> BuildOptions:
    """The first split that has each course's plain probabilities, or a new one with the first's state map."""
    for options in networks:
        by_course = len(options.by) == 1 and key.is_named(options.by[0])
        cut_further = options.cuts or options.split_at or options.phases
        if by_course and not cut_further and _is_plain(options):
            return options
    borrowed = networks[0].model_dump(include=_BORROWED, exclude_defaults=True) if networks else {}
    taken = {options.name for options in networks if options.by or options.split_at or options.phases}
    taken |= {
        network.properties["split"]
        for network in revision.stored
        if "split" in network.properties and not key.is_named(network.properties.get("group_by", ""))
    }
    name = DEFAULT_NETWORK
    while name in taken:
        name = "courses" if name == DEFAULT_NETWORK else f"{name}-report"
    return BuildOptions(**borrowed, by=("course",), name=name)


def _is_plain(options: BuildOptions) -> bool:
    plain = EstimatorOptions()
    return all(getattr(options, name) == value for name, value in plain)


def _last_options(revision: Revision, job_name: str, split: str) -> Options:
    """The options with which an analysis last ran on the courses, so that a report does not undo them."""
    job = job_named(job_name)
    asked = {"network": split} if "network" in job.options.model_fields else {}
    for recipe in current_book(revision).in_order():
        if recipe.job == job_name and (job.takes == "dataset" or root_of(recipe.network) == split):
            asked = json.loads(recipe.options) | asked
    asked.pop("seed", None)  # the step finds its recipe, and so its seed, only if it names none
    return job.options(**asked)
