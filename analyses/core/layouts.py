"""Where a network's states lie. Points of the plane are complex numbers, so that a turn is a product."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats
from pathloom.errors import InputError, listing

Points = NDArray[np.complexfloating[Any, Any]]

_STEPS = 120


def on_circle(count: int) -> Points:
    """Clockwise from the top. Two states lie side by side."""
    first = -1 if count == 2 else 1j
    return np.asarray(first * np.exp(-2j * np.pi * np.arange(count) / count))


def by_type(types: Sequence[str | None]) -> Points:
    """On a circle, with an arc for each type and a gap between the arcs. The first type is at the left."""
    codes, names = pd.factorize(np.array(types, dtype=object), sort=True, use_na_sentinel=False)
    slots = np.argsort(np.argsort(codes, kind="stable")) + codes
    middle = slots[codes == 0].mean()
    return np.asarray(-np.exp(-2j * np.pi * (slots - middle) / (len(codes) + len(names))))


def by_springs(weights: Floats) -> Points:
    """Strongly linked states lie close, by stress majorization (Gansner, Koren and North, 2004).

    Nothing is random: it starts from classical scaling, so the same weights give the same positions.
    """
    count = len(weights)
    strength = np.abs(weights) + np.abs(weights).T
    np.fill_diagonal(strength, 0)
    if count < 3 or not strength.any():
        return on_circle(count)
    with np.errstate(divide="ignore"):
        distance = (strength.max() / strength) ** 0.5
    np.fill_diagonal(distance, 0)
    for via in range(count):  # Floyd and Warshall's shortest paths
        distance = np.minimum(distance, distance[:, [via]] + distance[[via]])
    connected = np.isfinite(distance)
    distance[~connected] = 1.1 * distance[connected].max()
    distance /= distance.max()

    centring = np.eye(count) - 1 / count
    sizes, axes = np.linalg.eigh(-centring @ distance**2 @ centring / 2)
    axes = axes[:, -2:] * np.sqrt(np.abs(sizes[-2:]))
    axes *= np.where(np.arange(1, count + 1) ** 0.5 @ axes > 0, -1, 1)  # an eigenvector's sign is arbitrary
    points = axes[:, 1] + 1j * axes[:, 0] + 0.02 * on_circle(count)
    pull = 1 / (distance**2 + np.eye(count)) - np.eye(count)
    for _ in range(_STEPS):
        wanted = points + distance * _directions(points)
        points = (points + (pull * wanted).sum(axis=1) / pull.sum(axis=1)) / 2
    return _spread(points)


def _directions(points: Points) -> Points:
    """For each row's point, the unit vector towards it from each column's point."""
    apart = points[:, None] - points
    return np.asarray(apart / np.maximum(np.abs(apart), 1e-12))


def _spread(points: Points) -> Points:
    """The points in a disc of radius 1, pushed apart until there is room for nodes and edges."""
    room = min(1.45 / np.sqrt(len(points)), 1)
    points = points - points.mean()
    points /= np.abs(points).max()
    for _ in range(_STEPS):
        overlap = np.maximum(room - np.abs(points[:, None] - points), 0)
        points = points + 0.4 * (overlap * _directions(points)).sum(axis=1)
        points /= np.maximum(np.abs(points) / 1.1, 1)
    return np.asarray(points / np.abs(points).max())


def as_given(states: Sequence[str], positions: Mapping[str, Sequence[float]]) -> Points:
    """The user's positions, moved and scaled into a disc of radius 1."""
    if missing := [state for state in states if state not in positions]:
        raise InputError(f"layout has no position for {listing(missing)}. Give an x and a y for every state.")
    points = np.array([complex(*positions[state]) for state in states])
    if len(set(points.tolist())) < len(points):
        raise InputError("layout puts two states in the same position. Give each its own.")
    points -= points.mean()
    return np.asarray(points / (np.abs(points).max() or 1))


def outward(points: Points) -> Points:
    """For each point, the unit vector that leads away from the others, where its loop and its name go."""
    apart = np.abs(points[:, None] - points) + np.eye(len(points))
    push = (_directions(points) / apart**2).sum(axis=1)
    return np.asarray(np.where(np.abs(push) > 1e-9, push / np.maximum(np.abs(push), 1e-9), 1j))


def closest_pair(points: Points) -> float:
    """The least distance between two of the points, or 2 if there is only one."""
    return float(
        np.abs(points[:, None] - points)[np.triu_indices(len(points), 1)].min(
            initial=np.inf if len(points) > 1 else 2
        )
    )


def xy(points: Points) -> Floats:
    """The points with x and y along a last axis, as matplotlib takes them."""
    return np.stack([points.real, points.imag], axis=-1)
