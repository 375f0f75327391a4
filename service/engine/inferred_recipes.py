"""Recipes for results that were stored without one, as in format 1. Their Runs say how they were made."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pathloom.cypher.networks import StoredNetwork
from pathloom.cypher.recipes import WHOLE, CurrentRun, Product, Recipe
from pathloom.service.engine.job import family_of, networks_in, request_digest, root_of
from pathloom.service.features.catalog import jobs

_UNKNOWN_ACTOR = "(not recorded)"


def inferred_recipes(
    stored: Sequence[StoredNetwork], runs: Sequence[CurrentRun], saved: Sequence[Recipe]
) -> list[Recipe]:
    """A recipe for each result that the `saved` ones do not account for. All come before those."""
    by_name = {network.name: network for network in stored}
    covered = {name for recipe in saved for name in recipe.graphs}
    loose = [run for run in runs if run.options is not None]
    makers = list(_makers([network for network in stored if network.name not in covered], by_name, runs))
    requests = {recipe.request for recipe in makers}
    others = [
        run
        for run in loose
        if run.request and run.request not in requests and run.analysis != _job_of(by_name.get(run.network))
    ]
    last_run = {run.request: run.at for run in loose}
    recipes = sorted([*makers, *_analyses(others, by_name)], key=lambda one: last_run.get(one.request, 0))
    first = min((recipe.position for recipe in saved), default=1) - len(recipes)
    return [replace(recipe, position=position) for position, recipe in enumerate(recipes, first)]


def _job_of(network: StoredNetwork | None) -> str | None:
    return network.properties.get("job") if network else None


def _makers(
    made: Sequence[StoredNetwork], by_name: Mapping[str, StoredNetwork], runs: Sequence[CurrentRun]
) -> Iterator[Recipe]:
    """The recipes of networks, comparisons and models, which carry their job and its options."""
    first_run = {run.network: run for run in reversed(runs)}
    analysed = {(run.network, run.analysis) for run in runs}
    commands: defaultdict[tuple[str, str, str], list[StoredNetwork]] = defaultdict(list)
    for network in made:
        if "job" in network.properties and "options" in network.properties:
            command = network.properties["job"], network.properties["options"]
            run = first_run.get(network.name)
            # `forget` left no Runs in format 1.
            request = (
                run.request
                if run and run.request
                else request_digest(command[0], WHOLE, json.loads(command[1]))
            )
            commands[*command, request].append(network)

    for (job, options, request), networks in commands.items():
        graphs: defaultdict[str, list[StoredNetwork]] = defaultdict(list)
        for network in networks:
            graphs[network.properties.get("derived_from", WHOLE)].append(network)
        products = {
            target: Product(
                [job] if (target, job) in analysed else [],
                [network.name for network in own],
                family_of(own[0].kind, own[0].name, own[0].properties),
            )
            for target, own in graphs.items()
        }
        recipe = Recipe(job, request, options, products=products)
        if WHOLE in products:
            sides = [side for one in networks if one.name in first_run for side in first_run[one.name].sides]
            reads = [*networks_in(json.loads(options)), *sides]
            yield replace(recipe, reads=sorted(set(map(root_of, reads))))
        else:
            yield _asked_for(recipe, by_name)


def _analyses(runs: Sequence[CurrentRun], by_name: Mapping[str, StoredNetwork]) -> Iterator[Recipe]:
    """The recipes of what ran on networks."""
    assessed = {(run.network, run.request) for run in runs if run.analysis == "assess"}
    checks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    commands: defaultdict[tuple[str, str], list[CurrentRun]] = defaultdict(list)
    for run in runs:
        job = "expand" if run.analysis == "events" else run.analysis
        if job != "assess" and (run.network, run.request) in assessed:  # it stores a Run for each check
            checks[run.network, run.request].append(run.analysis)
        elif job in jobs() and jobs()[job].takes == "network" and run.network in by_name:
            commands[job, run.request].append(run)

    for (job, request), own in commands.items():
        options = json.loads(own[-1].options or "{}")
        if job == "expand" and options.pop("actors", 0):  # its Run only counts the actors that were chosen
            options["actor"] = sorted({id_ for run in own for id_ in run.chained}) or [_UNKNOWN_ACTOR]
        products = {run.network: Product([run.analysis, *checks[run.network, request]]) for run in own}
        yield _asked_for(Recipe(job, request, json.dumps(options), products=products), by_name)


def _asked_for(recipe: Recipe, by_name: Mapping[str, StoredNetwork]) -> Recipe:
    """The recipe with the network that its job was given: one of its own, or NAME/* for all of a split."""
    first, *others = recipe.products
    split = by_name[first].properties.get("split") if first in by_name else None
    options = json.loads(recipe.options)
    unseeded = {name: value for name, value in options.items() if name != "seed"}
    of_split = {
        request_digest(recipe.job, name, asked)
        for name in (f"{split}", f"{split}/*")
        for asked in (options, unseeded)
    }
    network = f"{split}/*" if split and (others or recipe.request in of_split) else first
    return replace(recipe, network=network, reads=[root_of(network)])
