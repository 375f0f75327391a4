"""A predictor that is a sum of optional terms: covariates, sender, receiver, block and latent distance."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pathloom.analyses.arrays import Bools, Floats, Ints
from pathloom.analyses.multilevel.alignment import aligned, mean_shares
from pathloom.analyses.multilevel.latent import kernels
from pathloom.analyses.multilevel.latent.families import Binary
from pathloom.analyses.multilevel.latent.likelihood import LOGIT, WORK_ROWS
from pathloom.analyses.multilevel.model import (
    Chain,
    Given,
    Model,
    Parameter,
    Prediction,
    Rng,
    held,
    inverse_gamma,
    parameters,
    symmetric,
)
from pathloom.errors import InputError

SHARES = ("network", "sender", "receiver", "dyad")
_NOTHING = np.empty((0, 0))


@dataclass(frozen=True, slots=True)
class Coefficients:
    """The columns of the predictor, and then those of reciprocity."""

    names: tuple[str, ...]
    cells: Floats
    mutual_from: int
    free: Bools
    """The others are held at their prior mean."""
    own: Bools
    """Each network has a value of its own."""
    network_level: Floats
    """Networks × columns: a column's value if it is constant within every network, else NaN."""
    prior_mean: Floats
    prior_variance: Floats
    between_prior: tuple[float, float]


@dataclass(slots=True)
class LatentState:
    """A set is all the networks, or one of them if they are fitted separately."""

    beta: Floats
    """Networks × columns, and a last column of 0: the log of a stretch that a proposal gives the space."""
    mean: Floats
    """By column: the population mean of `beta`, its one value, or its prior mean."""
    between: Floats
    positions: Floats
    position_variance: Floats
    """By set, as are `trait_covariance`, `block_variance` and `free`."""
    traits: Floats
    """Actors × 2: the sender and the receiver effect. Empty if the model has neither."""
    trait_covariance: Floats
    labels: Ints
    blocks: Floats
    block_variance: Floats
    free: Floats
    """The family's own parameters."""
    loglik: float = 0.0


