"""Align posterior draws before they are averaged: the likelihood ignores rotations and group labels."""

from itertools import pairwise

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints


def aligned(draws: Floats, target: Floats, offsets: Ints) -> Floats:
    """Positions as draws × actors × axes, with each network centred and rotated onto the target."""
    turned = np.empty_like(draws)
    for first, last in pairwise(offsets):
        centred = draws[:, first:last] - draws[:, first:last].mean(axis=1, keepdims=True)
        left, _, right = np.linalg.svd(centred.mT @ (target[first:last] - target[first:last].mean(axis=0)))
        turned[:, first:last] = centred @ (left @ right)
    return turned


def mean_shares(draws: Floats, target: Floats, offsets: Ints) -> dict[str, Floats]:
    """The mean of draws × actors × groups, each relabelled to agree with the target. Largest group first."""
    from scipy.optimize import linear_sum_assignment

    mean = np.empty_like(target)
    for first, last in pairwise(offsets):
        of_network = draws[:, first:last]
        orders = [
            linear_sum_assignment(overlap, maximize=True)[1] for overlap in target[first:last].T @ of_network
        ]
        shares = np.take_along_axis(of_network, np.array(orders)[:, None, :], axis=2).mean(axis=0)
        mean[first:last] = shares[:, np.argsort(-shares.sum(axis=0), kind="stable")]
    return {f"share{group}": shares for group, shares in enumerate(mean.T, 1)}
