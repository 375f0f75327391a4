"""Move the coefficients and the scale of the latent space together.

The intercept trades off against the spread of the positions, so alone it mixes slowly. With the log of a
stretch of the space as one more coefficient, the target is a regression, and nearly normal. A Langevin step
under its curvature is then close to an independent draw.
"""

import math
from collections.abc import Callable

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.simd import short_kernel
from pathloom.analyses.ties.grid import Layout
from pathloom.analyses.ties.latent.model import LatentModel
from pathloom.analyses.ties.latent.normal import Proposal
from pathloom.analyses.ties.latent.passes import Passes
from pathloom.analyses.ties.latent.state import LatentState
from pathloom.analyses.ties.model import Rng, Walk


class LangevinWalk(Walk):
    """The step sizes of a Langevin move. They are at most 1, which makes proposals independent draws."""

    def __init__(self, size: int) -> None:
        super().__init__(np.ones(size), target=0.65)

    def judge(self, gain: Floats, log_ratio: Floats, rng: Rng, rate: float, greedy: bool = False) -> Bools:
        """Which proposals to take. If `greedy`, every one that goes uphill is."""
        if greedy:
            gain = np.where(gain > 0, np.finfo(float).max, gain)
        taken: Bools = self.accepts(gain + log_ratio, rng, rate)
        if rate:
            np.minimum(self.steps, 1, out=self.steps)
        return taken


@short_kernel
def _target(
    totals: Floats,
    away: Floats,
    variance: Floats,
    squares: Floats,
    coordinates: Floats,
    shape: float,
    scale: float,
    change: Floats,
    found: Floats,
) -> None:
    """The gradient and then the log density at `change`, for each network or for all as one.

    `totals` are those of the likelihood there, and `away` is how far the coefficients were from their prior
    means. The position variance is integrated over its prior `shape` and `scale`, or is `scale` if `shape`
    is 0.
    """
    last = len(variance)
    each = len(totals) // len(found)
    for g in range(len(found)):
        square = 0.0
        for p in range(last + 2):
            found[g, p] = 0.0
        for k in range(g * each, (g + 1) * each):
            square += squares[k] * math.exp(2 * change[g, last])
            for p in range(last + 2):
                found[g, p] += totals[k, p]
        for p in range(last):
            gap = away[g, p] + change[g, p]
            found[g, p] -= gap / variance[p]
            found[g, last + 1] -= 0.5 * gap * gap / variance[p]
        cost = 0.5 * square / scale
        slope = square / scale
        if shape:
            power = shape + coordinates[g] / 2
            cost = power * math.log(scale + square / 2)
            slope = power * square / (scale + square / 2)
        found[g, last] += coordinates[g] - slope
        found[g, last + 1] += coordinates[g] * change[g, last] - cost


@short_kernel
def _take(
    layout: Layout,
    taken: Bools,
    change: Floats,
    proposed: Floats,
    totals: Floats,
    beta: Floats,
    positions: Floats,
    squares: Floats,
) -> None:
    """Apply the accepted changes to the coefficients, the positions and the running totals."""
    last = beta.shape[1] - 1
    for k in range(len(layout)):
        g = k if len(taken) > 1 else 0
        if taken[g]:
            stretch = math.exp(change[g, last])
            squares[k] *= stretch * stretch
            for p in range(last + 2):
                totals[k, p] = proposed[k, p]
            for p in range(last):
                beta[k, p] += change[g, p]
            for actor in range(layout[k, 3], layout[k, 3] + layout[k, 0]):
                for axis in range(positions.shape[1]):
                    positions[actor, axis] *= stretch


class Langevin:
    """A move of each network's own coefficients, or a pooled one of all networks and their means at once."""

    def __init__(self, model: LatentModel, *, pooled: bool) -> None:
        columns = model.coefficients
        self.pooled = pooled
        self.moved = np.flatnonzero(
            np.append(columns.free if pooled else columns.varying, model.dimensions > 0)
        )
        self.only_random = pooled and len(model.varying) > 0 and len(model.shared) == len(model.treatments)
        # Where the move spans all the positions that share a variance, that variance is integrated out.
        self.integrates = model.learns_spread and (pooled or model.separate)
        coordinates = (model.grid.ties.sizes * model.dimensions).astype(np.float64)
        self.coordinates = coordinates.sum(keepdims=True) if pooled else coordinates
        self.walk = LangevinWalk(len(self.coordinates))
        self.curvature: Floats | None = None
        self.root = np.zeros((len(self.coordinates), len(columns.names) + 1, len(self.moved)))

    def _density(
        self, model: LatentModel, state: LatentState, squares: Floats
    ) -> Callable[[Floats, Floats], Floats]:
        """`_target` about this state, as a function of the totals and the change."""
        if self.pooled:
            away = (state.mean - model.coefficients.prior_mean)[None]
            variance = model.coefficients.prior_variance
        else:
            away = state.beta[:, :-1] - state.mean
            variance = state.between
        shape, scale = map(
            float, model.position_prior if self.integrates else (0, state.position_variance[0])
        )

        def density(totals: Floats, change: Floats) -> Floats:
            found = np.empty((len(change), totals.shape[1]))
            _target(totals, away, variance, squares, self.coordinates, shape, scale, change, found)
            return found

        return density

    def learn(
        self, model: LatentModel, state: LatentState, squares: Floats, passes: Passes, memory: float
    ) -> None:
        """Measure the curvature by differences of the gradient, which serves every family alike."""
        density = self._density(model, state, squares)
        sizes = 1e-4 * np.append(model.unit / model.largest_values, 1)

        def gradient(nudge: Floats) -> Floats:
            change = np.tile(nudge, (len(self.root), 1))
            return density(passes.totals(model, state, beta=state.beta + change), change)[:, self.moved]

        here = gradient(0 * sizes)
        found = np.stack([(here - gradient(np.diag(sizes)[p])) / sizes[p] for p in self.moved], axis=1)
        found = (found + found.mT) / 2
        self.curvature = found if self.curvature is None else memory * self.curvature + (1 - memory) * found
        scale = np.sqrt(np.abs(self.curvature.diagonal(axis1=1, axis2=2)) + 1e-100)[:, :, None]
        values, vectors = np.linalg.eigh(self.curvature / scale / scale.mT)
        self.root[:, self.moved] = vectors / np.sqrt(np.maximum(np.abs(values), 1e-9))[:, None, :] / scale

    def move(
        self,
        model: LatentModel,
        state: LatentState,
        squares: Floats,
        totals: Floats,
        passes: Passes,
        rng: Rng,
        rate: float,
        greedy: bool,
    ) -> None:
        """One step. The networks' `squares` of positions and `totals` of the likelihood are kept current."""
        density = self._density(model, state, squares)
        here = density(totals, np.zeros(self.root.shape[:2]))
        step = Proposal(self.root, self.walk.steps, here, rng)
        change = step.change
        proposed = passes.totals(model, state, beta=state.beta + change)
        there = density(proposed, change)
        taken = self.walk.judge(there[:, -1] - here[:, -1], step.log_ratio(there), rng, rate, greedy)
        _take(model.grid.layout, taken, change, proposed, totals, state.beta, state.positions, squares)
        if self.pooled and taken[0]:
            state.mean += change[0, :-1]
