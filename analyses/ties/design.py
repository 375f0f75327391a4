"""The outcome and the covariates of a model, for every pair, checked."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.data.ties import Columns, Ties
from pathloom.analyses.ties.grid import Grid
from pathloom.analyses.ties.options import ModelOptions, RegressionOptions
from pathloom.errors import InputError, listing, unknown
from pathloom.notes import Note, Plain

MAX_LEVELS = 20
FEW_NETWORKS = 5
FAR_MEAN = 10
USUAL_SD = (0.02, 10)
Named = Iterator[tuple[str, Floats]]


def check_sizes(ties: Ties, dimensions: int) -> None:
    least = max(3, dimensions + 1)
    if small := [name for name, size in zip(ties.networks, ties.sizes, strict=True) if size < least]:
        raise InputError(
            f"A network needs at least {least} actors here, and these have fewer: {listing(small)}. "
            "Leave them out, or list their other actors in a table of nodes."
        )


def outcome(grid: Grid, family: str, options: ModelOptions, notes: list[str]) -> Floats:
    """The tie of each pair: NaN where it is missing, and for the second of two undirected pairs."""
    absent = options.absent or ("missing" if family == "continuous" else "zero")
    y = np.where(
        grid.modelled, grid.listed(grid.ties.value, "The tie", 0 if absent == "zero" else np.nan), np.nan
    )
    seen = ~np.isnan(y)
    if family != "continuous":
        wrong = seen & ((y < 0) | (y != np.round(y)) | ((y > 1) & (family == "binary")))
        if wrong.any():
            first = np.flatnonzero(wrong)[0]
            allowed = "0 or 1" if family == "binary" else "a whole number from 0 up"
            raise InputError(
                f"The tie from {grid.name(first)} is {y[first]:g}, but must be {allowed}. Recode it, leave "
                "it empty if it is missing, or fit an HLSM of another family: ordinal, count or continuous."
            )
    unlisted = np.isinf(grid.listed(grid.ties.value, "The tie", np.inf)[grid.modelled]).sum()
    if unlisted and options.absent is None and family in ("continuous", "ordinal"):
        other = "zero" if absent == "missing" else "missing"
        notes.append(
            Note(
                "{unlisted:,} pairs are not listed and count as {absent}. If that is wrong, set absent to "
                "{other}.",
                unlisted=unlisted,
                absent=Plain(absent),
                other=Plain(other),
            )
        )
    if not seen.any():
        notes.append(Note("Every tie is missing, so the fit is the prior."))
        return y
    low, high = grid.extremes(y)
    if flat := [name for name, varies in zip(grid.ties.networks, low < high, strict=True) if not varies]:
        notes.append(
            Note(
                "The ties of {networks} do not vary (empty, complete or missing), so their estimates rest "
                "on the prior.",
                networks=flat,
            )
        )
    return y


def column(columns: Columns, name: str, kind: str) -> NDArray[Any]:
    if name not in columns:
        hint = "Give each name by itself, repeating the option." if "," in name else ""
        raise unknown(kind, name, columns, hint if columns else f"These ties have no {kind}s.")
    return columns[name]


def _numeric(name: str, values: NDArray[Any]) -> Named:
    """Numbers as they are; text as an indicator for each value but the first in the alphabet."""
    if values.dtype != object:
        yield name, values
        return
    codes, levels = pd.factorize(values, sort=True)
    numbers = pd.to_numeric(pd.Series(levels), errors="coerce").notna().to_numpy()
    if numbers.any() and not numbers.all():
        raise InputError(
            f"{name!r} mixes numbers with text: {listing(levels[~numbers], 3)}. Correct those cells, or "
            "leave them empty if they are missing."
        )
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise InputError(
            f"{name!r} is text with {len(levels):,} different values ({listing(levels, 3)}). A covariate "
            f"needs numbers, or from 2 to {MAX_LEVELS} categories."
        )
    for code, level in enumerate(levels[1:], 1):
        yield f"{name}={level}", np.where(codes < 0, np.nan, codes == code)


def per_network(grid: Grid, values: Floats) -> Floats | None:
    """The one value that each network's pairs have, or None if they differ within a network."""
    low, high = grid.extremes(values)
    return None if (low < high).any() else low


def pair_covariate(grid: Grid, name: str) -> Named:
    ties = grid.ties
    if name in ties.network_columns and name not in ties.pair_columns:
        yield from _network_covariate(grid, name)
        return
    if name in ties.actor_columns and name not in ties.pair_columns:
        raise InputError(
            f"{name!r} describes actors. Give it to sender_covariates, receiver_covariates, same or "
            "difference."
        )
    for label, values in _numeric(name, column(ties.pair_columns, name, "tie covariate")):
        yield label, grid.listed(values, repr(label))


def _network_covariate(grid: Grid, name: str) -> Named:
    ties = grid.ties
    found = column({**ties.actor_columns, **ties.pair_columns, **ties.network_columns}, name, "covariate")
    for label, values in _numeric(name, found):
        if name in ties.network_columns:
            level: Floats | None = values
        elif name in ties.pair_columns:
            level = per_network(grid, grid.listed(values, repr(label)))
        else:
            level = per_network(grid, values[grid.pairs[0]])
        if level is None:
            raise InputError(f"{name!r} varies within a network, so it cannot be a network covariate.")
        if np.isnan(level).any():
            without = listing(np.array(ties.networks)[np.isnan(level)])
            raise InputError(
                f"{name!r} is missing for the networks {without}. Fill it in, or leave them out."
            )
        yield label, level[grid.network]


