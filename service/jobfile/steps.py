"""The record of a run's steps, each of which is announced as it ends."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pathloom.service.engine.announcing import announce, announcing
from pathloom.service.jobfile.plan import errors_located_in

Said = tuple[str, Sequence[str]]
"""What a step did in words, and its notes."""
UP_TO_DATE = "is up to date."


@dataclass(frozen=True, slots=True)
class Done:
    """What became of one step. `ran` is False if its stored result was up to date."""

    step: str
    ran: bool
    seconds: float
    outcome: str

    def __str__(self) -> str:
        return f"{self.step} " + self.outcome.replace("\n", "\n    ")


@dataclass(slots=True)
class StepLog:
    """The steps that have ended, and their notes."""

    steps: list[Done] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """Each note once, with the label of the first step that gave it."""

    def copy(self) -> "StepLog":
        return StepLog([*self.steps], dict(self.notes))

    def run(self, label: str, work: Callable[[], Said | None]) -> bool:
        """Do a step and record it, unless `work` finds nothing to say. Returns whether it was recorded."""
        start = time.perf_counter()
        with errors_located_in(label), announcing(None):
            said = work()
        if said is not None:
            outcome, notes = said
            self._add(
                Done(label, outcome != UP_TO_DATE, round(time.perf_counter() - start, 3), outcome), notes
            )
        return said is not None

    def continue_last(self, work: Callable[[], str]) -> None:
        """Do a further part of the step that ended last, and add its words and its time to that step's."""
        start = time.perf_counter()
        last = self.steps[-1]
        with errors_located_in(last.step), announcing(None):
            outcome = work()
        seconds = round(last.seconds + time.perf_counter() - start, 3)
        self.steps[-1] = Done(last.step, True, seconds, f"{last.outcome}\n{outcome}")
        announce(f"    {outcome}")

    def note(self, label: str, note: str) -> None:
        """Add a note that no single step gave."""
        self.notes[note] = f"{label} {note}"
        announce(f"Note: {label} {note}")

    def skip(self, label: str) -> None:
        self._add(Done(label, False, 0.0, UP_TO_DATE), ())

    def _add(self, done: Done, notes: Sequence[str]) -> None:
        self.steps.append(done)
        new = {note: f"{done.step} {note}" for note in notes if note not in self.notes}
        self.notes |= new
        announce("\n".join([str(done), *(f"Note: {note}" for note in new.values())]))
