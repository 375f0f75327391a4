"""Batches of small normal distributions, compiled because NumPy's linear algebra spends its time on checks.

A `root` is any matrix whose product with its own transpose is the covariance.
"""

import math

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.simd import short_kernel
from pathloom.analyses.ties.model import Rng


@short_kernel
def _orthonormalise(precision: Floats, root: Floats) -> None:
    """Gram and Schmidt's process on the unit vectors, with `precision` as the inner product."""
    for b in range(len(root)):
        for q in range(root.shape[1]):
            root[b, q, q] = 1.0
            square = precision[b, q, q]
            for earlier in range(q):
                overlap = 0.0
                for p in range(earlier + 1):
                    overlap += precision[b, q, p] * root[b, p, earlier]
                for p in range(earlier + 1):
                    root[b, p, q] -= overlap * root[b, p, earlier]
                square -= overlap * overlap
            for p in range(q + 1):
                root[b, p, q] /= math.sqrt(square)


def inverse_root(precision: Floats) -> Floats:
    """The upper triangular root of the inverse of each matrix: NaN if it is not positive definite."""
    root = np.zeros(precision.shape)
    _orthonormalise(np.ascontiguousarray(precision), root)
    return root


def inverse(matrices: Floats) -> Floats:
    root = inverse_root(matrices)
    return root @ root.mT


def normal_draw(precision: Floats, shift: Floats, rng: Rng) -> Floats:
    """One draw from each normal with this precision matrix, whose mean solves `precision @ mean = shift`."""
    root = inverse_root(precision)
    return np.asarray(np.matvec(root, np.vecmat(shift, root) + rng.standard_normal(shift.shape)))


@short_kernel
def _step_forward(
    root: Floats, steps: Floats, slope: Floats, noise: Floats, white: Floats, change: Floats
) -> None:
    """Fill `change` with a Langevin step, and `white` with the same step in whitened coordinates."""
    for b in range(len(root)):
        for q in range(root.shape[2]):
            white[b, q] = math.sqrt(steps[b] * (2 - steps[b])) * noise[b, q]
            for p in range(root.shape[1]):
                white[b, q] += steps[b] * slope[b, p] * root[b, p, q]
            for p in range(root.shape[1]):
                change[b, p] += root[b, p, q] * white[b, q]


@short_kernel
def _reverse_ratio(
    root: Floats, steps: Floats, slope: Floats, noise: Floats, white: Floats, ratio: Floats
) -> None:
    """Fill `ratio` with the log density of the reverse step, less that of the step taken."""
    for b in range(len(root)):
        for q in range(root.shape[2]):
            back = white[b, q]
            for p in range(root.shape[1]):
                back += steps[b] * slope[b, p] * root[b, p, q]
            ratio[b] += 0.5 * (noise[b, q] * noise[b, q] - back * back / (steps[b] * (2 - steps[b])))


class Proposal:
    """A Langevin proposal along the gradient `slope`. For a normal target, a step of 1 is an exact draw."""

    def __init__(self, root: Floats, steps: Floats, slope: Floats, rng: Rng) -> None:
        self.root = root
        self.steps = steps
        self.noise = rng.standard_normal(root.shape[::2])
        self.white = np.empty(self.noise.shape)
        self.change = np.zeros(root.shape[:2])
        _step_forward(root, steps, slope, self.noise, self.white, self.change)

    def log_ratio(self, slope: Floats) -> Floats:
        """The log density of the reverse step less that of this step, given the slope at its end."""
        ratio = np.zeros(len(self.root))
        _reverse_ratio(self.root, self.steps, slope, self.noise, self.white, ratio)
        return ratio
