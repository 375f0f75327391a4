"""The curves of a network's edges, their heads, and the places of their labels. All lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, Ints
from pathloom.analyses.core.labels import text_width
from pathloom.analyses.core.layouts import Points
from pathloom.analyses.network.nodes import Nodes, overlap

_SAMPLES = 25
_DETOURS = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.27, 0.35, -0.05, -0.1, -0.15, -0.2, -0.27])
"""How far an edge may bow to pass a node, as shares of its length. Positive is towards the middle."""
_ALONG = np.array(sorted(np.linspace(0.06, 0.96, 37), key=lambda share: abs(share - 0.62)))
"""Where on its edge a label may lie. The first are preferred."""


@dataclass(frozen=True, slots=True, eq=False)
class Arrows:
    shafts: Points
    """Edges × samples, from the source's rim to the base of the head."""
    heads: Points
    """Edges × the three corners. An edge with no direction has a head of no size."""
    widths: Floats
    loops: Bools


def route(nodes: Nodes, sources: Ints, targets: Ints, directed: Bools, widths: Floats) -> Arrows:
    """Each edge as a parabola that clears the other nodes. Opposite arrows bow to opposite sides."""
    loops = sources == targets
    head_lengths = directed * np.minimum(3.2 + 1.7 * widths, np.where(loops, 0.5 * nodes.loop, np.inf))
    shafts = np.empty((len(sources), _SAMPLES), dtype=complex)
    tips = np.empty(len(sources), dtype=complex)
    shafts[loops], tips[loops] = _loops(nodes, sources[loops], head_lengths[loops])
    rest = ~loops
    shafts[rest], tips[rest] = _parabolas(
        nodes, sources[rest], targets[rest], directed[rest], head_lengths[rest]
    )
    back = (shafts[:, -1] - tips) * 1.12 * directed  # a little over the shaft, so that no seam shows
    heads = tips[:, None] + back[:, None] * np.array([0, 1 + 0.42j, 1 - 0.42j])
    return Arrows(shafts, heads, widths, loops)


def _loops(nodes: Nodes, at: Ints, head_lengths: Floats) -> tuple[Points, Points]:
    """The part of a small circle that lies outside the node."""
    rim = nodes.radii[at] + 0.5
    radius = 0.62 * nodes.loop
    middle = rim + nodes.loop - radius
    # The law of cosines gives the angle at which the two circles cross.
    crossing = np.arccos(np.clip((rim**2 - middle**2 - radius**2) / (2 * middle * radius), -1, 1))
    angles = np.linspace(crossing, -crossing + head_lengths / radius, _SAMPLES)
    points = nodes.centres[at] + nodes.away[at] * (
        middle + radius * np.exp(1j * np.vstack([angles, -crossing]))
    )
    return points[:-1].T, points[-1]


def _parabolas(
    nodes: Nodes, sources: Ints, targets: Ints, directed: Bools, head_lengths: Floats
) -> tuple[Points, Points]:
    start = nodes.centres[sources]
    chord = nodes.centres[targets] - start
    length = np.abs(chord)
    own_side = 1j * chord / length * np.clip(0.06 * length, 5, 11) * directed
    bow = own_side + _detours(nodes, sources, targets, own_side)

    def at(share: Floats) -> Points:
        return np.asarray(start + chord * share + 4 * share * (1 - share) * bow)

    def share_within(distance: Floats, end: int) -> Floats:
        """The share of the curve that lies within a distance of its start (0) or its end (1)."""
        share = np.minimum(distance / length, 0.49)
        for _ in range(3):
            share = np.minimum(share * distance / np.abs(at(np.abs(end - share)) - start - end * chord), 0.49)
        return share

    rim = nodes.radii[targets] + directed
    first = share_within(nodes.radii[sources], 0)
    last = 1 - share_within(rim + head_lengths, 1)
    return at(np.linspace(first, last, _SAMPLES)).T, at(1 - share_within(rim, 1))


def _detours(nodes: Nodes, sources: Ints, targets: Ints, own_side: Points) -> Points:
    """The least bow with which an edge, and the edge that runs opposite to it, pass all the other nodes."""
    start = nodes.centres[np.minimum(sources, targets)]
    chord = nodes.centres[np.maximum(sources, targets)] - start
    to_middle = nodes.centres.mean() - (start + chord / 2)
    inward = 1j * chord * np.where((to_middle / chord).imag < -1e-9, -1, 1)
    share = np.linspace(0.08, 0.92, 19)[:, None]
    numbers = np.arange(len(nodes.centres))
    is_end = (numbers == sources[:, None]) | (numbers == targets[:, None])
    best = np.zeros(len(sources), dtype=complex)
    most_room = np.full(len(sources), -np.inf)
    for detour in _DETOURS:
        blocked = np.flatnonzero(most_room < 4)
        bows = detour * inward[blocked] + np.array([1, -1])[:, None, None] * own_side[blocked]
        points = start[blocked] + chord[blocked] * share + 4 * share * (1 - share) * bows
        gaps = np.abs(points[..., None] - nodes.centres).min(axis=(0, 1)) - nodes.radii
        room = np.where(is_end[blocked], np.inf, gaps).min(axis=1)
        better = blocked[room > most_room[blocked]]
        best[better] = detour * inward[better]
        most_room[blocked] = np.maximum(most_room[blocked], room)
    return best


