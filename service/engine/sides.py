"""The stored networks that a comparison is between."""

from collections.abc import Iterable

from pathloom.analyses.core.options import Options
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.data.ranges import in_ranges
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.options import SplitOptions
from pathloom.analyses.network.splitting import CLUSTER, has_column
from pathloom.cypher.database import Row
from pathloom.errors import InputError, unknown
from pathloom.service.engine.context import New, Snapshot
from pathloom.service.engine.job import DEFAULT_NETWORK, Job
from pathloom.service.engine.targets import (
    CLUSTERING_JOBS,
    RebuildFirst,
    Target,
    default_recipe,
    find_targets,
    networks_named,
    recipe,
    resolve_default,
)
from pathloom.service.features.catalog import job_named
from pathloom.service.features.comparison.options import SideOptions
from pathloom.service.features.network.jobs import BuildOptions


def chosen_sides(snapshot: Snapshot, options: SideOptions) -> tuple[dict[str, Target], str]:
    """Two or more networks to compare by their short names, and a name for what sets them apart."""
    sides, subject = _all_sides(snapshot, options)
    for group in options.groups:
        if group not in sides:
            raise unknown("group", group, sides)
    sides = {group: sides[group] for group in options.groups or sides}
    if len(sides) < 2:
        raise InputError(
            "A comparison needs two sides. Name a column with by, a date with split_at, a number of phases, "
            "or two networks."
        )
    return sides, subject


def _all_sides(snapshot: Snapshot, options: SideOptions) -> tuple[dict[str, Target], str]:
    if len(options.network) != 1:
        if options.splits:
            raise InputError("Compare either several networks, or the groups of one.")
        targets = [target for name in options.network for target in find_targets(snapshot, name)]
        subject = " and ".join(options.network).replace("/", " ")
        return {target.stored_network.name: target for target in targets}, subject

    name = resolve_default(snapshot, options.network[0])
    if options.splits:
        name = _split(snapshot, name, options)
    targets = find_targets(
        snapshot, f"{name.removesuffix('/*')}/*" if networks_named(snapshot, f"{name}/*") else name
    )
    return _in_order({target.group: target for target in targets}), name.removesuffix("/*")


def _in_order(groups: dict[str, Target]) -> dict[str, Target]:
    """Periods, phases and ranges in their order, and other groups by name.

    So the order of a log's rows chooses no side.
    """
    options = dict(recipe(next(iter(groups.values())).stored_network)[1])
    by = options.get("by", ())
    ordered = any(map(options.get, ("split_at", "cuts", "phases"))) or any(map(in_ranges, by))
    if not by or ordered or not PERIODS.keys().isdisjoint(by):
        return groups
    return {name: groups[name] for name in Coded.of([*groups]).in_reading_order().names}


def recipe_like(snapshot: Snapshot, base: str) -> tuple[Job, Options]:
    """How `base` was built, for building its groups or periods in the same way."""
    stored_networks = networks_named(snapshot, base)
    by_default = default_recipe(snapshot, base)
    if not stored_networks and not by_default and base != DEFAULT_NETWORK:
        find_targets(snapshot, base)  # raises the error for a name that is not known
    if stored_networks:
        job, like = recipe(stored_networks[0])
    else:
        job, like = by_default or (job_named("network"), BuildOptions())
    if "by" not in type(like).model_fields:
        raise InputError(f"{base!r} is derived from another network, so it has no groups. Compare that one.")
    if len(stored_networks) == 1 and stored_networks[0].name == base != stored_networks[0].family:
        raise InputError(
            f"{base!r} is one group, and its options are those of all of {stored_networks[0].family!r}. "
            "To compare within it, build it as a network of its own with where."
        )
    return job, like


def groups_of(snapshot: Snapshot, name: str, options: GroupingOptions) -> str:
    """The name of the groups of a network that an analysis asks for with `by`."""
    split = SideOptions(by=options.grouping(), cuts=options.cuts)
    return f"{_split(snapshot, name.removesuffix('/*'), split)}/*"


def _split(snapshot: Snapshot, base: str, options: SideOptions) -> str:
    """The name of the groups to compare, which are built like `base` and stored as networks of their own."""
    if options.only(SplitOptions) == SplitOptions(by=(CLUSTER,)) and (
        split := stored_clusters(snapshot, base)
    ):
        return split
    job, like = recipe_like(snapshot, base)
    for option in ("split_at", "phases"):
        if getattr(options, option) and option not in type(like).model_fields:
            raise InputError(f"{base!r} has no times, so {option} does not apply. Name a column with by.")
    cuts = [f"at {cut:g}" for cut in options.cuts]
    phases = [f"{options.phases} phases"] if options.phases else []
    by = " ".join([*options.by[:1], *cuts, *options.by[1:], *options.split_at, *phases]).replace("/", " ")
    name = f"by {by}" if base == DEFAULT_NETWORK else f"{base.replace('/', ' ')} by {by}"
    changes = {"name": name, **dict(options.only(SplitOptions)), "expand": False}
    wanted = like.but(**{key: value for key, value in changes.items() if key in type(like).model_fields})
    stored = networks_named(snapshot, f"{name}/*")
    if not stored or recipe(stored[0])[1] != wanted:
        raise RebuildFirst(job, wanted)
    return name


def stored_clusters(snapshot: Snapshot, base: str) -> str | None:
    """The name of the clusters that were found in a network, unless the log has a column of that name."""
    for job in CLUSTERING_JOBS:
        for stored in snapshot.stored_networks.values():
            made = (stored.kind, stored.properties.get("job"), stored.properties.get("derived_from"))
            if made == ("Network", job, base):
                return None if has_column(snapshot.events, CLUSTER) else stored.family
    return None


def links_to_sides(names: Iterable[str]) -> list[tuple[str, str, Row]]:
    return [("COMPARES", name, {"side": side}) for side, name in zip("ab", names, strict=True)]


def obsolete_comparisons(snapshot: Snapshot, name: str, new: Iterable[New]) -> list[str]:
    """The stored comparisons of this name, single or pair by pair, that this run does not make again."""
    earlier = {
        stored.name
        for stored in snapshot.stored_networks.values()
        if stored.kind == "Comparison" and stored.family == name
    }
    return sorted(earlier - {made.graph.name for made in new})
