"""A smooth trend through points."""

import math

import numpy as np

from pathloom.analyses.arrays import Floats

_FEWEST_POINTS = 5
_KNOTS = 100


def loess(x: Floats, y: Floats, span: float) -> Floats:
    """Local quadratic regression with tricube weights (Cleveland, 1979), at each of the ascending `x`.

    It is exact at up to 200 knots and linear between them, and NaN where there are too few points.
    """
    if len(x) < _FEWEST_POINTS:
        return np.full(len(x), np.nan)
    knots = np.unique(x)
    if len(knots) > 2 * _KNOTS:
        knots = np.union1d(np.quantile(x, np.linspace(0, 1, _KNOTS)), np.linspace(x[0], x[-1], _KNOTS))
        # A knot inside a long pause would be fitted far from any point.
        knots = np.unique(x[np.searchsorted(x, knots).clip(max=len(x) - 1)])
    near = max(math.floor(span * len(x) + 1e-9), _FEWEST_POINTS)
    return np.asarray(np.interp(x, knots, [_fitted(x - knot, y, near) for knot in knots]))


def _fitted(offsets: Floats, y: Floats, near: int) -> float:
    distances = np.abs(offsets)
    radius = np.partition(distances, near - 1)[near - 1]
    if not radius:
        return float(y[distances == 0].mean())
    inside = distances < radius
    u = offsets[inside] / radius
    design = np.stack([np.ones(len(u)), u, u * u])
    weights = 1 - np.abs(u) * design[2]
    weighted = design * (weights * weights * weights)
    return float(np.linalg.lstsq(weighted @ design.T, weighted @ y[inside])[0][0])
