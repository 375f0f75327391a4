"""Paint a network on axes that count in points. Like shapes are one collection, for speed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.layouts import Points, xy
from pathloom.analyses.core.palette import FAINT, INK, ink_on
from pathloom.analyses.network.arrows import Arrows, label_box
from pathloom.analyses.network.nodes import Nodes

DASHES = (0, (2.6, 1.6))


def paint_nodes(axes: Axes, nodes: Nodes, states: pd.DataFrame) -> None:
    """Discs of each state's `color`, in a `halo` and a `ring` if the frame has them, and their labels."""

    def discs(radii: Floats, colors: Any, zorder: float) -> None:
        shapes = EllipseCollection(
            2 * radii, 2 * radii, 0, units="xy", offsets=xy(nodes.centres), offset_transform=axes.transData
        )
        shapes.set(facecolor=colors, linewidth=0, zorder=zorder, clip_on=False)
        axes.add_collection(shapes, autolim=False)

    if "halo" in states:
        discs(nodes.radii + np.clip(0.3 * nodes.radii, 3, 5), states["halo"].tolist(), 0.5)
    inner = nodes.radii
    if "ring" in states:
        thickness = np.clip(0.11 * nodes.radii, 1.2, 2)
        inner = nodes.radii - thickness - 0.4
        discs(nodes.radii, FAINT, 4)
        turns = 1j * np.exp(-2j * np.pi * np.linspace(0, states["ring"].fillna(0).to_numpy(dtype=float), 24))
        wedges = xy(nodes.centres + np.vstack([0 * turns[0], turns]) * nodes.radii).transpose(1, 0, 2)
        axes.add_collection(
            PolyCollection(list(wedges), facecolors=INK, linewidths=0, zorder=4.1), autolim=False
        )
        discs(nodes.radii - thickness, "white", 4.2)
    discs(inner, states["color"].tolist(), 4.3)
    for centre, away, text, color in zip(
        nodes.text_centres, nodes.away, nodes.texts, states["color"], strict=True
    ):
        ink = ink_on(color) if nodes.placing in ("inside", "numbers") else INK
        style: dict[str, Any] = {}
        if nodes.placing == "spokes":
            style["rotation"] = np.degrees(np.angle(-away if away.real < -1e-9 else away))
        if nodes.placing in ("beside", "spokes") and abs(away.real) > 0.3:
            style["multialignment"] = "left" if away.real > 0 else "right"
        if nodes.placing == "beside":  # in a spring layout, edges may run beneath a name
            style["bbox"] = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}
        axes.text(
            centre.real,
            centre.imag,
            text,
            size=nodes.size,
            color=ink,
            ha="center",
            va="center",
            zorder=6,
            **style,
        )


def paint_arrows(axes: Axes, arrows: Arrows, edges: pd.DataFrame) -> None:
    """Edges in their `color`, paler the smaller their `size`, and perhaps `dashed`. The first lie on top."""
    if edges.empty:
        return
    strength = 0.3 + 0.7 * edges["size"].to_numpy(dtype=float)[:, None] ** 0.7
    colors = 1 - (1 - to_rgba_array(edges["color"].tolist())[:, :3]) * strength
    shafts = LineCollection(
        list(xy(arrows.shafts))[::-1],
        colors=colors[::-1],
        linewidths=arrows.widths[::-1].tolist(),
        linestyles=[DASHES if dashed else "solid" for dashed in edges["dashed"]][::-1],
        capstyle="butt",
    )
    axes.add_collection(shafts, autolim=False)
    directed = edges["directed"].to_numpy(dtype=bool)
    heads = PolyCollection(
        list(xy(arrows.heads[directed]))[::-1], facecolors=colors[directed][::-1], linewidths=0, zorder=3
    )
    axes.add_collection(heads, autolim=False)


def paint_labels(axes: Axes, places: Mapping[int, complex], texts: Sequence[str], size: float) -> None:
    """Each edge's text, on a white patch that breaks its line."""
    patches: list[Points] = []
    for edge, place in places.items():
        half = label_box(texts[edge], size)
        patches.append(place + np.array([half, -half.conjugate(), -half, half.conjugate()]))
        axes.text(
            place.real, place.imag - 0.36 * size, texts[edge], size=size, color=INK, ha="center", zorder=7
        )
    boxes = PolyCollection([xy(patch) for patch in patches], facecolors="white", linewidths=0, zorder=3.5)
    axes.add_collection(boxes, autolim=False)