def _along(shaft: Points, shares: Floats) -> Points:
    return np.asarray(np.interp(shares, np.linspace(0, 1, _SAMPLES), shaft))


def label_box(text: str, size: float) -> complex:
    """Half of the width and the height of an edge's label."""
    return complex(text_width(text, size) / 2 + 0.7, 0.42 * size + 0.4)


def place_labels(nodes: Nodes, arrows: Arrows, texts: Sequence[str], size: float) -> dict[int, complex]:
    """A place on its own edge for each text that has one, by the edge's number. Earlier edges choose first.

    A label covers no node, name, arrowhead or other label, and no other edge runs through its middle. Of
    such places it takes the one that the least of other edges touches. On an edge that is too short
    or too crowded, the label lies right beside it, where no other edge touches it.
    """
    lengths = np.abs(np.diff(arrows.shafts)).sum(axis=1)
    traces = [
        _along(shaft, np.linspace(0, 1, int(length / 1.5) + 2))
        for shaft, length in zip(arrows.shafts, lengths, strict=True)
    ]
    points = np.concatenate([np.zeros(0, dtype=complex), *traces])
    edge_of_point = np.repeat(np.arange(len(traces)), [len(trace) for trace in traces])
    head_sizes = np.abs(arrows.heads[:, 0] - arrows.heads[:, 1])
    taken = arrows.heads.mean(axis=1)[head_sizes > 0]
    taken_halves = 0.3 * head_sizes[head_sizes > 0] * (1 + 1j)
    if nodes.placing == "beside":
        taken = np.append(taken, nodes.text_centres)
        taken_halves = np.append(taken_halves, nodes.text_halves)

    def best_of(spots: Points, edge: int, half: complex, *, untouched: bool) -> complex | None:
        to_nodes = spots[:, None] - nodes.centres
        gaps = np.hypot(
            np.maximum(np.abs(to_nodes.real) - half.real, 0), np.maximum(np.abs(to_nodes.imag) - half.imag, 0)
        )
        is_free = (gaps > nodes.radii).all(axis=1) & ~overlap(spots[:, None], half, taken, taken_halves).any(
            axis=1
        )
        is_free &= np.abs(spots.real - nodes.width / 2) + half.real <= nodes.width / 2
        spots = spots[is_free]
        if not len(spots):
            return None
        low = complex(spots.real.min(), spots.imag.min())
        high = complex(spots.real.max(), spots.imag.max())
        near = overlap(points, half + 3 + 3j, np.array((low + high) / 2), (high - low) / 2) & (
            edge_of_point != edge
        )
        apart = spots[:, None] - points[near]
        widths = arrows.widths[edge_of_point[near]]
        touched = overlap(apart, half + 1 + 1j, np.array(0j), 0j) @ widths
        crossed = touched > 0 if untouched else (np.abs(apart) < half.imag + widths / 2).any(axis=1)
        return None if crossed.all() else complex(spots[np.argmin(np.where(crossed, np.inf, touched))])

    places = {}
    for edge, text in enumerate(texts):
        if not text:
            continue
        half = label_box(text, size)
        shaft = arrows.shafts[edge]
        spots = _loop_spots(nodes, shaft, half) if arrows.loops[edge] else _along(shaft, _ALONG)
        place = best_of(spots, edge, half, untouched=False)
        if place is None and not arrows.loops[edge]:
            place = best_of(_side_spots(shaft, half, arrows.widths[edge]), edge, half, untouched=True)
        if place is not None:
            places[edge] = place
            taken = np.append(taken, place)
            taken_halves = np.append(taken_halves, half + 1.2 + 1j)
    return places


def _side_spots(shaft: Points, half: complex, width: float) -> Points:
    """Places right beside an edge, first on the side to which it bows."""
    side = 1j * np.exp(1j * np.angle(shaft[-1] - shaft[0]))
    reach = _extent(half, side) + width / 2
    shifts = side * np.array([reach, reach + 1.5, -reach, -reach - 1.5])
    return np.asarray(shifts[:, None] + _along(shaft, _ALONG)).ravel()


def _extent(half: complex, direction: complex) -> float:
    """How far a box reaches from its centre in a direction."""
    return half.real * abs(direction.real) + half.imag * abs(direction.imag)


def _loop_spots(nodes: Nodes, shaft: Points, half: complex) -> Points:
    """Just beyond the far end of a loop, so that the loop still shows; or else on that end."""
    node = np.argmin(np.abs(nodes.centres - shaft[0]) - nodes.radii)
    reach = (
        nodes.radii[node]
        + nodes.loop
        + np.array([0.7, 0.9, 1.1, 1.3, 0.45, 0.2, 0]) * _extent(half, nodes.away[node])
    )
    spots = nodes.centres[node] + nodes.away[node] * reach
    # A long text at the side of the figure moves in, over its loop.
    inside = np.clip(spots.real, half.real + 0.5, nodes.width - half.real - 0.5)
    return np.asarray(inside + 1j * spots.imag)
