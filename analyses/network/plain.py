"""A network's sequences as they happened, for the analyses that read them event by event."""

from dataclasses import replace

import numpy as np

from pathloom.analyses.core.arrays import offsets_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.model import BaseNetwork, of_transitions
from pathloom.errors import InputError


def plain_sequences(network: BaseNetwork, *, one_hot: bool = False) -> Sequences:
    """The sequences without the Start and End that the network's options added.

    A survey's network is refused, and so are one-hot data unless `one_hot` allows them.
    """
    network = of_transitions(network)
    sequences = network.sequences
    if sequences.events.indicators and not one_hot:
        raise InputError(
            "This analysis needs one state at a time, and one-hot data may have several in a step."
        )
    options = network.estimator.options
    if not (options.start or options.end):
        return sequences
    inner = sequences.states[options.start : len(sequences.states) - options.end]
    action = sequences.events.action.on(inner)
    happened = (action.codes >= 0) | (sequences.codes < 0)
    events = replace(sequences.events, action=action).take(np.flatnonzero(happened))
    return replace(sequences, events=events, offsets=offsets_of(sequences.count(happened)))
