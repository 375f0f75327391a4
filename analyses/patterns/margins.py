"""The sums that tie patterns together, which the privacy gate must know.

The patterns that begin with A → B, and whatever else follows A → B, add up to the count of A → B. So do those
that end alike, and those with the same two ends. Each such sum is a *margin*.
"""

from collections.abc import Sequence

import numpy as np

from pathloom.analyses.core.arrays import Ints, count_distinct
from pathloom.analyses.patterns.counting import Occurrences

MARGINS = ("after", "before", "between")


def margin_places(margin: str, places: Sequence[int]) -> tuple[int, ...]:
    """Of the places that a pattern names, those that it shares with the rest of a margin."""
    return tuple({"after": places[:-1], "before": places[1:], "between": (places[0], places[-1])}[margin])


def unlisted_actors(found: Occurrences, group_of_sequence: Ints) -> dict[str, Ints]:
    """For each margin, groups × patterns: the actors behind the part of it that no kept pattern counts."""
    windows = found.windows
    n_groups = int(group_of_sequence.max()) + 1
    unlisted = {margin: np.zeros((n_groups, len(found)), dtype=np.int64) for margin in MARGINS}
    for number, shape in enumerate(found.shapes):
        own = np.flatnonzero(found.family == number)
        listed = found.start[found.family[found.pattern] == number]
        for margin in MARGINS if len(own) else ():
            shared = np.array(margin_places(margin, shape.places))
            others = windows.room > shared[-1] - shared[0]
            others[listed + shared[0]] = False
            starts = np.append(found.example[own] + shared[0], np.flatnonzero(others))
            keys, span = windows.numbered(starts, (shared - shared[0]).tolist())
            # Only the sums that hold a kept pattern matter. All others get the last number.
            wanted = np.unique(keys[: len(own)])
            renumbered = np.full(span, len(wanted))
            renumbered[wanted] = np.arange(len(wanted))
            sums = renumbered[keys]
            sequence = windows.sequence[starts[len(own) :]]
            cell = sums[len(own) :] * n_groups + group_of_sequence[sequence]
            actors = count_distinct(windows.actor[sequence], cell, (len(wanted) + 1) * n_groups)
            unlisted[margin][:, own] = actors.reshape(-1, n_groups)[sums[: len(own)]].T
    return unlisted
