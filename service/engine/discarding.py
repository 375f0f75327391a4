"""Drop stored results for good, with the recipes from which they would be computed again."""

from dataclasses import replace

from pathloom.cypher.database import Database, Transaction
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.findings import remove_findings
from pathloom.cypher.networks import delete_stored_networks, list_stored_networks, named
from pathloom.cypher.recipes import Recipe
from pathloom.cypher.writer import Writer
from pathloom.errors import unknown
from pathloom.service.engine.job import root_of
from pathloom.service.engine.recipes import RecipeBook


def drop_results(database: Database, dataset: str, network: str | None, analysis: str | None) -> list[str]:
    """Drop a network, comparison or model, or what one job stored. Returns the names of what went."""
    require_dataset(database, dataset)
    with Writer(database, dataset) as writer:
        revision = require_dataset(database, dataset)["revision"]

        def drop(tx: Transaction) -> list[str]:
            book = RecipeBook(tx, dataset, revision, list_stored_networks(tx, dataset))
            if analysis is None:
                assert network is not None
                dropped = _names(book, network)
                gone = book.remove_results(dropped)
            else:
                recipes = _recipes(book, analysis, network)
                dropped = [recipe.label for recipe in recipes]
                for recipe in recipes:
                    _remove_findings(tx, book, recipe)
                gone = book.remove(recipes)
            delete_stored_networks(tx, [stored for name, stored in book.stored.items() if name in gone])
            _leave_comparisons(book, gone)
            book.save(tx)
            return dropped

        return writer.write(drop)


def _names(book: RecipeBook, name: str) -> list[str]:
    """The results that a name means. One that could not be computed again may be only a recipe's."""
    if stored := named(book.stored.values(), name):
        return [network.name for network in stored]
    promised = [graph for recipe in book.in_order() for graph in recipe.graphs]
    if found := [graph for graph in promised if name.removesuffix("/*") in (graph, root_of(graph))]:
        return found
    raise unknown("network", name, [*book.stored, *promised])


def _recipes(book: RecipeBook, job: str, network: str | None) -> list[Recipe]:
    """The recipes of one job: all of them, or those that it ran on this network or split."""
    candidates = book.in_order()
    if network is not None:
        asked = [one for one in candidates if one.network.removesuffix("/*") == network.removesuffix("/*")]
        if not asked:
            analysed = sorted({one.network for one in candidates if one.network})
            raise unknown("analysed network", network, analysed)
        candidates = asked
    if found := [one for one in candidates if one.job == job.replace("_", "-")]:
        return found
    raise unknown("stored analysis", job, sorted({one.job for one in candidates}))


def _remove_findings(tx: Transaction, book: RecipeBook, recipe: Recipe) -> None:
    for run in book.runs:
        product = recipe.products.get(run.network)
        if product and run.analysis in product.analyses and run.request == recipe.request:
            remove_findings(tx, book.stored[run.network], run.analysis)


def _leave_comparisons(book: RecipeBook, gone: set[str]) -> None:
    """Keep a comparison of what was dropped from building that again, until the data change."""
    roots = set(map(root_of, gone))
    for recipe in book.in_order():
        if not recipe.network and not roots.isdisjoint(recipe.reads):
            book.update(replace(recipe, problem="A network that it rests on was dropped."))
