"""Move the actors' sender and receiver effects, and their covariance.

Where each actor's ties say little, the effects pin their covariance and it pins them. So the covariance is
drawn given the effects, and also moved with them by a linear map (interweaving; Yu and Meng 2011).
"""

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.ties.latent.langevin import LangevinWalk
from pathloom.analyses.ties.latent.model import LatentModel
from pathloom.analyses.ties.latent.normal import Proposal, inverse, inverse_root
from pathloom.analyses.ties.latent.passes import Passes
from pathloom.analyses.ties.latent.state import LatentState
from pathloom.analyses.ties.model import Rng

_PROBES = 4
_MOST_SHIFTS = 4


class TraitMoves:
    def __init__(self, model: LatentModel) -> None:
        size = len(model.trait_names)
        self.walks = {
            "actor effects": LangevinWalk(len(model.set_of)),
            "their spread": LangevinWalk(model.sets),
        }
        self.shifts = 1
        self.information = np.zeros((len(model.network_of), size, size))
        """The curvature of the likelihood in each actor's traits."""
        self.with_prior = self.information
        """`information`, plus each actor's share of the curvature that the prior gives `_map`."""

    def learn(self, model: LatentModel, state: LatentState, passes: Passes, rng: Rng, memory: float) -> None:
        """Nudge all actors at once. With random signs, what one's nudge does to the others averages out."""
        traits = state.traits
        found = np.zeros(self.information.shape)
        here = passes.with_traits(model, state, traits)[1]
        size = 1e-4 * model.unit
        for trait, _ in np.ndindex(traits.shape[1], _PROBES):
            nudge = np.zeros(traits.shape)
            nudge[:, trait] = signs = rng.choice((-size, size), len(traits))
            found[:, trait] += (here - passes.with_traits(model, state, traits + nudge)[1]) / signs[:, None]
        values, vectors = np.linalg.eigh((found + found.mT) / (2 * _PROBES))
        found = vectors * np.maximum(values, 0)[:, None] @ vectors.mT
        self.information = memory * self.information + (1 - memory) * found
        share = 2 * model.trait_prior[0] / model.actors
        prior = share[:, None, None] * inverse(state.trait_covariance)
        self.with_prior = self.information + prior[model.set_of_actor]

    def move(
        self, model: LatentModel, state: LatentState, passes: Passes, rng: Rng, rate: float, greedy: bool
    ) -> Floats:
        """Both moves. Returns the networks' totals afterwards."""
        precision = inverse(state.trait_covariance)
        totals, pull = passes.with_traits(model, state, state.traits)
        if rate:  # where the likelihood is far from normal, the steps are short and more are taken
            self.shifts = min(round(1 / self.walks["actor effects"].steps.mean()), _MOST_SHIFTS)
        for _ in range(self.shifts):
            self._shift(model, state, passes, precision, totals, pull, rng, rate, greedy)
        self._map(model, state, passes, precision, totals, pull, rng, rate)
        return totals

    def _shift(
        self,
        model: LatentModel,
        state: LatentState,
        passes: Passes,
        precision: Floats,
        totals: Floats,
        pull: Floats,
        rng: Rng,
        rate: float,
        greedy: bool,
    ) -> None:
        """A Langevin step for all the actors of each network. It keeps `totals` and `pull` current."""
        walk = self.walks["actor effects"]
        old = state.traits
        precision = precision[model.set_of_actor]
        root = inverse_root(self.information + precision)
        inward = np.matvec(precision, old)
        step = Proposal(root, walk.steps[model.network_of], pull - inward, rng)
        new = old + step.change
        new_totals, new_pull = passes.with_traits(model, state, new)
        new_inward = np.matvec(precision, new)
        prior = model.sum_actors(np.vecdot(step.change, inward + new_inward)) / -2
        ratio = model.sum_actors(step.log_ratio(new_pull - new_inward))
        taken = walk.judge(new_totals[:, -1] - totals[:, -1] + prior, ratio, rng, rate, greedy)[:, None]
        moved = taken[model.network_of]
        np.copyto(old, new, where=moved)
        np.copyto(pull, new_pull, where=moved)
        np.copyto(totals, new_totals, where=taken)

    def _map(
        self,
        model: LatentModel,
        state: LatentState,
        passes: Passes,
        precision: Floats,
        totals: Floats,
        pull: Floats,
        rng: Rng,
        rate: float,
    ) -> None:
        """A Langevin step from the identity, in the matrix M that takes traits t to Mt and Σ to MΣMᵀ.

        The likelihood is a regression on M. With the Jacobians and the Haar measure, the inverse Wishart
        leaves |M|^-(freedom + size) × exp(-scale × trace((MΣMᵀ)⁻¹) / 2).
        """
        walk = self.walks["their spread"]
        old = state.traits
        covariance = state.trait_covariance
        (freedom, scale) = model.trait_prior
        size = old.shape[1]
        identity = model.trait_identity
        power = freedom + size

        def slope(pull: Floats, precision: Floats, turned: Floats) -> Floats:
            """In M, where `turned` is the transpose of its inverse."""
            prior = (scale * precision - power * identity) @ turned
            return np.asarray(model.products(pull, old) + prior).reshape(model.sets, -1)

        squares = (old[:, :, None] * old[:, None]).reshape(len(old), -1)
        curvature = model.products(self.with_prior.reshape(squares.shape), squares)
        curvature = curvature.reshape(-1, size, size, size, size).swapaxes(2, 3).reshape(-1, size**2, size**2)
        step = Proposal(inverse_root(curvature), walk.steps, slope(pull, precision, identity), rng)
        matrix = identity + step.change.reshape(covariance.shape)
        new = np.matvec(matrix[model.set_of_actor], old)
        half = matrix @ covariance
        new_covariance = half @ matrix.mT
        new_precision = inverse(new_covariance)
        new_totals, new_pull = passes.with_traits(model, state, new)
        gain = model.by_set(new_totals[:, -1] - totals[:, -1]) - power * np.linalg.slogdet(matrix)[1]
        gain += scale / 2 * (precision - new_precision).trace(axis1=1, axis2=2)
        ratio = step.log_ratio(slope(new_pull, new_precision, new_precision @ half))
        taken = walk.judge(gain, ratio, rng, rate)
        np.copyto(covariance, new_covariance, where=taken[:, None, None])
        np.copyto(old, new, where=taken[model.set_of_actor, None])
        np.copyto(totals, new_totals, where=taken[:, None])
