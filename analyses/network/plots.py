"""A network as this field draws it: coloured states, curved arrows, loops, and rings for the first state."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.path import Path

from pathloom.analyses.core import layouts
from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.labels import POINTS, display_name, number_label
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import BLUE, INK, MUTED, PALE, RED, hue
from pathloom.analyses.core.panels import panels
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.arrows import Arrows, place_labels, route
from pathloom.analyses.network.nodes import Room, fit_nodes
from pathloom.analyses.network.painting import DASHES, paint_arrows, paint_labels, paint_nodes
from pathloom.errors import InputError, listing, unknown

MOST_STATES = 40
MOST_LABELS = 60
MOST_CLIQUES = 6
MOST_NEAREST = 5
_HAIRLINE = 0.12
"""The size of every edge that is not significant. The largest of them is often just the noisiest."""
_UNDERLAY = "#b08fc7"
_VARIABLE = "#dbe7f3"


@dataclass(frozen=True, slots=True, eq=False)
class _Graph:
    """What one panel tells the others, so that all have the same positions, widths and minimum."""

    states: pd.DataFrame
    edges: pd.DataFrame


@adjustable("minimum", "layout", "colors", "node_size", "labels", "digits")
def draw_network(
    style: Style,
    states: pd.DataFrame,
    edges: pd.DataFrame,
    *,
    meaning: str = "weight",
    signs: Sequence[str] = ("positive", "negative"),
    ring: str = "share of first states",
    minimum: float | None = None,
    survey: bool = False,
    springs: pd.DataFrame | None = None,
    key: Sequence[Artist] = (),
) -> Drawing:
    """Draw states and the edges between them.

    `states` has `state`, and perhaps `initial` (drawn as a ring, which `ring` explains) and `community` or
    `type`. `edges` has `source`, `target`, `directed`, and a `weight` that `meaning` names. It may also have:

    - `value`, whose sign colours the edge in place of the weight's. `signs` explain the two colours.
    - `label`, a text to write in place of the weight.
    - `stable` or `significant`. The edge is dashed where that is false. One that is not significant is
      also a hairline, whatever its weight.
    - `scale`, the weight that gets the widest line, if not the heaviest.
    - `underlay`, which is true for co-occurrences that are drawn beneath the transitions.

    `minimum` is the default of that option. A `survey` has a spring layout, and variables of one colour.
    `springs` are the edges that a spring layout follows, if not those of the result's network.
    """
    if states.empty:
        return message("There are no states to show.")
    own = _Graph(states, _with_defaults(edges))
    graphs = [peer for peer in style.peers if isinstance(peer, _Graph)] or [own]
    all_states = pd.concat([graph.states for graph in graphs]).drop_duplicates("state")
    all_edges = pd.concat([graph.edges for graph in graphs], keys=range(len(graphs)), names=["panel", None])
    shown_states = _busiest(all_states, all_edges)
    names = pd.Index(shown_states["state"])
    all_edges = _among(all_edges, names)
    width = style.width(min(max(2.9 + 0.2 * len(names), 4.0), PAGE))

    least = next((given for given in (style.minimum, minimum) if given is not None), None)
    if least is None:
        least = _default_minimum(all_edges, len(names), width)
    to_scale = all_edges[~all_edges["hairline"]]
    heaviest = to_scale["strength"].groupby(to_scale["underlay"]).max()
    # Unless the user says otherwise, a significant edge is shown however faint it is.
    visible = partial(_visible, least=least, heaviest=heaviest, spare_significant=style.minimum is None)
    candidates = _among(own.edges, names)
    shown = visible(candidates)
    all_shown = visible(all_edges) if len(graphs) > 1 else shown
    looped = all_shown[all_shown["source"] == all_shown["target"]]

    marks, state_key = _state_marks(style, own.states, all_states, names, survey=survey)
    community_key: list[Artist] = []
    if "community" in states and not survey:
        shown = shown.assign(color=_community_colors(states, shown))
        community_key.append(line(MUTED, "between communities", linewidth=1.2))
    sizes, size_key = _node_sizes(style, names, own.edges, graphs)
    if springs is None and style.network is not None and set(names) <= set(style.network.states):
        springs = style.network.edge_frame()  # so that every drawing of a network has the same positions
    room = Room(
        _layout(
            style, shown_states, all_edges if springs is None or len(graphs) > 1 else springs, survey=survey
        ),
        names.isin(looped["source"]),
        sizes,
        width * POINTS,
        style.height and style.height * POINTS,
    )
    titles = _state_names(style, names, all_states["state"])
    nodes = fit_nodes(room, titles, numbered=style.labels == "numbers")
    thickest = float(np.clip(nodes.scale / 34, 1.8, 3.6)) * (1 if len(names) <= 16 else 0.75)
    text_size = (
        7 if nodes.scale > 110 and len(names) <= 12 else 6.5 if nodes.scale > 70 and len(names) <= 16 else 6
    )
    largest = float(own.edges["scale"].max() if "scale" in own.edges else heaviest.get(False, 0))
    largest_labelled = max([largest, *all_shown.loc[all_shown["hairline"], "strength"]])

    @cache
    def geometry() -> tuple[Arrows, list[str], dict[int, complex]]:
        """The arrows, their texts and the texts' places. They are found only if this is the size drawn."""
        widths = 0.35 + thickest * shown["size"].to_numpy() * np.where(shown["underlay"], 1.8, 1)
        arrows = route(nodes, *_ends(shown, names), shown["directed"].to_numpy(dtype=bool), widths)
        texts = [] if style.labels == "states" else _edge_texts(shown, style.digits, largest_labelled)
        return arrows, texts, place_labels(nodes, arrows, texts[:MOST_LABELS], text_size)

    def fill(axes: Axes) -> None:
        axes.set(aspect="equal", xlim=(0, nodes.width), ylim=(0, nodes.height))
        axes.set_axis_off()
        arrows, texts, places = geometry()
        paint_arrows(axes, arrows, shown)
        paint_nodes(axes, nodes, marks)
        paint_labels(axes, places, texts, text_size)

    def note() -> str:
        _, texts, places = geometry()
        unlabelled = sum(map(bool, texts)) - len(places)
        hidden = len(candidates) - len(shown)
        limit = f"{'±' * bool((all_edges['weight'] < 0).any())}{least:g}"
        if len(graphs) > 1:  # one sentence serves all the panels
            faint = f"Edges weaker than {limit} are hidden." * (len(all_shown) < len(all_edges))
            crowded = "Labels are left out where there is no room." * bool(texts)
        else:
            faint = f"Hidden: {counted(hidden, 'edge')} weaker than {limit}." * bool(hidden)
            crowded = f"No room for {counted(unlabelled, 'label')}." * bool(unlabelled)
        busiest = first_of(len(names), len(all_states), "variables" if survey else "states", "busiest")
        return sentences(busiest, faint, crowded, "There are no edges." * own.edges.empty)

    legend = [*_edge_key(all_shown, meaning, signs, largest, thickest), *key]
    if "ring" in marks:
        arc = Path.arc(-150, 90)
        legend.append(
            dot(INK, f"ring: {ring}", marker=arc, markersize=7, fillstyle="none", markeredgewidth=1.4)
        )
    legend += [*size_key, *state_key, *community_key]
    if nodes.placing == "numbers":
        numbered = zip(nodes.texts, titles, marks["color"], strict=True)
        legend = [
            *(dot(color, f"{number} {title}", markersize=6) for number, title, color in numbered),
            *legend,
        ]
    return Drawing.on_axes(
        width,
        nodes.height / POINTS,
        fill,
        key=legend,
        note=note,
        name=_describe(len(names), shown, meaning, survey=survey),
        in_points=True,
        shared=own,
    )


