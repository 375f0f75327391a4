"""Compute one job on one revision, for the first time or from its recipe, and write back all at once."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Grouped, Result, for_each
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.cypher.recipes import WHOLE, Product, Recipe
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, Snapshot
from pathloom.service.engine.job import DEFAULT_NETWORK, GroupsJob, Job, family_of, request_digest, root_of
from pathloom.service.engine.revision import Revision
from pathloom.service.engine.sides import groups_of
from pathloom.service.engine.storing import Computed, analyses_of, require_same, store, with_drafts
from pathloom.service.engine.targets import (
    RebuildFirst,
    Target,
    find_targets,
    resolve_default,
    together,
)
from pathloom.service.engine.targets import recipe as recipe_of
from pathloom.service.features.courses.titles import as_shown, course_titles


def run_on(revision: Revision, job: Job, options: Options, network: str) -> Result:
    """Run an analysis on one revision, after building any network that it needs and that is missing or stale.

    Such networks are only drafts in memory until the job has its result, so a job that fails stores nothing.
    """
    result, _ = _run(revision, job, lambda snapshot: _compute(snapshot, job, options, network))
    assert result is not None
    return result


def run_again(
    revision: Revision, job: Job, recipe: Recipe, due: Collection[str]
) -> tuple[Result | None, Recipe]:
    """Run a recipe's job on the networks that are `due`. Returns its result, and the recipe as it is now.

    The result is None if no such group can be analysed, while the job has results for others.
    """
    options = job.options(**json.loads(recipe.options))
    network = recipe.base or recipe.network
    return _run(revision, job, lambda snapshot: _compute(snapshot, job, options, network, recipe, due))


def _run(
    revision: Revision, job: Job, compute: Callable[[Snapshot], tuple[Result | None, Computed]]
) -> tuple[Result | None, Recipe]:
    stored_networks = {stored_network.name: stored_network for stored_network in revision.stored}
    built_first: dict[str, Computed] = {}
    while True:
        snapshot = Snapshot(revision, stored_networks)
        try:
            result, computed = compute(snapshot)
            break
        except RebuildFirst as needed:
            rebuild = needed
        except Exception:
            # A network that is erased or replaced while it is read can fail a job in any way at all.
            require_same(revision, revision.stored_networks(), _stored_names(snapshot))
            raise
        _, built = _compute(
            Snapshot(revision, stored_networks), rebuild.job, rebuild.options, DEFAULT_NETWORK
        )
        if built.request in built_first:
            raise InputError(
                f"The networks that {job.name} needs take each other's place. Build each under its own name."
            )
        built_first[built.request] = built
        stored_networks = with_drafts(stored_networks, built, revision.name)
    store(revision, [*built_first.values()], computed, _stored_names(snapshot))
    return result, computed.recipe


def request_of(job: Job, options: Options, network: str) -> str:
    """A digest of the job, its network and its options, by which a job file finds a step already done.

    Each Run node records it. A seed counts only if the user chose it.
    """
    asked = options.model_dump(mode="json", exclude={"seed"} - options.model_fields_set)
    return request_digest(job.name, network, asked)


def _stored_names(snapshot: Snapshot) -> list[str]:
    """The names of the networks that the job read from the graph, which leaves out its drafts."""
    return [stored_network.name for stored_network in snapshot.relied_on if stored_network.draft is None]


def _compute(
    snapshot: Snapshot,
    job: Job,
    options: Options,
    network: str,
    earlier: Recipe | None = None,
    due: Collection[str] = (),
) -> tuple[Result | None, Computed]:
    """A job's result, with what is to be stored. `earlier` is the recipe that is being refreshed, if any."""
    recipe = earlier or Recipe(job.name, request_of(job, options, network), options.model_dump_json())
    function = job.run()
    result: Result | None
    outcomes: list[tuple[str | None, Outcome[Result]]]
    if job.takes == "dataset":
        outcome = function(snapshot, options)
        result = outcome.result
        outcomes = [(None, outcome)]
        products = {WHOLE: _product_of_dataset(snapshot, job, options, outcome)}
    else:
        name = resolve_default(snapshot, network)
        if isinstance(options, GroupingOptions) and options.grouping():
            recipe = replace(recipe, base=name)
            name = groups_of(snapshot, name, options)
        targets = find_targets(snapshot, name)
        alone = len(targets) == 1 and targets[0].stored_network.name == name
        recipe = replace(recipe, network=name if alone else f"{name.removesuffix('/*')}/*")
        products = {
            target.stored_network.name: recipe.products[target.stored_network.name]
            for target in targets
            if target.stored_network.name in recipe.products
        }
        if isinstance(job, GroupsJob):
            result, outcomes = _compute_together(function, targets, options)
            products = {target.stored_network.name: Product() for target in targets}
        elif alone:
            outcomes = [(name, function(targets[0], options))]
            result = outcomes[0][1].result
        else:
            # A draft has just been built, so it has no results yet.
            left = {one for one in products if one not in due and not snapshot.stored_networks[one].draft}
            waiting = together([target for target in targets if target.stored_network.name not in left])
            has_others = any(products[one] for one in left)
            result, outcomes = _compute_each(function, waiting, options, products, has_others=has_others)
        if isinstance(result, Grouped):
            titles = course_titles({target.group: target for target in targets})
            titled = replace(result, titles={**titles, **result.titles})
            result = job.together()(titled) if job.together else titled
        made = {target or WHOLE: _product(job, outcome) for target, outcome in outcomes}
        products |= {target: product for target, product in made.items() if product or target}
    if isinstance(result, Grouped):
        result = as_shown(result, snapshot.dataset, options)
    named = job.networks_read(options, recipe.base or recipe.network)
    reads = [*named, *(network.name for network in snapshot.relied_on)]
    recipe = replace(recipe, products=products, reads=sorted(set(map(root_of, reads))), problem="")
    return result, Computed(job, recipe, outcomes, again=earlier is not None)


