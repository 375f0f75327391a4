"""One chain of the mixed membership block model.

Mixing, shares and blocks lie along a ridge: more mixed actors in more distinct blocks make the same ties.
One at a time they creep along it, so a Hamiltonian trajectory moves them all at once. It holds the variance
of any random intercepts. A regression on each network's log γ then draws that, and the effects once more.
"""

import math
from itertools import accumulate, pairwise

import numpy as np
from scipy.special import expit, logit

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.ties.grid import LANES
from pathloom.analyses.ties.membership.density import (
    ACTOR_ROWS,
    GROUP_ROWS,
    LEVEL,
    LEVEL_SD,
    LOG,
    MOMENTUM,
    POINT,
    SLOPE,
    Parts,
    stretch_at,
    trajectory,
)
from pathloom.analyses.ties.membership.jumps import jump
from pathloom.analyses.ties.membership.model import (
    VARIANCE,
    MembershipModel,
    log_dirichlet,
    mixing,
    normalised,
)
from pathloom.analyses.ties.model import Rng, Walk

_JUMPS = 2
"""Proposals from the prior for each actor in an iteration."""
_LENGTH = 6.0
"""The length of a trajectory where the curvature is 1: about what it takes to run along the ridge."""
_MOST_LEAPS = 64
_TRIAL = 30
"""Iterations of the warm-up that each start is given."""
_FLATTEST = 0.1
_FIRST_VARIANCE = 0.25