def draw_difference(
    states: pd.DataFrame,
    edges: pd.DataFrame,
    names: Sequence[str],
    *,
    every: bool = False,
    survey: bool = False,
) -> Drawing:
    """The edges whose `diff` is `significant`. With `every` the others too, and if none is, the nearest."""
    pooled = edges[["source", "target"]].assign(weight=edges[["weight_a", "weight_b"]].abs().sum(axis=1))
    edges = edges[edges["diff"].fillna(0) != 0]
    found = edges["significant"].fillna(False).astype(bool)
    shown = edges[["source", "target", "directed"]].assign(weight=edges["diff"], significant=found)
    signs = [f"more in {name}" for name in names]
    draw = partial(draw_network, states, meaning="difference", signs=signs, survey=survey, springs=pooled)
    if every:
        return draw(shown)
    if not found.any():
        ranks = edges.assign(effect_size=-edges["effect_size"].abs()).sort_values(["p", "effect_size"])
        nearest = shown.loc[ranks.index[:MOST_NEAREST]]
        which = f"Shown: the {len(nearest)} of {len(shown):,} with the smallest p-values."
        note = sentences("No difference is significant.", which * (len(nearest) < len(shown)))
        return draw(nearest, minimum=0).noting(note)
    hidden = f"Only the significant differences are shown: {found.sum():,} of {len(found):,}."
    return draw(shown[found], minimum=0).noting("" if found.all() else hidden)


