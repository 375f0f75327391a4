"""Which of a dataset's results a job file's report holds: those that its own steps made."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pathloom.service.engine.job import root_of
from pathloom.service.engine.recipes import RecipeBook

MOST_GROUPS_DRAWN = 24
_IN_LONG_TABLES = {"network", "among", "centrality", "bootstrap"}
"""The analyses of which the pages by course and the long tables show all that a chapter would."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The results of some steps."""

    analyses: Mapping[str, tuple[str, ...]]
    """By the name of each network, comparison or model, the analyses that the steps ran on it."""
    alerts: bool
    """Whether one of the steps looks for alerts."""
    elsewhere: int = 0
    """How many courses it leaves to their own pages and the long tables."""

    def beside_pages(self, split: str, outside: Collection[str]) -> "Scope":
        """The scope of the report beside the pages of these courses. Of many, it has only further results.

        `outside` names the groups that are no course.
        """
        courses = {
            name: own
            for name, own in self.analyses.items()
            if name.startswith(f"{split}/") and name not in outside
        }
        if len(courses) <= MOST_GROUPS_DRAWN:
            return self
        plain = {name for name, own in courses.items() if _IN_LONG_TABLES.issuperset(own)}
        kept = {name: own for name, own in self.analyses.items() if name not in plain}
        return Scope(kept, self.alerts, len(plain))


def scope_of(book: RecipeBook, steps: Collection[tuple[str, str]]) -> Scope | None:
    """The results of the recipes with these ids, and the networks that they rest on.

    None stands for whatever is stored, which a job file shows if it analyses nothing, or refreshes it all.
    """
    jobs = {job for job, _ in steps}
    if not jobs or "refresh" in jobs:
        return None
    recipes = [book.recipes[step] for step in steps if step in book.recipes]
    roots = {root for recipe in recipes for root in recipe.reads}
    names = {name for recipe in recipes for name in (*recipe.products, *recipe.graphs)}
    names.update(name for name in book.stored if root_of(name) in roots)
    requests = {request for _, request in steps}
    analyses: dict[str, list[str]] = {name: [] for name in sorted(names & book.stored.keys())}
    for run in book.runs:
        if run.request in requests and run.network in analyses:
            analyses[run.network].append(run.analysis)
    return Scope({name: tuple(sorted(own)) for name, own in analyses.items()}, "alerts" in jobs)