class MembershipChain:
    def __init__(self, model: MembershipModel, rng: Rng) -> None:
        grid = model.grid
        groups = model.options.groups
        sizes = grid.ties.sizes
        actors = len(model.network_of)
        width = grid.widths.max()
        self.rng = rng
        self.walks = {"trajectory": Walk(np.full((), 0.1), target=0.8)}
        # A turn of `alpha` that makes its columns orthogonal leaves its prior round.
        information, self.turn = np.linalg.eigh((model.covariates.T * sizes) @ model.covariates)
        self.covariates = model.covariates @ self.turn
        self.centre = np.full(len(self.turn), float(model.options.coefficient_mean)) @ self.turn
        if model.random:
            information = np.concatenate(
                [information, sizes * self._intercept_scale(model, _FIRST_VARIANCE) ** 2]
            )
            self.centre = np.concatenate([self.centre, np.zeros(len(sizes))])
        self.shapes = (
            (len(information),),
            (len(sizes), groups),
            (len(sizes), groups, groups),
            (groups, actors),
        )
        self.cuts = list(pairwise(accumulate(map(math.prod, self.shapes), initial=0)))
        self.curvature = np.full(self.cuts[-1][1], 3.0)
        alpha, xi, blocks, _ = self.parts(self.curvature)
        alpha += 2 * information
        xi += sizes[:, None]
        blocks += grid.by_network(np.nan_to_num(model.y))[:, None, None] / groups
        self.scratch = (
            np.zeros((GROUP_ROWS, groups, actors + LANES)),
            np.zeros((ACTOR_ROWS, actors)),
            np.zeros((2, groups, width)),
            np.zeros((2, width)),
            np.zeros((groups, groups)),
        )
        self._start(model)
        self.best = self.state
        self.best_loglik = np.full(len(sizes), -np.inf)

    def parts(self, flat: Floats) -> Parts:
        alpha, xi, blocks, q = (
            flat[a:b].reshape(shape) for (a, b), shape in zip(self.cuts, self.shapes, strict=True)
        )
        return alpha, xi, blocks, q

    @staticmethod
    def _intercept_scale(model: MembershipModel, variance: float) -> float:
        """From a coordinate to a random intercept. It is 0 for a model without them."""
        return math.sqrt(variance / model.options.coefficient_variance)

    def _start(self, model: MembershipModel) -> None:
        density = (np.nansum(model.y) + 1) / (np.count_nonzero(~np.isnan(model.y)) + 2)
        given = {one.name: 0.0 for one in model.parameters}
        given["mixing:intercept"] = self.rng.normal(-1, 0.5)
        given[VARIANCE.name] = _FIRST_VARIANCE
        given["within_probability"] = min(density * model.options.groups, 0.9)
        given["across_probability"] = density / 5
        self.state = model.from_prior(self.rng, given)

    def _keep_the_better(self, model: MembershipModel) -> None:
        """For each network, the grouping of this start or of the best before it.

        A start can settle on a grouping of next to no probability, and need thousands of iterations to leave.
        """
        state = self.state
        best = self.best
        loglik = model.grid.by_network(model.predict(state, self.rng).loglik)
        worse = loglik < self.best_loglik
        state.log_xi[worse], state.blocks[worse] = best.log_xi[worse], best.blocks[worse]
        if model.random:
            state.log_mixing[worse] = best.log_mixing[worse]
        np.copyto(state.log_shares, best.log_shares, where=worse[model.network_of, None])
        self.best, self.best_loglik = state, np.maximum(loglik, self.best_loglik)

    def advance(self, model: MembershipModel, iteration: int, rate: float) -> None:
        trying = iteration <= model.options.warmup / 2
        if trying and iteration and iteration % _TRIAL == 0:
            self._keep_the_better(model)
            if iteration + _TRIAL <= model.options.warmup / 2:
                self._start(model)
        self._jump(model)
        state = self.state
        rng = self.rng
        walk = self.walks["trajectory"]
        flat = self.coordinates(model)
        flat[MOMENTUM] = rng.standard_normal(flat.shape[1])
        # Steps of many lengths keep a chain from circling, and from sticking where the density is steep.
        steps = walk.steps * rng.uniform(0.5, 1.2) / np.sqrt(self.curvature + _FLATTEST)
        leaps = min(math.ceil(_LENGTH / walk.steps), _MOST_LEAPS)
        (before, state.loglik), (after, loglik) = self.travel(model, flat, steps, leaps).tolist()
        if walk.accepts(after - before, rng, rate / 4):
            (alpha, xi, blocks, q) = self.parts(flat[POINT])
            (by_group, by_actor, *_) = self.scratch
            turned, intercepts = np.split(alpha, [len(self.turn)])
            state.alpha = self.turn @ turned
            state.log_mixing = model.covariates @ state.alpha
            if model.random:
                state.log_mixing += self._intercept_scale(model, state.variance) * intercepts
            state.log_xi = normalised(xi)
            state.loglik = loglik
            state.blocks = model.as_blocks(expit(blocks))
            state.log_shares[:] = (by_group[LOG, :, : q.shape[1]] - by_actor[LEVEL]).T
            if rate and not trying:
                self._learn(flat[SLOPE], 1 / (iteration - model.options.warmup / 2 + 5))
        if model.random:
            model.regress(state, rng)

    def coordinates(self, model: MembershipModel) -> Floats:
        """The state as `trajectory` takes it. What the state leaves open is drawn from its prior."""
        state = self.state
        rng = self.rng
        bend, spread = stretch_at(mixing(state.log_mixing)[model.network_of, 0], model.options.groups)
        away = (state.log_shares.T - (1 - spread**2) * state.log_xi[model.network_of].T) / spread
        whole = rng.standard_gamma(model.options.share_prior * model.options.groups, (len(state.log_xi), 1))
        q = np.arcsinh(bend * (away + rng.normal(0, LEVEL_SD, len(bend)))) / bend
        flat = np.zeros((3, len(self.curvature)))
        alpha = state.alpha @ self.turn
        if model.random:
            intercepts = state.log_mixing - model.covariates @ state.alpha
            alpha = np.concatenate([alpha, intercepts / self._intercept_scale(model, state.variance)])
        parts = alpha, state.log_xi + np.log(whole), logit(state.blocks), q
        np.concatenate(parts, axis=None, out=flat[POINT])
        return flat

    def travel(self, model: MembershipModel, flat: Floats, steps: Floats, leaps: int) -> Floats:
        """Move `flat` along a trajectory. Returns the log density and the log-likelihood at its two ends."""
        grid = model.grid
        options = model.options
        ends = np.empty((2, 2))
        intercept_scale = self._intercept_scale(model, self.state.variance)
        priors = (
            self.centre,
            float(options.coefficient_variance),
            float(options.share_prior),
            model.block_prior,
        )
        problem = grid.layout, model.data, grid.directed, self.covariates, intercept_scale, *priors
        point = self.parts(flat[POINT])
        slope = self.parts(flat[SLOPE])
        trajectory(problem, point, slope, self.scratch, flat, steps, leaps, ends)
        return ends

    def _learn(self, slope: Floats, weight: float) -> None:
        """The mean squared gradient is the mean curvature. Groups share theirs, as actors change groups."""
        squares = slope**2
        _, xi, _, q = self.parts(squares)
        xi[:], q[:] = xi.mean(axis=1, keepdims=True), q.mean(axis=0)
        self.curvature += weight * (squares - self.curvature)

    def _jump(self, model: MembershipModel) -> None:
        state = self.state
        rng = self.rng
        weights = (mixing(state.log_mixing) * np.exp(state.log_xi))[model.network_of]
        proposals = log_dirichlet(weights[:, None].repeat(_JUMPS, axis=1), rng)
        slack = rng.standard_exponential(proposals.shape[:2])
        chosen = np.empty(len(weights), dtype=np.int64)
        known = model.grid.layout, model.data, np.exp(state.log_shares), state.blocks
        tables, row = map(np.zeros_like, self.scratch[2:4])
        jump(*known, tables, row, np.exp(proposals), slack, chosen)
        moved = chosen >= 0
        state.log_shares[moved] = proposals[moved, chosen[moved]]
