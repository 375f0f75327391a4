"""One chain of a `LatentModel`: where it starts, and the moves of an iteration."""

import numpy as np

from pathloom.analyses.arrays import Bools, Floats
from pathloom.analyses.multilevel.latent import kernels
from pathloom.analyses.multilevel.latent.langevin import GREEDY, Langevin
from pathloom.analyses.multilevel.latent.likelihood import WORK_ROWS
from pathloom.analyses.multilevel.latent.model import LatentModel, LatentState
from pathloom.analyses.multilevel.latent.translation import Translation, normal_draw
from pathloom.analyses.multilevel.model import Rng, Walk, inverse_gamma, symmetric

_MOVES = {
    "positions": (kernels.POSITION, 6),
    "sender": (kernels.SENDER, 2),
    "receiver": (kernels.RECEIVER, 2),
    "sociality": (kernels.SOCIALITY, 2),
    "labels": (kernels.LABEL, 1),
}
"""Each move of an actor, and how often an iteration tries it. Positions are what mixes slowest."""
_RELEARN = 25
_POOLED_EVERY = 4
"""How often random coefficients also move as one, which matters only where the ties say little."""
_FARTHEST = 4


def _scaled_paths(tied: Floats, dimensions: int) -> Floats:
    """Classical scaling of the shortest paths, capped."""
    step = tied + tied.T + np.eye(len(tied))
    reached, length = np.eye(len(tied)), np.zeros_like(tied)
    for _ in range(_FARTHEST):
        length += reached == 0
        reached = np.sign(reached @ step)
    centred = length**2 - (length**2).mean(axis=0)
    values, vectors = np.linalg.eigh(-0.5 * (centred - centred.mean(axis=1, keepdims=True)))
    return np.asarray(vectors[:, -dimensions:] * np.sqrt(np.maximum(values[-dimensions:], 0)))


def _start(model: LatentModel, rng: Rng) -> LatentState:
    state, columns, grid = model.from_prior(rng, {}), model.coefficients, model.grid
    intercept, free = model.outcome.start()
    state.free[:] = free
    state.mean[:] = columns.prior_mean
    state.beta[:, :-1] = columns.prior_mean
    if columns.free[0]:
        offsets = columns.prior_mean[1:] @ columns.cells[1:, grid.cell].mean(axis=1)
        state.beta[:, 0] = intercept - offsets + model.unit * rng.normal(2.0 * bool(model.dimensions), 0.5)
        state.mean[0] = columns.prior_mean[0] if model.separate else state.beta[0, 0]
    state.traits *= 0.1
    state.blocks *= 0.1
    if model.dimensions:
        tied = (model.y > model.cut).astype(float)
        paths = [
            _scaled_paths(grid.matrix(tied, k), model.dimensions) for k in range(len(grid.ties.networks))
        ]
        state.positions[:] = model.unit * rng.normal(2 * np.concatenate(paths), 0.5)
    return state


