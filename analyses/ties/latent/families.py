"""Each kind of tie: its own parameters, its expectation, and how to draw one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, gammaln, logit, ndtr, ndtri

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.ties.grid import Grid
from pathloom.analyses.ties.latent import likelihood
from pathloom.analyses.ties.model import Rng, inverse_gamma
from pathloom.errors import InputError

MAX_LEVELS = 20
_FAR = 1e6
_MAX_LOG_RATE = 30
_MAX_LOG_ODDS = 200


@dataclass(eq=False)
class Binary:
    """A tie that is present or absent, with a logit link. It is also the base class of the other families.

    A family may have parameters of its own, such as a variance. `free` holds them on an unbounded scale, with
    a row for each set of them. Unless a family says otherwise, their prior there is standard normal.
    """

    grid: Grid
    y: Floats
    variance_prior: tuple[float, float]
    kind = likelihood.LOGIT

    @cached_property
    def observed(self) -> Floats:
        return self.y[~np.isnan(self.y)]

    @property
    def names(self) -> tuple[str, ...]:
        return ()

    @property
    def priors(self) -> dict[str, str]:
        return {}

    def start(self) -> tuple[float, Floats]:
        """Starting values of the intercept and of `free`, from the observed ties."""
        return float(logit((self.observed.sum() + 1) / (len(self.observed) + 2))), np.zeros(0)

    def values(self, free: Floats) -> Floats:
        """The family's parameters on their own scale."""
        return np.exp(free)

    def free(self, values: Floats) -> Floats:
        """The inverse of `values`."""
        return np.log(values)

    def shape(self, free: Floats) -> Floats:
        """The family's parameters in the form that the compiled likelihood reads."""
        return self.values(free)

    def log_prior(self, free: Floats) -> Floats:
        return np.asarray(-0.5 * (free**2).sum(axis=1))

    def from_prior(self, sets: int, rng: Rng) -> Floats:
        return rng.standard_normal((sets, len(self.names)))

    def constant(self, shape: Floats, network: Ints, y: Floats) -> Floats:
        """The part of the log-likelihood of these ties that the compiled one leaves out."""
        return np.zeros(len(y))

    def predict(self, eta: Floats, mutual: Floats, shape: Floats, rng: Rng) -> tuple[Floats, Floats]:
        """Each pair's expected tie, and a random one. `shape` has a row for each network."""
        chance = expit(eta)
        return chance, (rng.random(len(eta)) < chance).astype(float)


class Mutual(Binary):
    """Binary ties whose two directions are one outcome with four values, as in the p2 model."""

    kind = likelihood.P2

    def predict(self, eta: Floats, mutual: Floats, shape: Floats, rng: Rng) -> tuple[Floats, Floats]:
        back = self.grid.back
        sender, receiver = self.grid.pairs
        odds, boost = (np.exp(logs.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)) for logs in (eta, mutual))
        alone = odds * (1 + odds[back] * boost) / (1 + odds[back])
        chance = alone / (1 + alone)
        uniform = rng.random(len(eta))
        first = uniform < chance
        given_first = np.where(first[back], odds * boost, odds)
        second = uniform < given_first / (1 + given_first)
        return chance, np.where(sender < receiver, first, second).astype(float)


class Continuous(Binary):
    """Ties that are real numbers, with normal errors."""

    kind = likelihood.NORMAL

    @property
    def names(self) -> tuple[str, ...]:
        return ("residual_variance",)

    @property
    def priors(self) -> dict[str, str]:
        return {"residual variance": "InvGamma({:.4g}, {:.4g})".format(*self.variance_prior)}

    def start(self) -> tuple[float, Floats]:
        mean = float(self.observed.mean()) if len(self.observed) else 0.0
        shape, scale = self.variance_prior
        spread = (scale + ((self.observed - mean) ** 2).sum() / 2) / (shape + len(self.observed) / 2)
        return mean, np.array([np.log(spread), 0])[: len(self.names)]

    def log_prior(self, free: Floats) -> Floats:
        return -self.variance_prior[0] * free[:, 0] - self.variance_prior[1] * np.exp(-free[:, 0])

    def from_prior(self, sets: int, rng: Rng) -> Floats:
        return np.log(inverse_gamma(self.variance_prior, 0, np.zeros((sets, 1)), rng))

    def predict(self, eta: Floats, mutual: Floats, shape: Floats, rng: Rng) -> tuple[Floats, Floats]:
        return eta, eta + np.sqrt(shape[self.grid.network, 0]) * self._errors(shape, rng)

    def _errors(self, shape: Floats, rng: Rng) -> Floats:
        return rng.standard_normal(len(self.y))


