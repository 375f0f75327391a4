"""Recipes: how each stored result was asked for. They hang from the dataset, so they outlive the results."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import NamedTuple

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import reader

WHOLE = ""
"""Stands in for a network's name where a job is given the whole dataset."""


@dataclass(frozen=True, slots=True)
class Product:
    """What a job stored for one of the networks that it was given."""

    analyses: Sequence[str] = ()
    """The analyses whose Runs it put on that network, with its own first."""
    graphs: Sequence[str] = ()
    """The names of the networks, comparisons and models that it made."""
    family: str = ""
    """The name that the first of those shares with its siblings, which a later job replaces together."""
    problem: str = ""
    """Why it stored nothing."""

    def __bool__(self) -> bool:
        return bool(self.analyses or self.graphs)


@dataclass(frozen=True, slots=True)
class Recipe:
    """One command whose results are kept up to date."""

    job: str
    request: str
    """The digest of what was asked for, which its Runs carry too."""
    options: str
    """As JSON, with the seed."""
    network: str = WHOLE
    """The network that the job is given, or NAME/* for each group."""
    products: Mapping[str, Product] = field(default_factory=dict)
    """By the name of each network that it was last given."""
    reads: Sequence[str] = ()
    """The networks and splits that it rests on, or whose options it borrows."""
    base: str = ""
    """The network that was named, if the job itself split it into the groups in `network`."""
    position: int = 0
    """Recipes are numbered in the order in which they were asked for."""
    revision: int = 0
    """The dataset's revision when it was last tried."""
    basis: str = ""
    """A digest of the options that the networks in `reads` had then."""
    problem: str = ""
    """Why it could not be computed then."""
    emptied: bool = False
    """Whether `forget` has cleared its results since."""

    @property
    def id(self) -> tuple[str, str]:
        return self.job, self.request

    @property
    def graphs(self) -> list[str]:
        return [name for product in self.products.values() for name in product.graphs]

    @property
    def seed(self) -> int | None:
        seed: int | None = json.loads(self.options).get("seed")
        return seed

    @property
    def label(self) -> str:
        """What messages call it, such as "bootstrap on courses/*"."""
        if self.network:
            return f"{self.job} on {self.network}"
        family = self.products.get(WHOLE, Product()).family
        return family if family.partition(" ")[0] == self.job else f"{self.job} {family}".strip()


class CurrentRun(NamedTuple):
    """The Run that wrote one analysis's values on a network, comparison or model."""

    network: str
    analysis: str
    request: str
    at: int
    options: str | None
    """None where a recipe has its request."""
    sides: list[str]
    chained: list[str]
    """The actors whose sequences it made Event nodes for."""


def read_recipes(source: Database | Transaction, dataset: str) -> tuple[list[Recipe], list[CurrentRun]]:
    found = reader(source)("recipes/read", dataset=dataset)
    if not found:
        return [], []
    return [_recipe(row) for row in found[0]["recipes"]], [CurrentRun(*run) for run in found[0]["runs"]]


def _recipe(row: Row) -> Recipe:
    values: Row = {one.name: row[one.name] for one in fields(Recipe) if one.name in row}
    values["products"] = {name: Product(**product) for name, product in json.loads(row["products"]).items()}
    return Recipe(**values)


def write_recipes(
    tx: Transaction, dataset: str, recipes: Sequence[Recipe], removed: Iterable[tuple[str, str]]
) -> None:
    """Store these recipes in place of any with their ids, and delete those with the ids in `removed`."""
    rows = []
    for recipe in recipes:
        row = asdict(recipe)
        row["products"] = json.dumps(row["products"])
        row["reads"] = list(recipe.reads)
        row["problem"] = recipe.problem or None
        rows.append(row | {"seed": recipe.seed})
    gone = [list(id_) for id_ in (*removed, *(recipe.id for recipe in recipes))]
    if gone:
        tx.run("recipes/write", dataset=dataset, recipes=rows, removed=gone)