class LatentChain:
    def __init__(self, model: LatentModel, rng: Rng) -> None:
        self.rng, self.state = rng, _start(model, rng)
        latent_groups = bool(model.groups) and model.known_labels is None
        self.actor_moves = [
            *["positions"] * bool(model.dimensions),
            *model.trait_names,
            *["labels"] * latent_groups,
        ]
        tries = [kind for name in self.actor_moves for kind in [_MOVES[name][0]] * _MOVES[name][1]]
        self.tries = np.array(tries, dtype=np.int64)
        actors = len(model.network_of)
        self.walks = {name: Walk(np.full(actors, model.unit), target=0.3) for name in self.actor_moves}
        self.steps = np.full((actors, kernels.STAY + 1), model.unit)
        self.scratch, self.row = model.scratch(), np.zeros((WORK_ROWS, model.grid.widths.max()))
        scopes = [False] * bool(len(model.own) or model.separate) + [True] * (not model.separate)
        self.langevins = [move for pooled in scopes if len((move := Langevin(model, pooled=pooled)).moved)]
        self.walks |= {"pooled" if move.pooled else "coefficients": move.walk for move in self.langevins}
        translations = [
            Translation(model, t, pooled=p) for t in range(len(model.trait_names)) for p in scopes
        ]
        self.translations = [move for move in translations if len(move.columns)]
        self.walks |= {name: Walk(np.full(model.sets, 0.1)) for name in model.outcome.names}
        if model.groups:
            self.walks["blocks"] = Walk(np.full(self.state.blocks.shape, 0.3 * model.unit))
        self.shape, self.squares = model.shape(self.state.free), np.zeros(len(model.set_of))
        self.constant = model.constant(self.shape)

    def advance(self, model: LatentModel, iteration: int, rate: float) -> None:
        state, rng, squares = self.state, self.rng, self.squares
        covariance = state.trait_covariance
        precision = np.asarray(np.linalg.inv(covariance), np.float64) if model.trait_names else covariance
        if self.actor_moves:
            self._move_actors(model, precision, rate)
        if model.groups:
            self._move_blocks(model, rate)
        totals = model.evaluate(state, state.beta, self.shape, self.scratch)
        all_random = len(model.own) > 0 and len(model.shared) == len(model.treatments)
        for move in self.langevins:
            if rate and (iteration < GREEDY or iteration % _RELEARN == 0):
                move.learn(model, state, squares, self.scratch, memory=0.6 * (iteration > 2 * _RELEARN))
            if not (move.pooled and all_random and iteration % _POOLED_EVERY):
                move.move(
                    model, state, squares, totals, self.shape, self.scratch, rng, rate, iteration < GREEDY
                )
        if model.learns_spread:
            state.position_variance = inverse_gamma(
                model.position_prior, model.coordinates, model.by_set(squares), rng
            )
        state.loglik = float(self._move_family(model, totals[:, -1] + self.constant, rate).sum())
        if model.trait_names:
            self._draw_traits(model, precision)
        if len(model.random):
            self._draw_population(model)

    def _move_actors(self, model: LatentModel, trait_precision: Floats, rate: float) -> None:
        state, rng, actors = self.state, self.rng, len(model.network_of)
        precision = np.zeros((len(model.set_of), 4))
        precision[:, 0] = 1 / state.position_variance
        for a, first in enumerate(model.trait_columns):
            for b, second in enumerate(model.trait_columns):
                precision[:, 1 + first + second] = trait_precision[:, a, b]
        noise = rng.random((actors, len(self.tries), max(model.dimensions, 1)))
        slack, accepted = rng.standard_exponential(noise.shape[:2]), np.zeros(self.steps.shape)
        centroids = rng.standard_normal((len(precision), model.dimensions))
        own = self.row, precision, self.tries, noise, slack, self.steps, accepted, centroids, self.squares
        kernels.sweep(*model.arguments(state, state.beta, self.shape), *self.scratch, *own)  # type: ignore[call-arg]
        for name in self.actor_moves:
            (kind, tries), walk = _MOVES[name], self.walks[name]
            walk.learn(accepted[:, kind] / tries, rate)
            self.steps[:, kind] = walk.steps

    def _move_blocks(self, model: LatentModel, rate: float) -> None:
        """No two entries share a tie, so all are proposed at once and judged one by one."""
        state, rng, grid, walk = self.state, self.rng, model.grid, self.walks["blocks"]
        source, target = (state.labels[side] for side in grid.pairs)
        if not grid.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        entry, old = (grid.network * model.groups + source) * model.groups + target, state.blocks
        before = model.pointwise(state, self.shape, self.scratch)[2]
        new = state.blocks = symmetric(old + walk.steps * rng.standard_normal(old.shape), grid)
        gain = np.bincount(entry, model.pointwise(state, self.shape, self.scratch)[2] - before, old.size)
        variance = state.block_variance[model.set_of]
        taken = walk.accepts(
            gain.reshape(old.shape) + (old**2 - new**2) / 2 / variance[:, None, None], rng, rate
        )
        state.blocks = symmetric(np.where(taken, new, old), grid)
        self._draw_block_level(model, np.bincount(entry, ~np.isnan(model.y), old.size).reshape(old.shape) > 0)

    def _draw_block_level(self, model: LatentModel, informed: Bools) -> None:
        """Trade the blocks against the intercept, as `Translation` does the traits, and draw their variance.

        An entry without an observed tie would only slow both, so it is summed out, and then drawn afresh.
        """
        state, rng, columns = self.state, self.rng, model.coefficients
        variance, counts = state.block_variance[model.set_of], informed.sum(axis=(1, 2))
        if columns.free[0]:
            pull, weight = (informed * state.blocks).sum(axis=(1, 2)) / variance, counts / variance
            away, prior = state.beta[:, 0] - state.mean[0], state.between[0]
            if not columns.own[0]:
                pull, weight = pull.sum(keepdims=True), weight.sum(keepdims=True)
                away, prior = state.mean[:1] - columns.prior_mean[0], columns.prior_variance[0]
            change = rng.normal((pull - away / prior) / (weight + 1 / prior), (weight + 1 / prior) ** -0.5)
            state.beta[:, 0] += change
            state.mean[0] += 0 if columns.own[0] else change[0]
            state.blocks -= change[:, None, None]
        squares = model.by_set((informed * state.blocks**2).sum(axis=(1, 2)))
        state.block_variance = inverse_gamma(model.outcome.variance_prior, model.by_set(counts), squares, rng)
        fresh = rng.standard_normal(informed.shape) * np.sqrt(state.block_variance)[:, None, None]
        state.blocks = symmetric(np.where(informed, state.blocks, fresh), model.grid)

    def _move_family(self, model: LatentModel, loglik: Floats, rate: float) -> Floats:
        """A random walk on each of the family's own parameters. Returns the log-likelihood by network."""
        state, family = self.state, model.outcome
        for column, name in enumerate(family.names):
            walk, free = self.walks[name], state.free.copy()
            free[:, column] += walk.steps * self.rng.standard_normal(len(free))
            shape = model.shape(free)
            constant = model.constant(shape)
            proposed = model.evaluate(state, state.beta, shape, self.scratch)[:, -1] + constant
            gain = model.by_set(proposed - loglik) + family.log_prior(free) - family.log_prior(state.free)
            taken = walk.accepts(gain, self.rng, rate)
            np.copyto(state.free, free, where=taken[:, None])
            np.copyto(self.shape, shape, where=taken[:, None])
            np.copyto(self.constant, constant, where=taken)
            loglik = np.where(taken, proposed, loglik)
        return loglik

    def _draw_traits(self, model: LatentModel, precision: Floats) -> None:
        for move in self.translations:
            move.move(model, self.state, precision, self.rng)
        traits = self.state.traits[:, model.trait_columns]
        squares = model.by_set(model.sum_actors(traits[:, :, None] * traits[:, None, :]))
        counts = model.by_set(model.grid.ties.sizes)
        self.state.trait_covariance = model.draw_trait_covariance(counts, squares, self.rng)

    def _draw_population(self, model: LatentModel) -> None:
        state, rng, columns, random = self.state, self.rng, model.coefficients, model.random
        beta, between, prior = state.beta[:, random], state.between[random], columns.prior_variance[random]
        precision = len(beta) / between + 1 / prior
        shift = beta.sum(axis=0) / between + columns.prior_mean[random] / prior
        state.mean[random] = (shift + np.sqrt(precision) * rng.standard_normal(len(random))) / precision
        if len(treatments := model.treatments):  # a regression of the networks' intercepts on these columns
            terms = np.append(0, treatments)
            design, prior = columns.network_level[:, terms], columns.prior_variance[terms]
            intercepts = beta[:, 0] + design[:, 1:] @ state.mean[treatments]
            precision = design.T @ design / between[0] + np.diag(1 / prior)
            shift = intercepts @ design / between[0] + columns.prior_mean[terms] / prior
            state.mean[terms] = normal_draw(precision, shift, rng)
            state.beta[:, treatments] = state.mean[treatments]
            state.beta[:, 0] = beta[:, 0] = intercepts - design[:, 1:] @ state.mean[treatments]
        squares = ((beta - state.mean[random]) ** 2).sum(axis=0)
        state.between[random] = inverse_gamma(columns.between_prior, len(beta), squares, rng)