def _actor_covariates(grid: Grid, options: RegressionOptions) -> Named:
    (sender, receiver) = grid.pairs
    columns = grid.ties.actor_columns
    sides = {
        "sender": (options.sender_covariates, sender),
        "receiver": (options.receiver_covariates, receiver),
    }
    for side, (names, actor) in sides.items():
        for name in names:
            for label, values in _numeric(name, column(columns, name, "node attribute")):
                if grid.directed:
                    yield f"{side}_{label}", values[actor]
                elif side == "sender" or name not in options.sender_covariates:
                    yield f"sum_{label}", values[sender] + values[receiver]
    for name in options.same:
        codes = pd.factorize(column(columns, name, "node attribute"))[0]
        known = np.minimum(codes[sender], codes[receiver]) >= 0
        yield f"same_{name}", np.where(known, codes[sender] == codes[receiver], np.nan)
    for name in options.difference:
        if (values := column(columns, name, "node attribute")).dtype == object:
            raise InputError(f"{name!r} holds text, so it has no difference. Give it to same instead.")
        yield f"difference_{name}", np.abs(values[sender] - values[receiver])


def _named(grid: Grid, options: ModelOptions) -> Named:
    if isinstance(options, RegressionOptions):
        for name in options.covariates:
            yield from pair_covariate(grid, name)
        yield from _actor_covariates(grid, options)
    for name in options.network_covariates:
        yield from _network_covariate(grid, name)


def require_known(grid: Grid, y: Floats, name: str, values: Floats) -> None:
    if len(gaps := np.flatnonzero(np.isnan(values) & ~np.isnan(y))):
        raise InputError(
            f"{name!r} is missing for {len(gaps):,} pairs whose tie is known, such as {grid.name(gaps[0])}. "
            "Fill it in, or leave those ties empty. A pair that is not listed is a tie of 0 and needs its "
            "covariates too, unless absent is set to missing."
        )


def covariates(grid: Grid, y: Floats, options: ModelOptions, notes: list[str]) -> dict[str, Floats]:
    """Each covariate by pair. It may be NaN only where the tie is missing."""
    found: dict[str, Floats] = {}
    seen = ~np.isnan(y)
    for name, values in _named(grid, options):
        if name in found or name == "intercept":
            raise InputError(f"The model has two terms named {name!r}. Give it once, or rename a column.")
        require_known(grid, y, name, values)
        known = values[seen] if seen.any() else values[~np.isnan(values)]
        if not len(known) or np.ptp(known) == 0:
            notes.append(
                Note(
                    "{term!r} is constant, so the data cannot tell its effect from the intercept.",
                    term=noted(name),
                )
            )
        elif options.standardize and len(np.unique(known)) > 2:
            values = (values - known.mean()) / known.std()
        else:
            values = _centred(name, values, known, options, notes)
        if _separates(known, y[seen]):
            notes.append(
                Note(
                    "{term!r} separates the ties from the other pairs, so only the prior limits its effect.",
                    term=noted(name),
                )
            )
        found[name] = values
    return found


def noted(term: str) -> str:
    """A term for a note. It may always be shown, unless it holds a network's name or a column's value."""
    return term if "[" in term or "=" in term else Plain(term)


def _centred(name: str, values: Floats, known: Floats, options: ModelOptions, notes: list[str]) -> Floats:
    """Far from 0, a slope needs a huge intercept, which its prior forbids. Centring keeps its unit."""
    mean = known.mean()
    sd = known.std()
    far = abs(mean) > FAR_MEAN
    centring = far and options.center and getattr(options, "intercept", None) is None
    if centring:
        notes.append(
            Note(
                "{term!r} is centred, so the intercept is that at its mean, {mean:.4g}.",
                term=noted(name),
                mean=mean,
            )
        )
    if (far and not centring) or (len(np.unique(known)) > 2 and not USUAL_SD[0] <= sd <= USUAL_SD[1]):
        notes.append(
            Note(
                "{term!r} has a mean of {mean:.3g} and an SD of {sd:.3g}, and the priors suit values near 1. "
                "Set standardize, or rescale it.",
                term=noted(name),
                mean=mean,
                sd=sd,
            )
        )
    return values - mean if centring else values


def chosen_effects(
    grid: Grid, columns: Mapping[str, Floats], asked: str, notes: list[str], *, held_intercept: bool = False
) -> str:
    """The effects to fit, where auto is settled.

    A covariate of whole networks has only as many cases as there are networks. Without random intercepts,
    every pair would count as a case of its own, and its interval would be far too narrow.
    """
    levels = {name: per_network(grid, values) for name, values in columns.items()}
    of_networks = [
        name
        for name, level in levels.items()
        if level is not None and len(set(level[np.isfinite(level)])) > 1
    ]
    effects = asked
    if asked == "auto":
        effects = "intercept" if of_networks and not held_intercept else "fixed"
    n_networks = len(grid.ties.networks)
    if effects in ("random", "intercept"):
        if n_networks < 2:
            raise InputError("Random effects need at least 2 networks. Set effects to fixed.")
        if n_networks < FEW_NETWORKS:
            notes.append(
                Note(
                    "With only {count} networks, the prior decides how much effects vary among them.",
                    count=n_networks,
                )
            )
    if of_networks and (effects == "fixed" or held_intercept):
        notes.append(
            Note(
                "{term!r} describes whole networks, and this model gives them all one intercept, so its "
                "interval is too narrow. Leave effects and intercept at their defaults.",
                term=noted(of_networks[0]),
            )
        )
    return effects


def _separates(values: Floats, y: Floats) -> bool:
    if not len(y) or np.ptp(values) == 0 or (y.min(), y.max()) != (0, 1):
        return False
    tied = values[y > 0]
    untied = values[y == 0]
    return bool(tied.min() >= untied.max() or tied.max() <= untied.min())
