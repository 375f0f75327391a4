"""A dataset's recipes beside its results: which are due, and which a later command has replaced.

Nothing here knows a job. A recipe says where its job stored results, and it is due when they are stale or
gone. That follows from the graph alone, so work that was killed is simply found due again.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from pathloom.cypher.database import Database, Transaction
from pathloom.cypher.networks import StoredNetwork, list_stored_networks, named
from pathloom.cypher.recipes import WHOLE, Product, Recipe, read_recipes, write_recipes
from pathloom.service.engine.inferred_recipes import inferred_recipes
from pathloom.service.engine.job import DEFAULT_NETWORK, GroupsJob, root_of
from pathloom.service.features.catalog import jobs
from pathloom.service.features.network.jobs import BuildOptions

Place = tuple[str, str, str]
"""Where one result is stored. Only one recipe can fill a place, which is the latest that claims it."""


def place_of_findings(network: str, analysis: str) -> Place:
    return "findings", network, analysis


def _place_of_graph(name: str) -> Place:
    return "graph", name, ""


def own_place(job: str, target: str, product: Product) -> Place:
    """The place of a product's main result. A command that takes it has replaced the product."""
    if product.analyses:
        return place_of_findings(target, product.analyses[0])
    if product.graphs:
        return _place_of_graph(product.graphs[0] if target else product.family)
    return "job", target, job


def _claims(recipe: Recipe) -> set[Place]:
    places: set[Place] = set()
    for target, product in recipe.products.items():
        places |= {own_place(recipe.job, target, product), own_place(recipe.job, target, Product())}
        places.update(place_of_findings(target, analysis) for analysis in product.analyses)
        places.update(map(_place_of_graph, product.graphs))
    return places


def _own_places(recipe: Recipe) -> set[Place]:
    return {own_place(recipe.job, target, product) for target, product in recipe.products.items()}


