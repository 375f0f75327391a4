"""The name by which a table or the graph knows a sequence."""

import numpy as np
import pandas as pd

from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.model import Network


def name_sequences(network: Network, sequences: Sequences) -> pd.DataFrame:
    """For some of a network's sequences, the `actor`, and the `index` in time among that actor's, from 0."""
    whole = network.sequences
    times = whole.events.time_us
    actors = whole.units("actor")
    starts = np.zeros(len(whole)) if times is None else times[whole.offsets[:-1]]
    index = pd.Series(starts).groupby(actors).rank(method="first").to_numpy(dtype=np.int64) - 1
    kept = np.isin(whole.numbers, sequences.numbers)
    return pd.DataFrame({"actor": sequences.actor.to_list(), "index": index[kept]})
