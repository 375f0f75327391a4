"""The compiled move that lets an actor change its group at a stroke, which no gradient leads to.

`tables` is scratch: for each side and group, the probability of a tie with each actor of one network.
"""

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.simd import kernel, log, subroutine
from pathloom.analyses.ties.grid import SEEN, Index, Layout, Y


@subroutine
def _enter(shares: Floats, blocks: Floats, tables: Floats, j: Index) -> None:
    for g in range(len(shares)):
        to = back = 0.0
        for h in range(len(shares)):
            to += blocks[g, h] * shares[h]
            back += blocks[h, g] * shares[h]
        tables[0, g, j], tables[1, g, j] = to, back


@subroutine
def _row_loglik(
    data: Floats, cell: Index, width: Index, shares: Floats, tables: Floats, row: Floats
) -> float:
    """Of all the ties that one actor sends and receives."""
    for j in range(width):
        row[0, j] = row[1, j] = 0.0
    for g in range(len(shares)):
        share = shares[g]
        for j in range(width):
            row[0, j] += share * tables[0, g, j]
            row[1, j] += share * tables[1, g, j]
    total = 0.0
    for j in range(width):
        to = row[0, j] if data[Y, cell + j] else 1 - data[SEEN, cell + j] * row[0, j]
        back = row[1, j] if data[Y + 1, cell + j] else 1 - data[SEEN + 1, cell + j] * row[1, j]
        total += log(max(to * back, 1e-300))
    return total


@kernel
def jump(
    layout: Layout,
    data: Floats,
    shares: Floats,
    blocks: Floats,
    tables: Floats,
    row: Floats,
    proposals: Floats,
    slack: Floats,
    chosen: Ints,
) -> None:
    """Metropolis for one actor at a time, with `proposals` from the prior. Proposal m is taken if it loses
    less likelihood than `slack` allows; `chosen` gets the last that is, or -1.
    """
    for k in range(len(layout)):
        n = layout[k, 0]
        width = layout[k, 1]
        cell = layout[k, 2]
        first = layout[k, 3]
        for i in range(n):
            _enter(shares[first + i], blocks[k], tables, i)
        for i in range(n):
            actor = first + i
            current = _row_loglik(data, cell + i * width, width, shares[actor], tables, row)
            chosen[actor] = -1
            for m in range(proposals.shape[1]):
                proposed = _row_loglik(data, cell + i * width, width, proposals[actor, m], tables, row)
                if proposed - current > -slack[actor, m]:
                    current = proposed
                    chosen[actor] = m
                    _enter(proposals[actor, m], blocks[k], tables, i)