class Reciprocal(Continuous):
    """Continuous ties whose errors in a pair's two directions are correlated."""

    kind = likelihood.PAIRED_NORMAL

    @property
    def names(self) -> tuple[str, ...]:
        return ("residual_variance", "dyadic_correlation")

    @property
    def priors(self) -> dict[str, str]:
        return super().priors | {"dyadic correlation": "Uniform(-1, 1)"}

    def values(self, free: Floats) -> Floats:
        values = np.exp(free)
        values[:, 1] = np.tanh(free[:, 1]) * (1 - 1e-9)
        return values

    def free(self, values: Floats) -> Floats:
        return np.stack((np.log(values[:, 0]), np.arctanh(values[:, 1])), axis=1)

    def log_prior(self, free: Floats) -> Floats:
        return np.asarray(super().log_prior(free) - 2 * np.logaddexp(free[:, 1], -free[:, 1]))

    def from_prior(self, sets: int, rng: Rng) -> Floats:
        return np.hstack((super().from_prior(sets, rng), np.arctanh(rng.uniform(-1, 1, (sets, 1)))))

    def _errors(self, shape: Floats, rng: Rng) -> Floats:
        noise = super()._errors(shape, rng)
        rho = shape[self.grid.network, 1]
        second = rho * noise[self.grid.back] + np.sqrt(1 - rho**2) * noise
        return np.where(self.grid.pairs[0] < self.grid.pairs[1], noise, second)


@dataclass(eq=False)
class Ordinal(Binary):
    """Ordered ties, by a probit link. The first threshold is 0, and `free` has the log gaps between them."""

    levels: Floats
    """The values of the ties, in order; `y` holds positions among them."""
    kind = likelihood.PROBIT

    def __post_init__(self) -> None:
        if not 2 <= len(self.levels) <= MAX_LEVELS:
            raise InputError(
                f"An ordinal tie needs from 2 to {MAX_LEVELS} values, and these have {len(self.levels):,}. "
                "Fit them as continuous or as counts."
            )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"threshold:{level:g}" for level in self.levels[2:])

    @property
    def priors(self) -> dict[str, str]:
        return {"log gap between thresholds": "N(0, 1)"}

    def start(self) -> tuple[float, Floats]:
        counts = np.bincount(self.observed.astype(int), minlength=len(self.levels)) + 1
        cuts = ndtri(np.cumsum(counts)[:-1] / counts.sum())
        return float(-cuts[0]), np.log(np.diff(cuts))

    def values(self, free: Floats) -> Floats:
        return np.exp(free).cumsum(axis=1)

    def free(self, values: Floats) -> Floats:
        return np.log(np.diff(values, prepend=0))

    def shape(self, free: Floats) -> Floats:
        cuts = np.zeros((len(free), len(self.levels) + 1))
        cuts[:, 0] = -_FAR
        cuts[:, 2:-1] = self.values(free)
        cuts[:, -1] = _FAR
        return cuts

    def predict(self, eta: Floats, mutual: Floats, shape: Floats, rng: Rng) -> tuple[Floats, Floats]:
        above = eta[:, None] - shape[self.grid.network, 1:-1]
        drawn = (above > rng.standard_normal((len(eta), 1))).sum(axis=1)
        return self.levels[0] + (ndtr(above) * np.diff(self.levels)).sum(axis=1), self.levels[drawn]


class Count(Binary):
    """Ties that are counts, with a Poisson distribution."""

    kind = likelihood.POISSON

    def start(self) -> tuple[float, Floats]:
        return float(np.log((self.observed.sum() + 1) / (len(self.observed) + 1))), np.zeros(len(self.names))

    def constant(self, shape: Floats, network: Ints, y: Floats) -> Floats:
        return np.asarray(-gammaln(y + 1))

    def predict(self, eta: Floats, mutual: Floats, shape: Floats, rng: Rng) -> tuple[Floats, Floats]:
        rate = np.exp(np.minimum(eta, _MAX_LOG_RATE))
        return rate, rng.poisson(rate * self._frailty(shape, rng)).astype(float)

    def _frailty(self, shape: Floats, rng: Rng) -> Floats:
        """The random factor on each pair's rate."""
        return np.ones(1)


class Overdispersed(Count):
    """Counts with a negative binomial distribution: each Poisson rate has a gamma factor."""

    kind = likelihood.NEGATIVE_BINOMIAL

    @property
    def names(self) -> tuple[str, ...]:
        return ("dispersion",)

    @property
    def priors(self) -> dict[str, str]:
        return {"log dispersion": "N(-1, 4)"}

    def log_prior(self, free: Floats) -> Floats:
        return super().log_prior((free + 1) / 2)

    def from_prior(self, sets: int, rng: Rng) -> Floats:
        return 2 * super().from_prior(sets, rng) - 1

    def constant(self, shape: Floats, network: Ints, y: Floats) -> Floats:
        size = 1 / shape[network, 0]
        return np.asarray(gammaln(y + size) - gammaln(size) - y * np.log(size) - gammaln(y + 1))

    def _frailty(self, shape: Floats, rng: Rng) -> Floats:
        dispersion = shape[self.grid.network, 0]
        return np.asarray(rng.gamma(1 / dispersion, dispersion))
