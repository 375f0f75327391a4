"""Optimal matching: the cheapest insertions, deletions and substitutions that make one string of another."""

from dataclasses import dataclass

import numpy as np

from pathloom.analyses.clusters.options import DissimilarityOptions
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.core.arrays import Floats, Ints, rownorm
from pathloom.analyses.network.square import square
from pathloom.errors import InputError, listing

_CONSTANT = 2.0
_MOST_PROFILE = 1 << 22
"""Symbols × the longest string. The kernel holds 16 numbers for each: 512 MB."""


@dataclass(frozen=True, slots=True, eq=False)
class Matching:
    """The distance om. It is not divided by length."""

    strings: Strings
    indel: float
    savings: Floats
    """Symbols × symbols: the share of a deletion and an insertion that aligning the two saves."""

    @staticmethod
    def of(strings: Strings, options: DissimilarityOptions) -> "Matching":
        if (strings.size + 2) * (longest := int(strings.lengths.max())) > _MOST_PROFILE:
            raise InputError(
                f"Strings of up to {longest:,} events in {strings.size:,} states are too long for optimal "
                "matching. Use the dissimilarity cosine, or shorter sequences."
            )
        between_states = substitution_costs(strings, options)
        # A missing state, and the break between two sequences, are as far from all else as can be.
        costs = np.pad(
            between_states, (0, 2), constant_values=between_states.max() if options.costs else _CONSTANT
        )
        np.fill_diagonal(costs, 0)
        return Matching(strings, options.indel, np.maximum(1 - costs / (2 * options.indel), 0))

    def __call__(self, rows: Ints, columns: Ints) -> Floats:
        from pathloom.analyses.clusters import kernels  # numba takes half a second to import

        lengths = self.strings.lengths
        by_length = np.argsort(lengths[columns], kind="stable")
        a = self.strings.take(rows)
        b = self.strings.take(columns[by_length])
        saved = np.empty((len(rows), len(columns)))
        kernels.best_alignments(a.symbols, a.offsets, b.symbols, b.offsets, self.savings, by_length, saved)
        return np.asarray(self.indel * (lengths[rows, None] + lengths[columns] - 2 * saved))


def substitution_costs(strings: Strings, options: DissimilarityOptions) -> Floats:
    """States × states. The diagonal is not used."""
    if options.costs:
        return _given_costs(strings.states, options)
    if options.substitution == "constant":
        return np.full((strings.size, strings.size), _CONSTANT)
    transitions = strings.transitions()
    rates = rownorm(transitions.dense(transitions.total()))
    return np.asarray(_CONSTANT - (rates + rates.T))


def _given_costs(states: tuple[str, ...], options: DissimilarityOptions) -> Floats:
    named, costs = square(options.costs, "table of costs")
    if absent := [state for state in states if state not in named]:
        raise InputError(f"The table of costs has no row for {listing(absent)}. It needs every state.")
    wrong = ~np.isclose(costs, costs.T) | np.diag(costs.diagonal() != 0)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f"The table of costs must be symmetric, with 0 on its diagonal. From {named[row]!r} to "
            f"{named[column]!r} it has {costs[row, column]:g}, and the other way {costs[column, row]:g}."
        )
    places = [named.index(state) for state in states]
    return np.asarray((costs + costs.T)[np.ix_(places, places)] / 2)