@dataclass(eq=False, kw_only=True)
class LatentModel(Model[LatentState]):
    outcome: Binary
    coefficients: Coefficients
    separate: bool
    unit: float = 1.0
    """The scale of the predictor, which only continuous ties change."""
    dimensions: int = 0
    position_prior: tuple[float, float] = (2, 10)
    position_variance: float | None = None
    trait_names: tuple[str, ...] = ()
    """sender, receiver or both; or sociality, which is the two in one."""
    groups: int = 0
    known_labels: Ints | None = None
    variance_shares: bool = False
    unknown: Bools
    """The pairs with a missing covariate, for which nothing is predicted."""
    data: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.data = self.grid.both_ways(self.outcome.y)
        columns, networks = self.coefficients, self.grid.ties.networks
        for role in ("mean", "variance"):
            self.parameters += [parameters(columns.names[p], role)[0] for p in self.random]
        for p in self.shared:
            self.parameters += parameters(columns.names[p], "coefficient")
        for p in self.own:
            self.parameters += parameters(columns.names[p], "coefficient", networks)
        for term in self._other_terms():
            self.parameters += self._by_set(term)

    def _by_set(self, term: str) -> list[Parameter]:
        return parameters(term, "other", self.grid.ties.networks if self.separate else None)

    def _other_terms(self) -> list[str]:
        return [
            *["position_variance"] * self.learns_spread,
            *(f"{name}_variance" for name in self.trait_names),
            *["sender_receiver_correlation"] * (len(self.trait_names) == 2),
            *["block_variance"] * bool(self.groups),
            *self.outcome.names,
            *(f"share:{name}" for name in SHARES * self.variance_shares),
        ]

    def record(self, state: LatentState) -> Floats:
        by_network = state.beta[:, self.own]
        if len(self.treatments):
            by_network[:, 0] += self.treatment_values @ state.mean[self.treatments]
        parts: list[Any] = [state.mean[self.random], state.between[self.random], state.mean[self.shared]]
        parts += [by_network.T.ravel(), *[state.position_variance] * self.learns_spread]
        spread = [state.trait_covariance[:, t, t] for t in range(len(self.trait_names))]
        parts += spread
        if len(spread) == 2:
            parts.append(state.trait_covariance[:, 0, 1] / np.sqrt(spread[0] * spread[1]))
        parts += [state.block_variance] * bool(self.groups)
        values = self.outcome.values(state.free).T if self.outcome.names else _NOTHING
        parts.append(values.ravel())
        if self.variance_shares:
            between = np.full(self.sets, state.between[0] * (0 in self.random))
            variances = np.array([between, *spread, values[0]])
            parts.append((variances / variances.sum(axis=0)).ravel())
        return np.concatenate([*parts, [state.loglik]])

    @cached_property
    def own(self) -> Ints:
        return np.flatnonzero(self.coefficients.own)

    @cached_property
    def random(self) -> Ints:
        return self.own[: 0 if self.separate else None]

    @cached_property
    def shared(self) -> Ints:
        return np.flatnonzero(self.coefficients.free & ~self.coefficients.own)

    @cached_property
    def treatments(self) -> Ints:
        """The network-level columns, where they shift the population mean of a random intercept."""
        columns = self.coefficients
        level = ~np.isnan(columns.network_level[0, self.shared]) & (self.shared < columns.mutual_from)
        return self.shared[np.flatnonzero(level & (0 in self.random))]

    @cached_property
    def treatment_values(self) -> Floats:
        return self.coefficients.network_level[:, self.treatments]

    @cached_property
    def largest_values(self) -> Floats:
        return np.asarray(np.abs(self.coefficients.cells).max(axis=1, initial=1e-6))

    @cached_property
    def coordinates(self) -> Floats:
        """How many coordinates of positions each set has."""
        return self.by_set(self.grid.ties.sizes * self.dimensions)

    @property
    def learns_spread(self) -> bool:
        return self.dimensions > 0 and self.position_variance is None

    @cached_property
    def sets(self) -> int:
        return len(self.grid.ties.networks) if self.separate else 1

    @cached_property
    def set_of(self) -> Ints:
        """The set of each network."""
        return np.arange(len(self.grid.ties.networks)) % self.sets

    @cached_property
    def trait_columns(self) -> list[int]:
        return [int(name == "receiver") for name in self.trait_names]

    def by_set(self, by_network: Any) -> Floats:
        return np.asarray(by_network if self.separate else by_network.sum(axis=0, keepdims=True))

    def sum_actors(self, by_actor: Floats) -> Floats:
        return np.add.reduceat(by_actor, self.grid.ties.offsets[:-1], axis=0)

    def scratch(self) -> tuple[Floats, Floats]:
        """`work` and `space` for the kernels."""
        cells = int(np.diff(self.grid.starts).max()) + 8  # rows a power of two apart would share cache lines
        return np.zeros((WORK_ROWS, cells)), np.zeros((self.dimensions, self.grid.widths.max() + 1))

    def arguments(self, state: LatentState, beta: Floats, shape: Floats) -> tuple[Any, ...]:
        """What both kernels begin with."""
        columns = self.coefficients
        plain = self.outcome.kind == LOGIT and not (self.trait_names or self.groups)
        fixed = (
            None if plain else self.outcome.kind,
            self.grid.layout,
            self.data,
            columns.cells,
            columns.mutual_from,
        )
        return *fixed, beta, state.positions, state.traits, state.labels, state.blocks, shape

    def shape(self, free: Floats) -> Floats:
        return self.outcome.shape(free)[self.set_of]

    def evaluate(
        self,
        state: LatentState,
        beta: Floats,
        shape: Floats,
        scratch: tuple[Floats, Floats],
        pointwise: Floats = _NOTHING,
    ) -> Floats:
        """By network, the gradient in `beta` and then the log-likelihood, without `Binary.constant`."""
        totals = np.empty((len(beta), beta.shape[1] + 1))
        kernels.evaluate(*self.arguments(state, beta, shape), *scratch, totals, pointwise)  # type: ignore[call-arg]
        return totals

    def pointwise(self, state: LatentState, shape: Floats, scratch: tuple[Floats, Floats]) -> Floats:
        """The predictor, the reciprocity and the log-likelihood of each pair."""
        cells = np.empty((3, self.data.shape[1]))
        self.evaluate(state, state.beta, shape, scratch, cells)
        return cells.take(self.grid.cell, axis=1)

    @cached_property
    def tally(self) -> tuple[Ints, Floats, Ints]:
        """The network, the value and the number of each distinct positive count."""
        counted = self.outcome.y > 0 if self.family in ("count", "overdispersed") else slice(0)
        found = np.stack((self.grid.network[counted], self.outcome.y[counted]))
        (network, value), times = np.unique(found, axis=1, return_counts=True)
        return network.astype(np.intp), value, times

    def constant(self, shape: Floats) -> Floats:
        """By network, what `evaluate` leaves out."""
        network, value, times = self.tally
        terms = times * self.outcome.constant(shape, network, value)
        return np.bincount(network, terms, len(shape)).astype(np.float64)

    def predict(self, state: LatentState, rng: Rng) -> Prediction:
        shape = self.shape(state.free)
        eta, mutual, loglik = self.pointwise(state, shape, self.scratch())
        expected, replicate = self.outcome.predict(eta, mutual, shape, rng)
        if len(self.tally[0]):
            loglik += self.outcome.constant(shape, self.grid.network, np.nan_to_num(self.outcome.y))
        expected[self.unknown] = replicate[self.unknown] = np.nan
        return Prediction(expected, loglik, replicate)

    def start(self, rng: Rng) -> Chain[LatentState]:
        from pathloom.analyses.multilevel.latent.chain import LatentChain

        return LatentChain(self, rng)

    def draw_trait_covariance(self, counts: Any, squares: Floats, rng: Rng) -> Floats:
        """An inverse Wishart whose prior gives each variance the inverse gamma of the other variances."""
        (shape, scale), size = self.outcome.variance_prior, len(self.trait_names)
        freedom = np.broadcast_to(2 * shape + size - 1 + counts, self.sets)
        root = np.tril(rng.standard_normal((self.sets, size, size)), -1)
        root[:, range(size), range(size)] = np.sqrt(rng.chisquare(freedom[:, None] - np.arange(size)))
        factor = np.linalg.solve(root, np.linalg.cholesky(squares + 2 * scale * np.eye(size)).mT)
        return np.asarray(factor.mT @ factor)

    def from_prior(self, rng: Rng, given: Given) -> LatentState:
        def variance(term: str, prior: tuple[float, float]) -> Floats:
            return held(inverse_gamma(prior, 0, np.zeros(self.sets), rng), self._by_set(term), given)

        actors, set_of_actor = len(self.network_of), self.set_of[self.network_of]
        spread = variance("position_variance", self.position_prior)
        spread[:] = self.position_variance or spread
        traits, covariance = self._traits_from_prior(rng, given)
        block_variance = variance("block_variance", self.outcome.variance_prior)
        blocks = rng.standard_normal((len(self.set_of), self.groups, self.groups))
        labels = rng.integers(self.groups, size=actors) if self.groups else np.zeros(0, dtype=np.int64)
        values = self.outcome.values(self.outcome.from_prior(self.sets, rng))
        for column, name in enumerate(self.outcome.names):
            values[:, column] = held(values[:, column], self._by_set(name), given)
        with np.errstate(invalid="ignore", divide="ignore"):
            free = self.outcome.free(values)
        if not np.isfinite(free).all():
            raise InputError("Thresholds must rise from above 0. Give all of them, or none.")
        return LatentState(
            *self._coefficients_from_prior(rng, given),
            positions=rng.standard_normal((actors, self.dimensions)) * np.sqrt(spread)[set_of_actor, None],
            position_variance=spread,
            traits=traits,
            trait_covariance=covariance,
            labels=labels if self.known_labels is None else self.known_labels.copy(),
            blocks=symmetric(blocks * np.sqrt(block_variance)[self.set_of, None, None], self.grid),
            block_variance=block_variance,
            free=free,
        )

    def _coefficients_from_prior(self, rng: Rng, given: Given) -> tuple[Floats, Floats, Floats]:
        columns, networks = self.coefficients, self.grid.ties.networks
        mean, between = columns.prior_mean.copy(), columns.prior_variance.copy()
        for p in (*self.random, *self.shared):
            name, drawn = columns.names[p], rng.normal(mean[p], np.sqrt(between[p]))
            mean[p] = given.get(f"mean:{name}" if columns.own[p] else name, drawn)
            drawn = inverse_gamma(columns.between_prior, 0, np.zeros(1), rng)[0]
            between[p] = given.get(f"variance:{name}", drawn)
        beta = np.tile(np.append(mean, 0), (len(networks), 1))
        for p in self.own:
            shift = self.treatment_values @ mean[self.treatments] * (p == 0)
            values = rng.normal(mean[p] + shift, np.sqrt(between[p]))
            beta[:, p] = held(values, parameters(columns.names[p], "coefficient", networks), given) - shift
        return beta, mean, between

    def _traits_from_prior(self, rng: Rng, given: Given) -> tuple[Floats, Floats]:
        size = len(self.trait_names)
        if not size:
            return np.zeros((0, 2)), np.zeros((self.sets, 0, 0))
        covariance = self.draw_trait_covariance(0, np.zeros((self.sets, size, size)), rng)
        rho = covariance[:, 0, -1] / np.sqrt(covariance[:, 0, 0] * covariance[:, -1, -1])
        rho = held(rho, self._by_set("sender_receiver_correlation"), given)
        for t, name in enumerate(self.trait_names):
            covariance[:, t, t] = held(covariance[:, t, t], self._by_set(f"{name}_variance"), given)
        if size == 2:
            covariance[:, 0, 1] = covariance[:, 1, 0] = rho * np.sqrt(
                covariance[:, 0, 0] * covariance[:, 1, 1]
            )
        root = np.linalg.cholesky(covariance)[self.set_of[self.network_of]]
        traits = np.zeros((len(root), 2))
        columns = self.trait_columns if self.grid.directed else [0, 1]
        traits[:, columns] = (root @ rng.standard_normal((len(root), size, 1)))[..., 0]
        return traits, covariance

    def describe_actors(self, states: Sequence[LatentState]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        best, offsets = max(states, key=lambda state: state.loglik), self.grid.ties.offsets
        if self.dimensions:
            draws = aligned(np.stack([state.positions for state in states]), best.positions, offsets)
            found |= {f"z{axis}": mean for axis, mean in enumerate(draws.mean(axis=0).T, 1)}
            found["spread"] = np.sqrt(draws.var(axis=0).sum(axis=1))
        for name, column in zip(self.trait_names, self.trait_columns, strict=True):
            effects = np.stack([state.traits[:, column] for state in states])
            found |= {f"{name}_effect": effects.mean(axis=0), f"{name}_effect_sd": effects.std(axis=0)}
        if self.groups and self.known_labels is None:
            members = np.eye(self.groups)[np.stack([state.labels for state in states])]
            found |= mean_shares(members, np.eye(self.groups)[best.labels], offsets)
        return found
