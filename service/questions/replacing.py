"""Which stored results a job would replace, so that the user can be asked first."""

import json
from collections.abc import Iterator

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.options import SplitOptions
from pathloom.cypher.recipes import Recipe, read_recipes
from pathloom.service.engine.job import Job, root_of
from pathloom.service.engine.targets import recipe as recipe_of
from pathloom.service.features.catalog import jobs
from pathloom.service.questions.screen import Screen
from pathloom.service.questions.wording import analysis_title

_NAMING = ("network", *SplitOptions.model_fields)
"""The options after which a result is named, unless it is given a name."""
_PARTS = {"assess": ("bootstrap", "reliability", "casedrop", "stability", "markov-order")}
"""The analyses whose results a job stores besides its own."""


def with_earlier_seed(screen: Screen, job: Job, options: Options, network: str) -> Options:
    """The options with the seed of an earlier run, so that a question asked again has the same answer.

    A seed that is given stays. Otherwise the latest run on this network counts, and then that on any other.
    """
    if "seed" in options.model_fields_set:
        return options
    recipes, _ = read_recipes(screen.database, screen.name)
    recipes.sort(key=lambda one: (network not in (one.base, one.network, *one.products), -one.position))
    for recipe in recipes:
        if recipe.job == job.name and recipe.seed is not None:
            seeded = options.model_copy(update={"seed": recipe.seed})
            if is_rerun(recipe, job, seeded):
                return seeded
    return options


def replaced_by(screen: Screen, job: Job, options: Options, network: str) -> list[str]:
    """A sentence for each result that would be replaced. A rerun that changes nothing has none."""
    if not job.stores:
        return []
    if job.builds:
        return list(_rebuilt(screen, options))
    recipes = [
        recipe for recipe in read_recipes(screen.database, screen.name)[0] if any(recipe.products.values())
    ]
    others = [recipe for recipe in recipes if not is_rerun(recipe, job, options)]
    title = analysis_title(job.name)
    if job.takes == "dataset" or (isinstance(options, GroupingOptions) and options.grouping()):
        if any(_same_name(recipe, job, options, network) for recipe in others):
            return [f"This replaces the earlier result of “{title}” for the same groups or name."]
        return []
    targets = {view.stored_network.name for view in screen.members(network)}
    stored = {
        analysis
        for recipe in others
        for target in targets.intersection(recipe.products)
        for analysis in recipe.products[target].analyses or [recipe.job]
    }
    return [
        f"This replaces the earlier result of “{analysis_title(analysis)}” on {network}."
        for analysis in (job.name, *_PARTS.get(job.name, ()))
        if analysis in stored
    ]


def is_rerun(recipe: Recipe, job: Job, options: Options) -> bool:
    """Whether a recipe is of this job with these options, on whichever network."""
    return recipe.job == job.name and job.options(**json.loads(recipe.options)) == options


def _same_name(recipe: Recipe, job: Job, options: Options, network: str) -> bool:
    if recipe.job != job.name or (job.takes == "network" and recipe.base != network):
        return False
    earlier = dict(job.options(**json.loads(recipe.options)))
    now = dict(options)
    if now.get("name"):
        return now["name"] in (earlier["name"], *map(root_of, recipe.graphs))
    # A job that cannot split a network keeps one result, whichever network it borrows options from.
    naming = _NAMING if "by" in now else ()
    return all(earlier.get(name) == now.get(name) for name in ("name", *naming))


def _rebuilt(screen: Screen, options: Options) -> Iterator[str]:
    chosen = dict(options)
    splits = any(map(chosen.get, ("by", "split_at", "phases"))) or chosen.get("method") == "mixed"
    name = f"{chosen['name']}/*" if splits else chosen["name"]
    views = [view for view in screen.members(name) if splits or view.stored_network.name == name]
    if not views or recipe_of(views[0].stored_network)[1] == options:
        return
    what = f"the {counted(len(views), 'group')} of {chosen['name']}" if splits else f"the network {name}"
    yield f"This replaces {what}. To keep both, give the new one another name."
    analyses = [run for run in views[0].runs if run in jobs() and not jobs()[run].builds]
    if analyses:
        titles = ", ".join(f"“{analysis_title(analysis)}”" for analysis in analyses)
        yield f"Its results are then computed again: {titles}."
