"""Fit a network's nodes and their names into a figure. All lengths are in points.

A name goes inside its node if every name fits there, and otherwise beside it. If the names would then
crowd out the edges, the nodes are numbered, and the legend names them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.labels import POINTS, longest_word, text_height, text_width, wrapped
from pathloom.analyses.core.layouts import Points, closest_pair, outward, xy

_MARGIN = 4
_RING_ROOM = 3.2
_LOOP_LABEL_ROOM = 5


@dataclass(frozen=True, slots=True, eq=False)
class Nodes:
    """Nodes and their labels in a box whose lower left corner is 0."""

    width: float
    height: float
    centres: Points
    radii: Floats
    away: Points
    """The direction of each node's loop."""
    loop: float
    """How far a loop reaches beyond its node."""
    scale: float
    """The length of the layout's unit."""
    placing: Literal["inside", "beside", "spokes", "numbers"]
    texts: Sequence[str]
    size: float
    """Of the font."""
    text_centres: Points
    text_halves: Points
    """Half of each label's width and height, before any turn."""


@dataclass(frozen=True, slots=True, eq=False)
class Room:
    """What is to be fitted, and into what."""

    layout: Points
    loops: Bools
    """Which nodes have a loop."""
    sizes: Floats
    """Each node's radius, as a multiple of the usual one."""
    width: float
    height: float | None

    def place(
        self,
        placing: Literal["inside", "beside", "spokes", "numbers"],
        texts: Sequence[str],
        size: float,
        radius: float,
    ) -> Nodes:
        """The layout at the largest scale at which the nodes, loops and labels stay in the box."""
        away = outward(self.layout)
        radii = radius * self.sizes
        loop = float(np.clip(0.75 * radius, 9.5, 14))
        halves = np.array([complex(text_width(text, size), text_height(text, size)) / 2 for text in texts])
        reach = radii + 2 + self.loops * (loop + _LOOP_LABEL_ROOM + 4 * np.abs(away.real))
        extents = halves
        shifts = np.zeros(len(texts), dtype=complex)
        if placing == "beside":
            # The label's side or corner that faces the node touches the end of the node's reach.
            square = away / np.maximum(np.abs(away.real), np.abs(away.imag))
            shifts = away * (reach + 1) + square.real * halves.real + 1j * square.imag * halves.imag
        elif placing == "spokes":
            shifts = away * (reach + halves.real)
            level = np.abs(away.real) + 1j * np.abs(away.imag)
            extents = halves.real * level + halves.imag * 1j * level.conj()
        # Each node has three boxes: itself, the end of its loop, and its label.
        middles = np.stack([0 * away, away * (reach - 9) * self.loops, shifts])
        spans = np.stack([(radii + 2) * (1 + 1j), self.loops * (10 + 9j), extents])
        xs, ys = xy(self.layout).T
        tallest = self.height or 1.15 * self.width
        scale = min(
            _largest_scale(xs, middles.real, spans.real, self.width),
            _largest_scale(ys, middles.imag, spans.imag, tallest),
            self.width / 2,
        )
        low = self.layout * scale + middles - spans
        high = self.layout * scale + middles + spans
        height = self.height or high.imag.max() - low.imag.min() + 2 * _MARGIN
        middle = complex(low.real.min() + high.real.max(), low.imag.min() + high.imag.max()) / 2
        centres = self.layout * scale - middle + complex(self.width, height) / 2
        return Nodes(
            self.width,
            height,
            centres,
            radii,
            away,
            loop,
            scale,
            placing,
            texts,
            size,
            centres + shifts,
            halves,
        )


def _largest_scale(places: Floats, middles: Floats, spans: Floats, room: float) -> float:
    """Along one axis: the boxes of every two nodes, however far they stick out, must fit in the room."""
    apart = places[:, None] - places
    free = room - 2 * _MARGIN - (middles + spans).max(axis=0)[:, None] + (middles - spans).min(axis=0)
    return max(float((free[apart > 1e-6] / apart[apart > 1e-6]).min(initial=np.inf)), 1)


def fit_nodes(room: Room, names: Sequence[str], *, numbered: bool = False) -> Nodes:
    """The first way to label the nodes that leaves the network legible."""
    gap = closest_pair(room.layout)
    side = min(room.width, room.height or room.width)
    numbers = [str(number) for number in range(1, len(names) + 1)]
    usual = float(np.clip(min(0.3 * gap * side * 0.4, 0.055 * side), 5.5, 17))
    plainest = room.place("numbers", numbers, float(np.clip(usual * room.sizes.min() * 0.85, 5, 8)), usual)
    if numbered:
        return plainest
    for nodes in _inside(room, names, usual):
        if nodes.radii.max() <= min(0.37 * gap * nodes.scale, max(0.115 * side, 21)) * max(
            room.sizes.min(), 1
        ):
            return nodes
    for nodes in _outside(room, names, min(usual, 9) if len(names) <= 16 else min(usual, 6)):
        share = nodes.scale / plainest.scale
        if (
            share >= 0.66 or (share >= 0.5 and gap * nodes.scale >= min(44, side / 6.5))
        ) and _labels_are_clear(nodes, gap):
            return nodes
    return plainest


def _inside(room: Room, names: Sequence[str], usual: float) -> Iterator[Nodes]:
    for size in (8, 7.5, 7, 6.5, 6):
        inches = max(*(longest_word(name, size) for name in names), 4.5 * size) / POINTS + 0.001
        texts = [wrapped(name, inches, size) for name in names]
        needed = np.array(
            [np.hypot(text_width(text, size), text_height(text, size) - size / 2) for text in texts]
        )
        radii = needed / 2 + _RING_ROOM
        if np.ptp(room.sizes):
            yield room.place("inside", texts, size, max(usual, (radii / room.sizes).max()))
        elif (radius := max(usual, radii.max())) * room.sizes[0] >= radii.max():
            yield room.place("inside", texts, size, radius)


def _outside(room: Room, names: Sequence[str], radius: float) -> Iterator[Nodes]:
    is_round = np.allclose(np.abs(room.layout), 1)
    for placing in ("beside", "spokes") if is_round and len(names) > 12 else ("beside",):
        for size in (8, 7, 6.5) if room.width > 4 * POINTS else (7, 6.5, 6):
            word = min(max(longest_word(name, size) for name in names), 0.3 * room.width) + 0.1
            for share in (0.19, 0.15, 0.11):
                inches = max(word, share * room.width) / POINTS
                yield room.place(placing, [wrapped(name, inches, size) for name in names], size, radius)


def _labels_are_clear(nodes: Nodes, gap: float) -> bool:
    """Whether no label touches another label or another node."""
    if nodes.placing == "spokes":
        return bool(2 * nodes.text_halves.imag.max() <= gap * (nodes.scale + nodes.radii.min()))
    others = ~np.eye(len(nodes.centres), dtype=bool)
    labels = nodes.text_centres[:, None], nodes.text_halves[:, None]
    on_labels = overlap(*labels, nodes.text_centres, nodes.text_halves + 2 + 0.5j)
    on_nodes = overlap(*labels, nodes.centres, (nodes.radii + 2) * (1 + 1j))
    return not ((on_labels | on_nodes) & others).any()


def overlap(
    centres: Points, halves: Points | complex, other_centres: Points, other_halves: Points | complex
) -> Bools:
    """Whether level boxes overlap. Each is given by its centre, and half of its width and height."""
    apart = centres - other_centres
    reach = np.asarray(halves + other_halves)
    return np.asarray((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag))
