"""Compute results again from their recipes, each after those that it rests on."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pathloom.analyses.core.wording import counted
from pathloom.cypher.findings import MisplacedError
from pathloom.cypher.recipes import Recipe
from pathloom.cypher.revisions import OvertakenError
from pathloom.errors import InputError, PathloomError
from pathloom.service.engine.announcing import announce
from pathloom.service.engine.computing import run_again
from pathloom.service.engine.job import DEFAULT_NETWORK, root_of
from pathloom.service.engine.progress import stop_if_cancelled
from pathloom.service.engine.recipes import RecipeBook
from pathloom.service.engine.revision import Revision
from pathloom.service.engine.storing import store_problem
from pathloom.service.features.catalog import job_named, jobs

_MOST_TURNS = 3
"""How often one recipe may fall due in one pass. A comparison can rebuild groups that were just analysed."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """What became of one recipe."""

    result: str
    """The job and its network, such as "bootstrap on courses/*"."""
    seed: int | None
    seconds: float
    computed: bool
    problem: str
    """Why it, or some of its groups, could not be computed."""

    def __str__(self) -> str:
        if self.computed:
            return f"{self.result}: {self.problem or 'refreshed.'}"
        return f"Could not refresh {self.result}, whose options and seed are kept. {self.problem}"


@dataclass(slots=True)
class Refresher:
    """Refreshes a dataset's results. It remembers its work if a load makes that start on a new revision."""

    attempts: list[Attempt] = field(default_factory=list)
    _owed: set[tuple[str, str]] = field(default_factory=set)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(attempt) for attempt in self.attempts if attempt.problem))

    def refresh(self, revision: Revision, networks: Sequence[str] = ()) -> None:
        """Compute all that is due, also what failed before; or only these networks and what rests on them."""
        roots = set(map(root_of, networks))

        def is_wanted(book: RecipeBook, recipe: Recipe) -> bool:
            if roots and roots.isdisjoint([*recipe.reads, *_made_by(recipe)]):
                return False
            if roots:
                roots.update(_made_by(recipe))
            return True

        self._work(revision, is_wanted, retry=True)

    def prepare(self, revision: Revision, networks: Iterable[str]) -> None:
        """Derive again those of these networks that are stale or gone, such as clusters."""
        roots = set(map(root_of, networks))
        if roots - {DEFAULT_NETWORK}:
            self._work(revision, lambda _, recipe: _derives(recipe, roots))

    def follow(self, revision: Revision) -> None:
        """Compute what rests on networks that have been built again, and what `forget` has cleared."""

        def is_wanted(book: RecipeBook, recipe: Recipe) -> bool:
            if recipe.emptied or any(map(book.is_current, recipe.reads)):
                self._owed.add(recipe.id)
            return recipe.id in self._owed

        self._work(revision, is_wanted)

    def _work(
        self, revision: Revision, is_wanted: Callable[[RecipeBook, Recipe], bool], *, retry: bool = False
    ) -> None:
        turns: Counter[tuple[str, str]] = Counter()
        while True:
            stop_if_cancelled()
            book = current_book(revision)
            due = {
                recipe.id: targets
                for recipe in book.in_order()
                if turns[recipe.id] < _MOST_TURNS
                and (targets := book.due(recipe, retry=retry and not turns[recipe.id]))
            }
            candidates = [book.recipes[id_] for id_ in due]
            wanted = [recipe for recipe in candidates if is_wanted(book, recipe)]
            if not wanted:
                return
            if any(network.properties.get("revision", 0) > revision.number for network in revision.stored):
                raise OvertakenError(f"Loads kept overtaking the refresh of {revision.name!r}. Run it again.")
            recipe = _next(wanted, candidates)
            turns[recipe.id] += 1
            self.attempts.append(_attempt(revision, recipe, due[recipe.id]))
            if self.attempts[-1].computed:
                announce(f"Refreshed {recipe.label}.")


def current_book(revision: Revision) -> RecipeBook:
    """The recipes and the results as they are now. It also brings `revision.stored` up to date."""
    revision.stored = revision.stored_networks()
    return RecipeBook(revision.database, revision.name, revision.number, revision.stored)


def _made_by(recipe: Recipe) -> set[str]:
    return set(map(root_of, recipe.graphs))


def _derives(recipe: Recipe, roots: Iterable[str]) -> bool:
    return bool(recipe.network) and not _made_by(recipe).isdisjoint(roots)


def _next(wanted: Sequence[Recipe], due: Sequence[Recipe]) -> Recipe:
    """The recipe to compute first: a network's, or else the earliest that waits for no other.

    A job builds the stale networks that it reads by itself, but it cannot derive one.
    """
    recipe = min(wanted, key=lambda one: not (one.job in jobs() and jobs()[one.job].builds))
    seen = set()
    while recipe.id not in seen:
        seen.add(recipe.id)
        reads = recipe.reads
        makers = [other for other in wanted if not _made_by(other).isdisjoint(reads)]
        makers += [other for other in due if _derives(other, reads)]
        recipe = next((other for other in makers if other.id not in seen), recipe)
    return recipe


def _attempt(revision: Revision, recipe: Recipe, targets: Sequence[str]) -> Attempt:
    start = time.perf_counter()
    done = None
    try:
        _, done = run_again(revision, job_named(recipe.job), recipe, targets)
    except (InputError, MisplacedError) as error:
        problem = str(error)
    except PathloomError:  # the database, the disk or the workers, which would stop any other recipe too
        raise
    except Exception as error:
        problem = f"It stopped with {error!r}."
    else:
        problem = _left_out(done)
    if done is None:
        store_problem(revision, recipe, problem)
    computed = done is not None and any(done.products.values())
    return Attempt(recipe.label, recipe.seed, round(time.perf_counter() - start, 3), computed, problem)


def _left_out(recipe: Recipe) -> str:
    """Why a job that ran stored nothing for a network, or for some groups."""
    problems = [(name, product.problem) for name, product in recipe.products.items() if product.problem]
    if not problems:
        return ""
    name, problem = problems[0]
    if name == recipe.network:
        return problem
    others = f" and {counted(len(problems) - 1, 'other group')} are" if len(problems) > 1 else " is"
    return f"{name!r}{others} left out. {problem}"
