"""What each actor adds to a network, which is all that an analysis by actor needs of its sequences."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.network.weeks import WeeklyTotals


@dataclass(frozen=True, eq=False)
class ActorCounts:
    """A network's data with one case for each actor, in natural order, in place of one for each sequence."""

    actor: Coded
    steps: Tally
    visits: Tally
    """How often each actor is in each state. A cell of this tally is a state."""
    span: tuple[date, date] | None
    """The days of the first and the last event, if there are times."""
    weekly: WeeklyTotals | None = None
    pull: Callable[[], Sequences] | None = None
    """Gives the sequences behind the counts, for an analysis that needs them after all."""
    family: object = field(default_factory=object)

    @staticmethod
    def of(sequences: Sequences, estimator: Estimator) -> "ActorCounts":
        actor = sequences.actor.in_natural_order()
        span = None
        happened = np.flatnonzero(sequences.codes >= estimator.options.start)
        if sequences.events.time_us is not None and len(happened):
            times = sequences.events.time_us[happened]
            first, last = sequences.events.take(happened[[times.argmin(), times.argmax()]]).local_times().date
            span = (first, last)
        steps = estimator.tally(sequences, actor.codes)
        return ActorCounts(Coded.each(actor.labels), steps, visits(sequences), span)

    def __len__(self) -> int:
        return len(self.actor)

    @property
    def numbers(self) -> Ints:
        return self.actor.codes

    def unit_labels(self, unit: str) -> Coded:
        assert unit == "actor"
        return self.actor

    def units(self, unit: str) -> Ints:
        return self.unit_labels(unit).codes

    def active(self) -> list[str]:
        """The actors who are ever in a state."""
        return self.actor.take(np.diff(self.visits.offsets) > 0).to_list()


def visits(sequences: Sequences) -> Tally:
    """How often each actor is in each state. A cell of this tally is a state."""
    units = sequences.units("actor")
    present = sequences.codes >= 0
    by_event = units[sequences.sequence_of_event][present]
    return Tally.of_terms(
        len(sequences.states), int(units.max()) + 1, by_event, sequences.codes[present], None
    )
