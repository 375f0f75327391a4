"""The compiled loops of the block model, in which a tie has the probability sharesᵢ · blocks · sharesⱼ.

`data` is as for the latent models. `tables` is scratch: for each side and group, the probability of a tie
with each actor of one network.
"""

from pathloom.analyses.arrays import Floats
from pathloom.analyses.multilevel.latent.kernels import Layout
from pathloom.analyses.multilevel.latent.likelihood import SEEN, Index, Y
from pathloom.analyses.simd import kernel, log, routine


@routine
def _enter(shares: Floats, blocks: Floats, tables: Floats, j: Index) -> None:
    for g in range(len(shares)):
        to = back = 0.0
        for h in range(len(shares)):
            to += blocks[g, h] * shares[h]
            back += blocks[h, g] * shares[h]
        tables[0, g, j], tables[1, g, j] = to, back


@routine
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
def loglik(
    layout: Layout, data: Floats, shares: Floats, blocks: Floats, tables: Floats, row: Floats
) -> float:
    total = 0.0
    for k in range(len(layout)):
        n, width, cell, first = layout[k, 0], layout[k, 1], layout[k, 2], layout[k, 3]
        for i in range(n):
            _enter(shares[first + i], blocks[k], tables, i)
        for i in range(n):
            total += _row_loglik(data, cell + i * width, width, shares[first + i], tables, row)
    return total / 2


@kernel
def move_shares(
    layout: Layout,
    data: Floats,
    shares: Floats,
    blocks: Floats,
    tables: Floats,
    row: Floats,
    proposals: Floats,
    slack: Floats,
    chosen: Floats,
) -> None:
    """Metropolis for one actor at a time. Proposal m is taken if it loses less likelihood than `slack`
    allows; `chosen` gets the last that is, or -1.
    """
    for k in range(len(layout)):
        n, width, cell, first = layout[k, 0], layout[k, 1], layout[k, 2], layout[k, 3]
        for i in range(n):
            _enter(shares[first + i], blocks[k], tables, i)
        for i in range(n):
            actor = first + i
            current = _row_loglik(data, cell + i * width, width, shares[actor], tables, row)
            chosen[actor] = -1
            for m in range(proposals.shape[1]):
                proposed = _row_loglik(data, cell + i * width, width, proposals[actor, m], tables, row)
                if proposed - current > -slack[actor, m]:
                    current, chosen[actor] = proposed, m
                    _enter(proposals[actor, m], blocks[k], tables, i)


@kernel
def count_roles(
    layout: Layout, data: Floats, shares: Floats, blocks: Floats, uniform: Floats, counts: Floats
) -> None:
    """Draw the two roles of every observed pair, and count them by tie, network and pair of groups."""
    groups = shares.shape[1]
    for k in range(len(layout)):
        n, width, cell, first = layout[k, 0], layout[k, 1], layout[k, 2], layout[k, 3]
        for i in range(n):
            for j in range(n):
                c = cell + i * width + j
                if not data[SEEN, c]:
                    continue
                y, total = int(data[Y, c]), 0.0
                for g in range(groups):
                    for h in range(groups):
                        total += shares[first + i, g] * shares[first + j, h] * abs(1 - y - blocks[k, g, h])
                left = total * uniform[c]
                for g in range(groups):
                    for h in range(groups):
                        weight = shares[first + i, g] * shares[first + j, h] * abs(1 - y - blocks[k, g, h])
                        counts[y, k, g, h] += 0 <= left < weight
                        left -= weight