def _compute_together(
    function: Callable[..., Any], targets: Sequence[Target], options: Options
) -> tuple[Result, list[tuple[str | None, Outcome[Result]]]]:
    groups = {target.group: target for target in targets}
    joint = function(groups, options)
    outcomes: list[tuple[str | None, Outcome[Result]]] = [
        (groups[group].stored_network.name, Outcome(joint.result, findings))
        for group, findings in joint.by_group.items()
    ]
    return joint.result, [*outcomes, (None, joint)]


def _compute_each(
    function: Callable[..., Any],
    targets: Sequence[Target],
    options: Options,
    products: dict[str, Product],
    *,
    has_others: bool,
) -> tuple[Result | None, list[tuple[str | None, Outcome[Result]]]]:
    """Analyse each group. Why one cannot be analysed is put in `products`."""
    outcomes: list[tuple[str | None, Outcome[Result]]] = []

    def analyse(target: Target) -> Result:
        try:
            outcome: Outcome[Result] = function(target, options)
        except InputError as error:
            products[target.stored_network.name] = Product(problem=str(error))
            raise
        outcomes.append((target.stored_network.name, outcome))
        return outcome.result

    if not targets:
        return None, outcomes
    try:
        return for_each({target.group: target for target in targets}, analyse), outcomes
    except InputError:
        if not has_others:
            raise
        return None, outcomes


def _product(job: Job, outcome: Outcome[Result]) -> Product:
    analyses = analyses_of(outcome)[::-1]
    analyses.sort(key=lambda analysis: analysis != job.name)  # its own is named for it, or else the last
    graphs = [new.graph for new in outcome.new]
    family = family_of(graphs[0].kind, graphs[0].name, graphs[0].values) if graphs else ""
    return Product(analyses, [graph.name for graph in graphs], family)


def _product_of_dataset(snapshot: Snapshot, job: Job, options: Options, outcome: Outcome[Result]) -> Product:
    """What a job has made, with the networks that it left as they were because they are current."""
    product = _product(job, outcome)
    gone = {*outcome.dropped, *product.graphs}
    left = [
        network
        for network in snapshot.stored_networks.values()
        if job.builds
        and network.name not in gone
        and network.properties.get("job") == job.name
        and recipe_of(network)[1] == options
    ]
    if not product and not left:
        return Product(problem=outcome.result.headline() if job.stores and not job.builds else "")
    family = product.family or family_of(left[0].kind, left[0].name, left[0].properties)
    return Product(graphs=[*product.graphs, *(network.name for network in left)], family=family)
