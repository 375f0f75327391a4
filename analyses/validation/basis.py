"""The data that a check rests on: a network's units, whether they are enough, and its tied times."""

import numpy as np

from pathloom.analyses.core.arrays import Floats, opens_pair
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.network.model import BaseNetwork, Network, of_transitions
from pathloom.analyses.resampling.engine import Sample
from pathloom.analyses.surveys.model import AssociationNetwork
from pathloom.analyses.surveys.resampling import sample_of_survey
from pathloom.analyses.validation.options import CheckOptions

NOTABLE_TIED_SHARE = 0.1
"""A verdict mentions transitions between events of the same time if they make up this share or more."""


def sample_of(network: BaseNetwork, unit: str) -> Sample:
    """The units of any kind of network, in the form that the resampling engine takes."""
    if isinstance(network, AssociationNetwork):
        return sample_of_survey(network, unit)
    return Sample.of(of_transitions(network), unit)


def active_units(sample: Sample) -> int:
    """The number of units that add something to an edge. An actor with only one event adds nothing."""
    return int(np.count_nonzero(np.diff(sample.tally.offsets)))


def too_few_units(sample: Sample, options: CheckOptions) -> str | None:
    """The reason why the units are too few for a verdict, or None if there are enough.

    A minimum is needed because two similar learners agree in every resample.
    """
    active = active_units(sample)
    if active >= options.min_units:
        return None
    units = units_of(active, options.unit)
    return f"the edges rest on only {units}, and at least {options.min_units:,} are needed"


def same_weights(weights: Floats) -> str:
    """The reason why weights that are all equal allow no verdict."""
    if not weights.any():
        return "there are no edges to compare"
    return "there is only one edge" if len(weights) == 1 else "the edges compared all have the same weight"


def tied_transitions(network: Network) -> tuple[int, int]:
    """How many pairs of neighbouring events share their time and order, and how many pairs there are."""
    sequences = network.sequences
    events = sequences.events
    options = network.estimator.options
    is_action = (sequences.codes >= options.start) & (sequences.codes < len(sequences.states) - options.end)
    is_transition = opens_pair(is_action, sequences.offsets)[:-1]
    clocks = [clock for clock in (events.time_us, events.order) if clock is not None]
    if events.indicators or not clocks:
        return 0, int(is_transition.sum())
    tied = np.logical_and.reduce([is_transition, *(clock[1:] == clock[:-1] for clock in clocks)])
    return int(tied.sum()), int(is_transition.sum())


def describe_basis(network: BaseNetwork, n_units: int, unit: str, ties: tuple[int, int]) -> str:
    """The sentences that say how many units a verdict rests on, and how many transitions are tied."""
    units: str = units_of(n_units, unit)
    if isinstance(network, Network) and unit == "sequence":
        actors = len(network.sequences.actor.compact().labels)
        units += f" of {counted(actors, 'actor')}" if actors < n_units else ""
    tied, pairs = ties
    if not tied or tied < NOTABLE_TIED_SHARE * pairs:
        return f"It rests on {units}."
    return (
        f"It rests on {units}. In {tied:,} of its {counted(pairs, 'transition')} ({tied / pairs:.0%}) both "
        "events have the same time, so only the order of the rows says which came first."
    )
