"""Refresh a dataset's results, and say what became of each."""

from dataclasses import dataclass, fields

import pandas as pd

from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.errors import unknown
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.job import root_of
from pathloom.service.engine.refreshing import Attempt, Refresher, current_book
from pathloom.service.engine.revision import Revision
from pathloom.service.features.upkeep.jobs import RefreshOptions


@dataclass(frozen=True, eq=False, repr=False)
class Refreshed(Result):
    """What `refresh` did. `to_frame()` has a row for each command that was due, in the order of the work."""

    dataset: str
    """The dataset's name."""
    computed: int
    """How many commands were computed again."""
    failed: int
    """How many could not be. Their options and seeds are kept, and `notes` says why."""
    attempts: tuple[Attempt, ...]
    """Each command with its seed, its seconds, whether it was computed, and any problem."""

    def headline(self) -> str:
        if not self.attempts:
            return f"Every result of {self.dataset} is up to date."
        text = f"Refreshed {counted(self.computed, 'result')} of {self.dataset}."
        return f"{text} {self.failed:,} could not be computed." if self.failed else text

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.attempts, columns=[field.name for field in fields(Attempt)])
        return frame.assign(seed=pd.array([attempt.seed for attempt in self.attempts], dtype="Int64"))

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame()


def run(revision: Revision, options: RefreshOptions) -> Outcome[Refreshed]:
    if options.name:
        known = {root_of(name) for recipe in current_book(revision).in_order() for name in recipe.graphs}
        for name in options.name:
            if root_of(name) not in known:
                raise unknown("network, comparison or model", name, sorted(known))
    refresher = Refresher()
    refresher.refresh(revision, options.name)
    attempts = tuple(refresher.attempts)
    computed = sum(attempt.computed for attempt in attempts)
    failed = len(attempts) - computed
    return Outcome(Refreshed(revision.name, computed, failed, attempts, notes=refresher.notes))