def draw_cliques(states: pd.DataFrame, edges: pd.DataFrame, cliques: pd.DataFrame) -> Drawing:
    """The cliques of highest `mean_weight`, each as a small network."""
    if cliques.empty:
        return message("There are no cliques.")
    strongest = cliques.nlargest(MOST_CLIQUES, "mean_weight")
    between = edges.loc[edges["source"] != edges["target"], ["source", "target", "weight", "directed"]]
    between = between.assign(
        scale=max(_among(between, members)["weight"].max() for members in strongest["states"])
    )
    palette = Style().state_colors(states["state"])
    drawings = {}
    for number, members in zip(strongest["clique"], strongest["states"], strict=True):
        inside = states.loc[states["state"].isin(members), ["state", "initial"]]
        colored = inside.assign(color=inside["state"].map(palette))
        drawings[f"Clique {number}"] = draw_network(colored, _among(between, members), minimum=0)
    return panels(drawings, share=False).noting(
        first_of(len(strongest), len(cliques), "cliques", "strongest")
    )


def _with_defaults(edges: pd.DataFrame) -> pd.DataFrame:
    """The edges with `underlay`, `hairline`, and `strength`, which is the absolute weight."""
    underlay = edges["underlay"].to_numpy(dtype=bool) if "underlay" in edges else False
    edges = edges.assign(underlay=underlay, strength=edges["weight"].astype(float).abs()).reset_index(
        drop=True
    )
    passed = _passed(edges)
    edges["hairline"] = ~passed if passed is not None and passed.name == "significant" else False
    return edges[edges["strength"].notna() & ~(edges["underlay"] & (edges["source"] == edges["target"]))]


def _among(edges: pd.DataFrame, states: "pd.Index[str] | Sequence[str]") -> pd.DataFrame:
    return edges[edges["source"].isin(states) & edges["target"].isin(states)]


def _ends(edges: pd.DataFrame, names: "pd.Index[str]") -> tuple[Ints, Ints]:
    return names.get_indexer(pd.Index(edges["source"])), names.get_indexer(pd.Index(edges["target"]))