class RecipeBook:
    """The recipes of one dataset. Changes reach the graph by `save`.

    Read it before results are cleared: those that were stored without a recipe get one from their Runs.
    """

    def __init__(
        self, source: Database | Transaction, dataset: str, revision: int, stored: Sequence[StoredNetwork]
    ) -> None:
        self.dataset = dataset
        self.revision = revision
        self.stored = {network.name: network for network in stored}
        saved, self.runs = read_recipes(source, dataset)
        self._saved = {recipe.id: recipe for recipe in saved}
        self._requests = {(run.network, run.analysis): run.request for run in self.runs}
        # A network's Run has no request until its expansion, which takes many transactions, has ended.
        self._unfinished = {run.network for run in self.runs if not run.request}
        self._tried: set[tuple[str, str]] = set()
        self._owners: dict[Place, Recipe] | None = None
        self.recipes = dict(self._saved)
        for recipe in inferred_recipes(stored, self.runs, saved):
            self.recipes.setdefault(recipe.id, replace(recipe, basis=self._basis(recipe)))

    def in_order(self) -> list[Recipe]:
        return sorted(self.recipes.values(), key=lambda recipe: recipe.position)

    def targets(self, recipe: Recipe) -> list[str]:
        """The names of the stored networks that a recipe's job would be given now."""
        networks = (network for network in self.stored.values() if network.kind == "Network")
        return [network.name for network in named(networks, recipe.network)]

    def is_current(self, root: str) -> bool:
        """Whether there is a network or a split of this name, of which nothing is stale."""
        family = [network for name, network in self.stored.items() if root_of(name) == root]
        return bool(family) and not any(network.stale for network in family)

    def taken_by(self, recipe: Recipe, place: Place) -> Recipe | None:
        """The later recipe that has taken a place from this one, if any has."""
        if self._owners is None:
            self._owners = {claim: other for other in self.in_order() for claim in _claims(other)}
        owner = self._owners.get(place)
        return owner if owner and owner.position > recipe.position else None

    def successors(self, recipe: Recipe) -> set[tuple[str, str]]:
        """The ids of the later recipes that have replaced what this one stored for some of its groups."""
        return {owner.id for place in _own_places(recipe) if (owner := self.taken_by(recipe, place))}

    def due(self, recipe: Recipe, *, retry: bool = False) -> list[str]:
        """The networks for which a recipe must be computed again, or `WHOLE`. Empty if it is up to date.

        What has failed is not due until the data or its networks have changed, unless `retry` is set.
        """
        rebased = recipe.basis != self._basis(recipe)
        changed = rebased or recipe.revision != self.revision
        if recipe.problem and not (changed or retry):
            return []
        if recipe.network == WHOLE:
            targets = [WHOLE]
        elif not (targets := self.targets(recipe)):
            return [recipe.network]
        if isinstance(jobs().get(recipe.job), GroupsJob) and not {WHOLE, *targets} >= recipe.products.keys():
            return targets  # each group's result rests on the others, of which one has gone
        borrows = recipe.network == WHOLE or bool(recipe.base)  # it may take a network's options

        def is_due(target: str) -> bool:
            product = recipe.products.get(target)
            if product is None:
                return True
            if self.taken_by(recipe, own_place(recipe.job, target, product)):
                return False
            if not product:
                return changed
            return (rebased and borrows) or not self._is_stored(recipe, target, product)

        return list(filter(is_due, targets))

    def _is_stored(self, recipe: Recipe, target: str, product: Product) -> bool:
        if product.analyses and self._requests.get((target, product.analyses[0])) != recipe.request:
            return False
        names = [*product.graphs, target] if target else product.graphs
        if self._unfinished.intersection(product.graphs):
            return False
        return all(name in self.stored and not self.stored[name].stale for name in names)

    def _basis(self, recipe: Recipe) -> str:
        options = {
            (root_of(name), network.properties.get("options", ""))
            for name, network in self.stored.items()
            if root_of(name) in recipe.reads
        }
        # A job that finds no default network takes these very options.
        options.discard((DEFAULT_NETWORK, BuildOptions().model_dump_json()))
        return hashlib.sha256(json.dumps(sorted(options)).encode()).hexdigest()[:16]

    def add(self, recipe: Recipe, dropped: Collection[str]) -> None:
        """Record a command that has just run, in place of the recipes whose results it has replaced."""
        claims = _claims(recipe)
        for old in self.in_order():
            own = _own_places(old)
            same_command = (old.job, old.network) == (recipe.job, recipe.network) and bool(own & claims)
            removed = old.network == WHOLE and bool(old.graphs) and set(old.graphs) <= set(dropped)
            if own <= claims or same_command or removed:
                del self.recipes[old.id]
        last = max((other.position for other in self.recipes.values()), default=0)
        self.update(replace(recipe, position=last + 1))

    def update(self, recipe: Recipe) -> None:
        """Record that a recipe was tried on this revision, and what came of it."""
        self.recipes[recipe.id] = replace(recipe, revision=self.revision, emptied=False)
        self._tried.add(recipe.id)
        self._owners = None

    def remove(self, recipes: Iterable[Recipe]) -> set[str]:
        """Delete these recipes, and those that ran on what they made. Returns the names of all that."""
        made = set()
        for recipe in [*recipes]:
            made.update(self.recipes.pop(recipe.id).graphs)
        return self.remove_results(made)

    def remove_results(self, names: Iterable[str]) -> set[str]:
        """Take these networks, comparisons and models, and all that derives from them, out of the recipes.

        A recipe that has nothing left is deleted. Returns the names, with those of what derives from them.
        """
        gone = set(names)
        self._owners = None
        while derived := self._made_from(gone) - gone:
            gone |= derived
        for recipe in self.in_order():
            if gone.isdisjoint([recipe.network, *recipe.products, *recipe.graphs]):
                continue
            products = {
                target: _without(product, gone)
                for target, product in recipe.products.items()
                if target not in gone
            }
            if any(products.values()):
                self.recipes[recipe.id] = replace(recipe, products=products)
            else:
                del self.recipes[recipe.id]
        return gone

    def _made_from(self, parents: set[str]) -> set[str]:
        return {
            name
            for recipe in self.recipes.values()
            for target in parents.intersection(recipe.products)
            for name in recipe.products[target].graphs
        }

    def clear(self, is_personal: Callable[[str], object]) -> None:
        """Leave only what says how to compute each result again, and no name that points to a person."""
        names = {name for recipe in self.recipes.values() for name in (*recipe.products, *recipe.graphs)}
        self.remove_results(name for name in names if name and is_personal(name))
        for recipe in self.in_order():
            self.recipes[recipe.id] = replace(
                recipe,
                products={name: replace(product, problem="") for name, product in recipe.products.items()},
                reads=[name for name in recipe.reads if not is_personal(name)],
                problem="",
                emptied=True,
            )

    def save(self, tx: Transaction) -> None:
        """Write what has changed. Call it after the transaction's other writes."""
        if any(self.recipes[id_].reads for id_ in self._tried & self.recipes.keys()):
            self.stored = {network.name: network for network in list_stored_networks(tx, self.dataset)}
        for id_ in self._tried & self.recipes.keys():
            self.recipes[id_] = replace(self.recipes[id_], basis=self._basis(self.recipes[id_]))
        changed = [recipe for id_, recipe in self.recipes.items() if recipe != self._saved.get(id_)]
        write_recipes(tx, self.dataset, changed, self._saved.keys() - self.recipes.keys())


def _without(product: Product, gone: set[str]) -> Product:
    graphs = [name for name in product.graphs if name not in gone]
    return replace(product, graphs=graphs, family=product.family if graphs else "")
