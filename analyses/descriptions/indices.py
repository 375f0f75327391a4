"""The indices of a sequence: how long it is, how varied, and how often it changes state."""

from collections.abc import Sequence

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.data.sequences import Sequences
from pathloom.errors import unknown

INDICES = (
    "length", "states", "mean_spell", "longest_spell", "change_rate", "repeat_rate",
    "entropy_norm", "diversity", "complexity", "turbulence",
)  # fmt: skip
"""Those that every sequence has. `integration` needs favourable states."""


def indices_of(sequences: Sequences, favourable: Sequence[str] = ()) -> tuple[dict[str, Floats], Ints]:
    """The indices of each sequence that has any state, and the number of its commonest state."""
    from pathloom.analyses.descriptions import kernels  # numba takes half a second to import

    states = sequences.states
    for state in favourable:
        if state not in states:
            raise unknown("state", state, states)
    table = kernels.sequence_sums(
        np.array(sequences.codes, np.int32),
        np.array(sequences.offsets, np.int64),
        np.array([state in favourable for state in states], dtype=bool),
    )
    sums = dict(zip(kernels.SUMS, table[:, table[0] > 0], strict=True))

    length = sums["length"]
    spells = sums["spells"]
    mean_spell = length / spells
    change_rate = divide(spells - 1, length - 1, empty=np.nan)
    entropy = divide(sums["entropy"], float(np.log(len(states))), empty=0.0)
    variance = sums["squared_spells"] / spells - mean_spell**2
    greatest_variance = (spells - 1) * (1 - mean_spell) ** 2
    indices = {
        "length": length,
        "states": sums["states"],
        "mean_spell": mean_spell,
        "longest_spell": sums["longest_spell"],
        "change_rate": change_rate,
        "repeat_rate": 1 - change_rate,
        "entropy_norm": entropy,
        "diversity": 1 - sums["squared_shares"],
        "complexity": np.sqrt(change_rate * entropy),
        "turbulence": sums["log2_subsequences"] + np.log2((greatest_variance + 1) / (variance + 1)),
    }
    if favourable:
        indices["integration"] = sums["favourable_positions"] / (length * (length + 1) / 2)
    return indices, sums["commonest"].astype(np.int64)


def means_by(number: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` numbers, the mean of its defined values."""
    defined = ~np.isnan(values)
    sums = np.bincount(number[defined], values[defined], count)
    return divide(sums, np.bincount(number[defined], minlength=count), empty=np.nan)