def _busiest(states: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """As many states as a figure holds, in their own order."""
    if len(states) <= MOST_STATES:
        return states
    flow = edges["count"] if "count" in edges else edges["strength"]
    arriving = flow.groupby(edges["target"]).sum().reindex(states["state"], fill_value=0)
    return states[states["state"].isin(arriving.nlargest(MOST_STATES).index)]


def _default_minimum(edges: pd.DataFrame, n_states: int, width: float) -> float:
    """A round weight that hides the faint edges, and those beyond what a figure of this width can show.

    Faint is below a tenth of the heaviest edge between two states, and for probabilities at most 0.05.
    """
    edges = edges[~edges["underlay"]]
    between = edges.loc[edges["source"] != edges["target"], "strength"]
    if not between.any():
        return 0
    heaviest = between.max()
    most = int(min(max(4 * n_states, 30), 13 * width, 80))
    ranks = edges["strength"].groupby(level="panel").rank(method="first", ascending=False)
    beyond = edges.loc[ranks > most, "strength"].to_numpy().max(initial=0)
    least = max(min(heaviest / 10, 0.05 if heaviest <= 1 else np.inf), min(beyond, heaviest))
    step = 10.0 ** math.floor(math.log10(least) - 0.7)
    step = step if least / step < 10 else 5 * step
    return float(f"{math.floor(least / step + 1e-9) * step:.2g}")


def _visible(
    edges: pd.DataFrame, least: float, heaviest: "pd.Series[float]", *, spare_significant: bool
) -> pd.DataFrame:
    """The edges to draw, heaviest first, each with its `size` up to 1, its `color`, and whether `dashed`."""
    scale = edges["scale"] if "scale" in edges else edges["underlay"].map(heaviest).astype(float)
    size = (edges["strength"] / scale).fillna(0).mask(edges["hairline"], _HAIRLINE)
    passed = _passed(edges)
    negative = edges["value" if "value" in edges else "weight"] < 0
    edges = edges.assign(
        size=size,
        color=np.where(edges["underlay"], _UNDERLAY, np.where(negative, RED, BLUE)),
        dashed=False if passed is None else ~passed,
        directed=edges["directed"].astype(bool) & ~edges["underlay"],
    )
    # Co-occurrences are on another scale, so the minimum holds for them as a share of their heaviest.
    kept = np.where(edges["underlay"], size >= least / (heaviest.get(False) or 1), edges["strength"] >= least)
    if spare_significant and passed is not None and passed.name == "significant":
        kept |= passed.to_numpy()
    return edges[kept].sort_values(
        ["underlay", "dashed", "size", "strength"], ascending=[True, True, False, False], kind="stable"
    )


def _passed(edges: pd.DataFrame) -> "pd.Series[bool] | None":
    """The column `significant` or `stable`, if there is one."""
    name = next((name for name in ("significant", "stable") if name in edges), None)
    return edges[name].eq(True).fillna(False).astype(bool) if name else None


def _edge_texts(edges: pd.DataFrame, digits: int | None, largest: float) -> list[str]:
    if "label" in edges:
        texts = [display_name(text).replace("$", r"\$") for text in edges["label"].fillna("")]
    else:
        texts = [number_label(weight, digits, largest) for weight in edges["weight"]]
    return ["" if underlay else text for text, underlay in zip(texts, edges["underlay"], strict=True)]


def _layout(style: Style, states: pd.DataFrame, edges: pd.DataFrame, *, survey: bool) -> layouts.Points:
    names = pd.Index(states["state"])
    layout = style.layout or ("spring" if survey else "type" if "type" in states else "circle")
    if isinstance(layout, dict):
        return layouts.as_given(list(names), layout)
    if layout == "circle":
        return layouts.on_circle(len(names))
    if layout == "type":
        if "type" not in states:
            raise InputError(
                "layout type needs states that have types. Build with node_types, or use circle or spring."
            )
        return layouts.by_type(states["type"].tolist())
    edges = _among(edges, names)
    weights = np.zeros((len(names), len(names)))
    np.add.at(weights, _ends(edges, names), edges["weight"].abs().to_numpy())
    return layouts.by_springs(weights)


def _state_marks(
    style: Style, own: pd.DataFrame, everyone: pd.DataFrame, names: "pd.Index[str]", *, survey: bool
) -> tuple[pd.DataFrame, list[Artist]]:
    """Each state's `color`, `ring` and `halo`, and the legend of its community or type."""
    states = own.set_index("state").reindex(names)
    marks = pd.DataFrame({"color": names.map(style.state_colors(everyone["state"]))}, index=names)
    if "color" in states and not style.colors:
        marks["color"] = states["color"].fillna(marks["color"])
    if "initial" in states and states["initial"].notna().any():
        marks["ring"] = states["initial"]
    family = next((column for column in ("community", "type") if column in states), None)
    codes, families = pd.factorize(states[family] if family else pd.Series(np.nan, names), sort=True)
    tints = [hue(code, PALE) if code >= 0 else _VARIABLE for code in codes.tolist()]
    filled = survey and not style.colors
    if filled:
        marks["color"] = tints
    elif family:
        marks["halo"] = [tint if code >= 0 else "white" for tint, code in zip(tints, codes, strict=True)]
    hollow: dict[str, Any] = {} if filled else {"fillstyle": "none", "markeredgewidth": 2.2}
    labels = [f"community {name:g}" if family == "community" else str(name) for name in families]
    return marks, [dot(hue(code, PALE), label, markersize=6.5, **hollow) for code, label in enumerate(labels)]


def _community_colors(states: pd.DataFrame, edges: pd.DataFrame) -> list[str]:
    """An edge within a community has its colour, and one between two is grey."""
    codes = dict(zip(states["state"], pd.factorize(states["community"], sort=True)[0].tolist(), strict=True))
    ends = zip(edges["source"].map(codes), edges["target"].map(codes), strict=True)
    return [hue(source) if source == target >= 0 else MUTED for source, target in ends]


def _state_names(style: Style, names: "pd.Index[str]", known: "pd.Series[str]") -> list[str]:
    renamed = style.labels if isinstance(style.labels, dict) else {}
    for state in renamed.keys() - set(known) - set(getattr(style.network, "states", ())):
        raise unknown("state", state, known, "It is named in labels.")
    return [renamed.get(state, state) for state in names]


def _node_sizes(
    style: Style, names: "pd.Index[str]", edges: pd.DataFrame, graphs: Sequence[_Graph]
) -> tuple[Floats, list[Artist]]:
    """Each node's radius as a multiple of the usual one, and the legend of what it shows."""
    chosen = style.node_size or 1.0
    if isinstance(chosen, float):
        return np.full(len(names), chosen), []

    def strengths(edges: pd.DataFrame) -> Floats:
        between = edges[(edges["source"] != edges["target"]) & ~edges["underlay"]]
        totals = between["strength"].groupby(between["target"]).sum().reindex(names, fill_value=0)
        leaving = between["strength"].groupby(between["source"]).sum().reindex(names, fill_value=0)
        if not between["directed"].all():
            return np.asarray(totals + leaving, dtype=float)
        return np.asarray(totals if chosen == "in_strength" else leaving, dtype=float)

    if isinstance(chosen, dict):
        if missing := [state for state in names if state not in chosen]:
            raise InputError(f"node_size has no number for {listing(missing)}. Give one for every state.")
        values = np.array([chosen[state] for state in names])
        largest = values.max()
        label = "the given value"
    else:
        values = strengths(edges)
        largest = max(strengths(graph.edges).max() for graph in graphs)
        label = chosen.replace("_", "-")
    sizes = 1.3 * np.sqrt(0.15 + 0.85 * values / (largest or 1))
    return sizes, [dot(MUTED, f"area grows with {label}", markersize=7)]


def _edge_key(
    edges: pd.DataFrame, meaning: str, signs: Sequence[str], largest: float, thickest: float
) -> list[Artist]:
    if edges.empty:
        return []
    negative = edges["value" if "value" in edges else "weight"] < 0
    signed = negative.any() or tuple(signs) != ("positive", "negative")
    passed = _passed(edges)
    ink = MUTED if signed else BLUE
    sample = float(f"{largest if largest == 1 else largest * 0.75:.1g}")
    label = (
        meaning
        if "label" in edges
        else f"{meaning} {sample:,g}"
        if sample < 1e5
        else f"{meaning} {sample:,.0f}"
    )
    key: list[Artist] = [
        line(ink, label, linewidth=0.35 + thickest * sample / (largest or 1), solid_capstyle="butt")
    ]
    if edges["hairline"].all():  # no width stands for a weight
        key.clear()
    if signed:
        present = ((BLUE, signs[0], ~negative), (RED, signs[1], negative))
        key += [line(color, sign, linewidth=2) for color, sign, among in present if among.any()]
    if passed is not None:
        word = passed.name
        key += [line(ink, str(word), linewidth=1.2)] * bool(passed.any() and not passed.all())
        thickness = 0.35 + thickest * _HAIRLINE if edges["hairline"].any() else 1.2
        key += [line(ink, f"not {word}", linewidth=thickness, linestyle=DASHES)] * (not passed.all())
    if edges["underlay"].any():
        key.append(line(_UNDERLAY, "co-occurrence", linewidth=3))
    return key


def _describe(n_states: int, edges: pd.DataFrame, meaning: str, *, survey: bool) -> str:
    """The network in words, for a screen reader."""
    text = (
        f"Network of {counted(n_states, 'variable' if survey else 'state')} and {counted(len(edges), 'edge')}"
    )
    if len(edges) and edges["hairline"].all():
        return f"{text}, none of them significant"
    edges = edges[~edges["hairline"]]
    strongest = [
        f"{display_name(source)} {'to' if directed else 'with'} {display_name(target)}"
        for source, target, directed in edges[["source", "target", "directed"]].head(3).to_numpy()
    ]
    return f"{text}, strongest by {meaning}: {'; '.join(strongest)}" if strongest else text
