"""Draw networks from any of the models."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, offsets_of
from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.result import text_table
from pathloom.analyses.data.ties import Ties
from pathloom.analyses.ties.grid import Grid
from pathloom.analyses.ties.latent.specify import hlsm_model
from pathloom.analyses.ties.model import Rng
from pathloom.analyses.ties.models import specify
from pathloom.analyses.ties.options import HlsmOptions, ModelOptions, SimulationOptions
from pathloom.errors import InputError, unknown

_STREAM = 1 << 20
"""The random stream of a simulation. No chain uses it, as one seed often serves a simulation and its fit."""


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Networks that were drawn from a model, with the values of the parameters behind them."""

    ties: Ties
    """The simulated ties, which the functions that fit take."""
    truth: "pd.Series[float]"
    """The value of each parameter, by the name that a fit gives it."""

    def to_frame(self) -> pd.DataFrame:
        return self.ties.to_frame()

    def __repr__(self) -> str:
        return f"{self.ties}\n{text_table(self.truth.rename('truth').reset_index())}"


def with_values(grid: Grid, values: Floats) -> Ties:
    """The same actors and covariates, with every pair listed and given these ties."""
    ties = grid.ties
    keep = grid.modelled
    row = np.full(len(keep), -1)
    row[grid.pair_of(ties.sender, ties.receiver)] = np.arange(len(ties.sender))
    row = (row if grid.directed else np.maximum(row, row[grid.back]))[keep]
    columns = {
        name: np.append(column, np.array([None], dtype=column.dtype))[row]
        for name, column in ties.pair_columns.items()
    }
    sender, receiver = (side[keep] for side in grid.pairs)
    return replace(ties, sender=sender, receiver=receiver, value=values[keep], pair_columns=columns, notes=())


def _invented(size: SimulationOptions, options: ModelOptions, rng: Rng) -> Ties:
    """Networks with a made-up column for each that the options name."""

    def named(*fields: str) -> list[str]:
        values = [getattr(options, field, None) or () for field in fields]
        return [name for value in values for name in ([value] if isinstance(value, str) else value)]

    count = size.networks * size.actors
    none = np.zeros(0, dtype=np.int64)
    networks = tuple(map(str, range(1, size.networks + 1)))
    offsets = offsets_of(np.full(size.networks, size.actors))
    grid = Grid(Ties(networks, offsets, (), none, none, np.zeros(0)), directed=True)
    first = np.minimum(np.arange(len(grid.back)), grid.back)
    pairs = {name: (rng.random(len(first)) < 0.3)[first].astype(float) for name in named("covariates")}
    pairs |= {name: rng.uniform(0.5, 2, len(first))[first] for name in named("exposure")}
    actors = {
        name: rng.normal(size=count)
        for name in named("sender_covariates", "receiver_covariates", "difference")
    }
    actors |= {name: rng.integers(3, size=count).astype(float) for name in named("same", "block_by")}
    arms = {name: rng.permutation(np.arange(size.networks) % 2.0) for name in options.network_covariates}
    ids = tuple(map(str, range(1, size.actors + 1))) * size.networks
    return Ties(networks, offsets, ids, *grid.pairs, np.full(len(first), np.nan), pairs, actors, arms)


def _check(name: str, value: float) -> None:
    term = name.partition("[")[0]
    if term.startswith("share:"):
        raise InputError(f"{name} follows from the variances. Give those instead.")
    low = -np.inf
    high = np.inf
    if term.startswith("variance:") or term.endswith(("_variance", "dispersion")):
        low = 0
    elif term.endswith(("_correlation", "_probability")):
        low = -1 if term.endswith("_correlation") else 0
        high = 1
    if not isinstance(value, int | float | np.number) or not low < value < high:
        wanted = "a finite number" if low == -np.inf else f"a number between {low:g} and {high:g}"
        raise InputError(f"{name} must be {wanted}, but is {value!r}.")


def simulate(
    like: Ties | None, truth: Mapping[str, float], options: ModelOptions, size: SimulationOptions
) -> Simulation:
    rng = generator(options.seed, _STREAM)
    like = like or _invented(size, options, rng)
    blank = replace(like, value=np.full(len(like.value), np.nan))
    options = options.but(absent="missing")
    if getattr(options, "effects", None) == "auto" and "intercept" in truth:
        options = options.but(effects="fixed")  # the truth gives all the networks one intercept
    model = (
        hlsm_model(blank, options, size.levels)
        if isinstance(options, HlsmOptions)
        else specify(blank, options)
    )
    names = [parameter.name for parameter in model.parameters]
    for name, value in truth.items():
        if name not in names:
            raise unknown("parameter", name, names)
        _check(name, value)
    state = model.from_prior(rng, truth)
    ties = with_values(model.grid, model.predict(state, rng).replicate)
    return Simulation(ties, pd.Series(model.record(state)[:-1], pd.Index(names, name="parameter")))
