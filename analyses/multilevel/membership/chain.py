"""One chain of the mixed membership block model.

The roles of the pairs are summed out of every move but that of the blocks: given its roles, an actor's
shares are so well known that they would hardly move.
"""

import numpy as np
from scipy.special import gammaln

from pathloom.analyses.arrays import Floats
from pathloom.analyses.multilevel.latent.kernels import Layout
from pathloom.analyses.multilevel.latent.likelihood import SEEN
from pathloom.analyses.multilevel.membership import kernels
from pathloom.analyses.multilevel.membership.model import MembershipModel, log_dirichlet, normalised
from pathloom.analyses.multilevel.model import Rng, Walk

_FRESH = 3
"""Proposals from the prior for each actor in an iteration."""
_SETTLING = 30
"""Iterations in which only the shares move, so that groups form before the blocks can flatten."""


class MembershipChain:
    def __init__(self, model: MembershipModel, rng: Rng) -> None:
        grid, options, columns = model.grid, model.options, model.covariates.shape[1]
        given = {one.name: 0.0 for one in model.parameters[:columns]} | {
            "mixing:intercept": rng.normal(-1, 0.5)
        }
        density = (np.nansum(model.y) + 1) / (np.count_nonzero(~np.isnan(model.y)) + 2)
        given |= {"within_probability": min(density * options.groups, 0.9), "across_probability": density / 5}
        self.rng, self.state = rng, model.from_prior(rng, given)
        self.scratch = np.zeros((2, options.groups, grid.widths.max())), np.zeros((2, grid.widths.max()))
        # An actor with no observed tie is summed out of the moves of γ and ξ, which it would only slow.
        seen = model.data[SEEN, grid.cell] + model.data[SEEN + 1, grid.cell]
        self.informed = (np.bincount(grid.pairs[0], seen) > 0)[:, None].astype(float)
        self.counts = np.add.reduceat(self.informed[:, 0], grid.ties.offsets[:-1])
        information = (model.covariates.T * self.counts) @ model.covariates
        self.root = np.linalg.cholesky(
            np.linalg.inv(information + np.eye(columns) / options.coefficient_variance)
        )
        self.walks = {
            "shares": Walk(np.ones(len(self.informed)), target=0.3),
            "mean shares": Walk(np.full(len(self.counts), 0.3), target=0.3),
            "mixing": Walk(np.ones(()), target=0.3),
            "mixing with shares": Walk(np.ones(()), target=0.3),
        }

    def advance(self, model: MembershipModel, iteration: int, rate: float) -> None:
        state, rng = self.state, self.rng
        if iteration >= _SETTLING:
            counts = np.zeros((2, *state.blocks.shape))
            kernels.count_roles(
                *self._arguments(model, state.log_shares), rng.random(len(model.data.T)), counts
            )
            state.blocks = model.draw_blocks(counts, rng)
            self._move_population(model, rate)
            self._stretch(model, rate)
        self._move_shares(model, rate)
        state.loglik = self._loglik(model, state.log_shares)

    def _arguments(self, model: MembershipModel, log_shares: Floats) -> tuple[Layout, Floats, Floats, Floats]:
        return model.grid.layout, model.data, np.exp(log_shares), self.state.blocks

    def _loglik(self, model: MembershipModel, log_shares: Floats) -> float:
        return kernels.loglik(*self._arguments(model, log_shares), *self.scratch)

    def _sums(self, model: MembershipModel, log_shares: Floats) -> Floats:
        return np.add.reduceat(self.informed * log_shares, model.grid.ties.offsets[:-1])

    def _density(self, model: MembershipModel, alpha: Floats, log_xi: Floats, sums: Floats) -> Floats:
        """By network, of the shares and of ξ as log ratios, with a part each of the prior of `alpha`."""
        options, mixing = model.options, model.mixing(alpha)
        weights = mixing * np.exp(log_xi)
        norm = gammaln(mixing[:, 0]) - gammaln(weights).sum(axis=1)
        prior = ((alpha - options.coefficient_mean) ** 2).sum() / (
            2 * options.coefficient_variance * len(norm)
        )
        return np.asarray(
            self.counts * norm + (weights * sums + options.share_prior * log_xi).sum(axis=1) - prior
        )

    def _nudged(self, walk: Walk) -> Floats:
        return np.asarray(
            self.state.alpha + walk.steps * (self.root @ self.rng.standard_normal(len(self.root)))
        )

    def _move_population(self, model: MembershipModel, rate: float) -> None:
        state, rng, sums = self.state, self.rng, self._sums(model, self.state.log_shares)
        current, walk = self._density(model, state.alpha, state.log_xi, sums), self.walks["mean shares"]
        log_xi = normalised(state.log_xi + walk.steps[:, None] * rng.standard_normal(state.log_xi.shape))
        proposed = self._density(model, state.alpha, log_xi, sums)
        taken = walk.accepts(proposed - current, rng, rate)
        state.log_xi[taken], current[taken] = log_xi[taken], proposed[taken]
        walk = self.walks["mixing"]
        for _ in state.alpha:
            alpha = self._nudged(walk)
            proposed = self._density(model, alpha, state.log_xi, sums)
            if walk.accepts((proposed - current).sum(), rng, rate):
                state.alpha, current = alpha, proposed

    def _stretch(self, model: MembershipModel, rate: float) -> None:
        """Move γ, and the log ratios of the shares with it: they spread as 1/γ when γ is small."""
        state, walk = self.state, self.walks["mixing with shares"]

        def density(alpha: Floats, log_shares: Floats) -> float:
            prior = self._density(model, alpha, state.log_xi, self._sums(model, log_shares)).sum()
            return float(prior + self._loglik(model, log_shares))

        def spread(alpha: Floats) -> Floats:
            weight = model.mixing(alpha) / model.options.groups
            return np.asarray(np.sqrt(1 + weight) / weight)

        current = density(state.alpha, state.log_shares)
        for _ in state.alpha:
            alpha = self._nudged(walk)
            factor = spread(alpha) / spread(state.alpha)
            log_shares = normalised(state.log_shares * factor[model.network_of])
            proposed = density(alpha, log_shares)
            jacobian = (model.options.groups - 1) * self.counts @ np.log(factor[:, 0])
            if walk.accepts(proposed - current + jacobian, self.rng, rate):
                state.alpha, state.log_shares, current = alpha, log_shares, proposed

    def _move_shares(self, model: MembershipModel, rate: float) -> None:
        """One step of a random walk, and then proposals from the prior, which can change an actor's group."""
        state, rng, walk = self.state, self.rng, self.walks["shares"]
        old, weights = state.log_shares, (model.mixing(state.alpha) * np.exp(state.log_xi))[model.network_of]
        near = normalised(old + walk.steps[:, None] * rng.standard_normal(old.shape))
        slack = rng.standard_exponential((len(old), 1)) + np.vecdot(weights, near - old)[:, None]
        walk.learn(self._choose(model, near[:, None], slack), rate)
        fresh = log_dirichlet(np.repeat(weights[:, None], _FRESH, axis=1), rng)
        self._choose(model, fresh, rng.standard_exponential(fresh.shape[:2]))

    def _choose(self, model: MembershipModel, proposals: Floats, slack: Floats) -> Floats:
        """Let each actor try its proposals in turn. Returns 1 for those that took one."""
        chosen, log_shares = np.empty(len(proposals)), self.state.log_shares
        kernels.move_shares(
            *self._arguments(model, log_shares), *self.scratch, np.exp(proposals), slack, chosen
        )
        moved = np.flatnonzero(chosen >= 0)
        log_shares[moved] = proposals[moved, chosen[moved].astype(np.intp)]
        return (chosen >= 0).astype(float)
