"""Move the coefficients and the scale of the latent space together.

The intercept trades off against the spread of the positions, so alone it mixes slowly. With the log of a
stretch of the space as one more coefficient, the target is a regression, and nearly normal. A Langevin step
under its curvature is then close to an independent draw.
"""

import numpy as np

from pathloom.analyses.arrays import Floats
from pathloom.analyses.multilevel.latent.model import LatentModel, LatentState
from pathloom.analyses.multilevel.model import Rng, Walk

Scratch = tuple[Floats, Floats]
GREEDY = 20
"""In the first iterations every uphill move is taken, or a distant start can stick."""


class Langevin:
    """A move of each network's own coefficients, or a pooled one of all networks and their means at once."""

    def __init__(self, model: LatentModel, *, pooled: bool) -> None:
        columns = model.coefficients
        self.pooled = pooled
        self.moved = np.flatnonzero(np.append(columns.free if pooled else columns.own, model.dimensions > 0))
        # Where the move spans all the positions that share a variance, that variance is integrated out.
        self.integrates = model.learns_spread and (pooled or model.separate)
        self.coordinates = self._total(model.grid.ties.sizes * float(model.dimensions))
        self.walk = Walk(np.ones(len(self.coordinates)), target=0.65)
        self.curvature: Floats | None = None
        self.root = np.zeros((len(self.coordinates), len(columns.names) + 1, len(self.moved)))

    def _total(self, by_network: Floats) -> Floats:
        return by_network.sum(axis=0, keepdims=True) if self.pooled else by_network

    def _target(
        self, model: LatentModel, state: LatentState, squares: Floats, totals: Floats, change: Floats
    ) -> tuple[Floats, Floats]:
        """The log density and its gradient at `change`, where the likelihood gave `totals`."""
        columns, totals = model.coefficients, self._total(totals)
        if self.pooled:
            away, variance = state.mean - columns.prior_mean + change[:, :-1], columns.prior_variance
        else:
            away, variance = state.beta[:, :-1] - state.mean + change[:, :-1], state.between
        pull, gradient = away / variance, totals[:, :-1].copy()
        gradient[:, :-1] -= pull
        density = totals[:, -1] - 0.5 * np.vecdot(away, pull)
        if model.dimensions:
            stretch = change[:, -1]
            squares = self._total(squares) * np.exp(2 * np.minimum(stretch, 100))
            if self.integrates:
                shape, scale = (
                    model.position_prior[0] + self.coordinates / 2,
                    model.position_prior[1] + squares / 2,
                )
                cost, slope = shape * np.log(scale), shape * squares / scale
            else:
                slope = squares / state.position_variance
                cost = slope / 2
            density += self.coordinates * stretch - cost
            gradient[:, -1] += self.coordinates - slope
        return density, gradient

    def learn(
        self, model: LatentModel, state: LatentState, squares: Floats, scratch: Scratch, memory: float
    ) -> None:
        """Measure the curvature by differences of the gradient, which serves every family alike."""
        shape = model.shape(state.free)

        def gradient(change: Floats) -> Floats:
            totals = model.evaluate(state, state.beta + change, shape, scratch)
            return self._target(model, state, squares, totals, change)[1][:, self.moved]

        sizes = (
            np.append(model.unit / np.maximum(np.abs(model.coefficients.cells).max(axis=1), 1e-6), 1) * 1e-4
        )
        nudges = np.broadcast_to(np.diag(sizes)[:, None], (len(sizes), len(self.root), len(sizes)))
        here = gradient(np.zeros_like(nudges[0]))
        found = np.stack([(here - gradient(nudges[p])) / sizes[p] for p in self.moved], axis=1)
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
        shape: Floats,
        scratch: Scratch,
        rng: Rng,
        rate: float,
        greedy: bool,
    ) -> None:
        """One step. `squares` of the positions and `totals` of the likelihood, by network, are kept current."""
        step = self.walk.steps[:, None]
        spread = step * (2 - step)
        before, gradient = self._target(model, state, squares, totals, np.zeros(self.root.shape[:2]))
        noise = rng.standard_normal((len(step), len(self.moved)))
        white = step * np.vecmat(gradient, self.root) + np.sqrt(spread) * noise
        change = np.matvec(self.root, white)
        proposed = model.evaluate(state, state.beta + change, shape, scratch)
        with np.errstate(over="ignore", invalid="ignore"):  # a wild proposal is simply refused
            after, gradient = self._target(model, state, squares, proposed, change)
            back = white + step * np.vecmat(gradient, self.root)
            gain = after - before + 0.5 * (np.vecdot(noise, noise) - np.vecdot(back, back / spread))
        taken = self.walk.accepts(np.where(after > before, np.inf, gain) if greedy else gain, rng, rate)
        if rate:
            np.minimum(self.walk.steps, 1, out=self.walk.steps)
        change[~taken] = 0
        np.copyto(totals, proposed, where=taken[:, None])
        state.beta[:, :-1] += change[:, :-1]
        if self.pooled:
            state.mean += change[0, :-1]
        if model.dimensions:
            stretch = np.exp(change[:, -1:])
            state.positions *= stretch if self.pooled else stretch[model.network_of]
            squares *= stretch[:, 0] ** 2
