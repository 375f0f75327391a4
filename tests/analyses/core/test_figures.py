"""Figures: their geometry as matplotlib renders it, their options, and their colours."""

import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import pathloom
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.labels import plain, wrapped
from pathloom.analyses.core.marks import draw_edge_intervals
from pathloom.analyses.core.palette import BLUE, RED, STATE_PALETTE, STRONG
from pathloom.analyses.core.plot_options import PlotOptions
from pathloom.analyses.network.plots import draw_difference, draw_network

WORDS = [
    "adapt",
    "cohesion",
    "consensus",
    "coregulate",
    "discuss",
    "emotion",
    "monitor",
    "plan",
    "quiz",
    "read",
    "synthesis",
    "video",
]
SENTENCES = [
    f"A {thing} has been {done}." for thing in WORDS[:10] for done in ("viewed", "uploaded", "graded")
]


def log(states, groups=1):
    rng = np.random.default_rng(1)
    steps = rng.dirichlet(np.full(len(states), 3 / len(states)), len(states)).cumsum(axis=1)
    walks = [np.arange(60) % len(states)]
    for _ in range(15):
        walks.append((steps[walks[-1], :-1] < rng.random((60, 1))).sum(axis=1))
    actors = np.repeat(np.arange(60), 16)
    return pd.DataFrame(
        {"actor": actors, "action": np.take(states, np.ravel(walks, "F")), "week": actors % groups}
    )


def network(states, groups=1):
    by = {"by": "week"} if groups > 1 else {}
    return pathloom.build_network(log(states, groups), actor="actor", action="action", **by)


@pytest.fixture(scope="module")
def net():
    return network(WORDS[:4])


def rendered_texts(figure):
    """Each visible text, with its box in points."""
    figure.set_dpi(72)
    FigureCanvasAgg(figure).draw()
    hidden = {
        text
        for axes in figure.axes
        if not axes.axison
        for axis in (axes.xaxis, axes.yaxis)
        for text in axis.findobj(Text)
    }
    texts = {text for text in figure.findobj(Text) if text.get_visible() and text.get_text()} - hidden
    return [(text, text.get_window_extent()) for text in texts]


def words_on(figure):
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    texts += [text for axes in figure.axes for text in axes.texts]
    return " | ".join(text.get_text().replace("\n", " ") for text in texts)


def discs(axes):
    return [shapes for shapes in axes.collections if isinstance(shapes, EllipseCollection)][-1]


def shafts(axes):
    return next(shapes for shapes in axes.collections if isinstance(shapes, LineCollection))


@pytest.mark.parametrize(
    ("states", "layout"),
    [
        (WORDS[:6], "circle"),
        (WORDS, "circle"),
        (WORDS, "spring"),
        (SENTENCES[:6], "circle"),
        (SENTENCES, "circle"),
    ],
)
def test_in_one_column_names_are_whole_and_no_text_overlaps_or_leaves_the_figure(states, layout):
    figure = network(states).plot(
        figsize=3.4, layout=layout, title="A title that is too long for one line of a column"
    )
    texts = rendered_texts(figure)
    assert figure.get_figwidth() == 3.4
    assert all(state in words_on(figure) for state in states)
    for text, box in texts:
        assert figure.bbox.padded(0.5).contains(*box.min), text
        assert figure.bbox.padded(0.5).contains(*box.max), text
    # A text's box includes the room for letters that it may not have, which is about a point on each side.
    for (one, box), (other, other_box) in itertools.combinations(texts, 2):
        assert not box.padded(0, -1).overlaps(other_box.padded(0, -1)), (one, other)


def test_each_weight_lies_on_its_own_edge_and_on_no_other():
    edges = network(WORDS[:9]).to_frame().query("weight > 0.08").sort_values("weight", kind="stable")
    edges = edges.assign(directed=True, weight=edges["weight"] + np.arange(len(edges)) * 1e-6)
    edges["label"] = [str(100 + number) for number in range(len(edges))]
    (axes,) = draw_network(pd.DataFrame({"state": WORDS[:9]}), edges, minimum=0).plot().axes
    along = np.linspace(0, 24, 500)
    curves = [np.interp(along, np.arange(25), shaft @ [1, 1j]) for shaft in shafts(axes).get_segments()]
    labels = [text for text in axes.texts if text.get_text().isdigit()]
    assert len(labels) >= 0.9 * len(edges)
    for text in labels:
        own = int(text.get_text()) - 100  # the edges are drawn from the lightest up
        middle = complex(*text.get_position()) + 0.36j * text.get_size()
        distances = np.abs(np.array(curves) - middle).min(axis=1)
        assert distances.argmin() == own
        assert distances[own] < 12  # at most half of the label away, where it lies beside its edge
        assert np.delete(distances, own).min() > 3


def test_faint_edges_are_hidden_and_counted():
    edges = pd.DataFrame(
        {"source": list("AABC"), "target": list("BCCA"), "weight": [0.97, 0.03, 1, 1], "directed": True}
    )
    drawing = draw_network(pd.DataFrame({"state": list("ABC")}), edges)
    assert "Hidden: 1 edge weaker than 0.05." in words_on(drawing.plot())
    assert len(shafts(drawing.plot().axes[0]).get_segments()) == 3
    everything = drawing.plot(minimum=0, digits=3)
    assert "Hidden" not in words_on(everything)
    assert ".030" in words_on(everything)


def test_a_significant_edge_is_not_hidden_as_faint():
    edges = pd.DataFrame(
        {"source": list("AB"), "target": list("BA"), "weight": [0.9, -0.01], "directed": True}
    )
    drawing = draw_network(pd.DataFrame({"state": list("AB")}), edges.assign(significant=[False, True]))
    assert len(shafts(drawing.plot().axes[0]).get_segments()) == 2


def test_seven_groups_fit_a_page_with_shared_positions_colours_and_scale():
    groups = network(WORDS[:4], groups=7)
    figure = groups.plot(labels=False, layout="spring")
    assert figure.get_figwidth() <= 7.01
    assert figure.get_figheight() <= 10
    per_weight = []
    for axes, member in zip(figure.axes, groups.values(), strict=True):
        assert np.array_equal(discs(axes).get_offsets(), discs(figure.axes[0]).get_offsets())
        assert [to_hex(color) for color in discs(axes).get_facecolor()] == list(member.colors().values())
        per_weight.append((max(shafts(axes).get_linewidth()) - 0.35) / member.weights.max())
    assert per_weight == pytest.approx([per_weight[0]] * 7)
    assert sum(text.get_text() == "n = 9 sequences" for text in figure.findobj(Text)) >= 4


def test_a_state_keeps_its_colour_and_place_in_every_figure(net):
    entropy = pathloom.transition_entropy(net).plot().axes[0]
    bars = {
        name.get_text(): to_hex(bar.get_facecolor())
        for name, bar in zip(entropy.get_yticklabels(), entropy.patches, strict=True)
    }
    assert bars == net.colors()

    def shape(result):
        points = discs(result.plot(layout="spring").axes[0]).get_offsets() @ [1, 1j]
        return (points - points[0]) / abs(points[1] - points[0])

    assert shape(pathloom.entropy_network(net, scaling="surprisal")).tolist() == pytest.approx(
        shape(net).tolist()
    )


def test_the_options_of_a_network_take_effect(net):
    places = {"adapt": (0, 0), "cohesion": (2, 0), "consensus": (2, 1), "coregulate": (0, 1)}
    sizes = pd.Series([1, 4, 1, 1], WORDS[:4])
    figure = net.plot(
        layout=places, colors={"adapt": "gold"}, node_size=sizes, labels={"adapt": "Fit"}, figsize=(5, 3)
    )
    nodes = discs(figure.axes[0])
    (x0, y0), (x1, y1), (_, y2), _ = nodes.get_offsets()
    assert figure.get_size_inches().tolist() == [5, 3]
    assert (y1, x1 - x0) == pytest.approx((y0, 2 * (y2 - y1)))
    assert to_hex(nodes.get_facecolor()[0]) == to_hex("gold")
    assert nodes.get_widths().argmax() == 1
    assert "Fit" in words_on(figure)


@pytest.mark.parametrize("kind", ["network", "heatmap"])
def test_it_draws_on_the_callers_axes(net, kind):
    figure = Figure(figsize=(7, 3.5))
    left, right = figure.subplots(1, 2)
    assert net.plot(kind, ax=right, title="Mine") is figure
    assert figure.axes == [left, right]
    assert right.collections
    assert right.bbox.height > 0.4 * figure.bbox.height
    assert right.get_title() == "Mine"
    assert not left.has_data()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"minimun": 0.1}, "Did you mean 'minimum'"),
        ({"ncols": 2}, "ncols does not apply"),
        ({"kind": "heatmap", "layout": "spring"}, "layout does not apply"),
        ({"kind": "heat"}, "Did you mean 'heatmap'"),
        ({"layout": "round"}, "circle, spring, type"),
        ({"layout": "type"}, "node_types"),
        ({"layout": {"adapt": (0, 0)}}, "no position for 'cohesion'"),
        ({"colors": {"adopt": "red"}}, "Did you mean 'adapt'"),
        ({"colors": "reed"}, "'reed' is not a colour"),
        ({"colors": ["red", "blue"]}, "2 colours for 4 states"),
        ({"node_size": 300}, "from 0.2 to 3"),
        ({"figsize": (800, 600)}, "inches"),
        ({"ax": "left"}, "one matplotlib Axes"),
    ],
)
def test_a_wrong_option_is_refused_in_words(net, options, words):
    with pytest.raises(pathloom.InputError, match=words):
        net.plot(**options)


def test_a_grid_refuses_one_axes():
    with pytest.raises(pathloom.InputError, match="several panels"):
        network(WORDS[:3], groups=2).plot(ax=Figure().subplots())


def test_the_text_of_a_flag_means_the_same_as_the_keyword():
    typed = PlotOptions(figsize="7x4", colors="a=red, b=#00f", layout="a=0 1,b=1 0", node_size="1.5")
    assert typed == PlotOptions(
        figsize=(7, 4), colors={"a": "red", "b": "#00f"}, layout={"a": (0, 1), "b": (1, 0)}, node_size=1.5
    )


def test_files_are_fit_for_print_and_an_svg_has_a_name(net, tmp_path):
    figure = net.plot(figsize=2)
    figure.savefig(tmp_path / "a.png")
    figure.savefig(tmp_path / "a.pdf")
    with Image.open(tmp_path / "a.png") as image:
        assert image.width == 600
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    svg = ET.fromstring(net.drawing().svg())
    assert svg.get("role") == "img"
    assert svg.get("aria-label").startswith("Network of 4 states")


def differences(significant):
    """Of 36 edges, the later have the larger differences and the larger p-values."""
    edges = pd.DataFrame(itertools.product("ABCDEF", repeat=2), columns=["source", "target"])
    sizes = np.linspace(0.1, 0.9, len(edges))
    edges = edges.assign(weight_a=sizes, weight_b=0, diff=sizes, p=sizes, effect_size=1, directed=True)
    return edges.assign(ci_lower=0, ci_upper=1, significant=edges.index < significant)


def widths_of(figure):
    [shafts] = [shapes for shapes in figure.axes[0].collections if isinstance(shapes, LineCollection)]
    return sorted(shafts.get_linewidths(), reverse=True)


def test_a_difference_that_may_be_chance_is_a_hairline_however_large():
    states = pd.DataFrame({"state": list("ABCDEF")})
    nothing = draw_difference(states, differences(0), "ab").plot()
    assert len(set(widths_of(nothing))) == 1
    assert widths_of(nothing)[0] < 1
    assert "No difference is significant. Shown: the 5 of 36 with the smallest p-values" in words_on(nothing)
    assert ".10" in words_on(nothing)
    assert ".90" not in words_on(nothing)

    widest, *others = widths_of(draw_difference(states, differences(1), "ab", every=True).plot())
    assert widest > 3 * max(others)


def test_large_differences_that_may_be_chance_do_not_crowd_out_a_findings_interval():
    figure = draw_edge_intervals(differences(1), "diff", "Difference", passed="significant").plot()
    assert "A → A" in [label.get_text() for label in figure.axes[0].get_yticklabels()]


def test_a_heat_map_has_sources_in_rows_diverges_and_pales():
    cells = pd.DataFrame(
        {"source": list("AAB"), "target": list("ABA"), "z": [2, -2, 2], "significant": [True, True, False]}
    )
    figure = draw_heatmap(cells, "z").plot()
    (own, onward), (pale, _) = figure.axes[0].collections[0].get_array()[..., :3]
    assert (to_hex(own), to_hex(onward)) == (BLUE, RED)
    assert pale.min() > 0.7
    assert "not significant" in words_on(figure)


def test_a_heat_map_with_no_room_for_numbers_dots_its_significant_cells():
    cells = pd.DataFrame({"source": list("ABCDEFGHIJKLMNOP"), "target": "B", "z": 2.5})
    figure = draw_heatmap(cells.assign(significant=cells["source"] == "C"), "z").plot()
    assert figure.axes[0].collections[1].get_offsets().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    "text", ["A submission has been submitted.", "x" * 90, "path/to_some-thing", "日本語" * 9]
)
def test_a_label_wraps_and_loses_no_letter(text):
    for label in (plain(text, 12), wrapped(text, 0.6)):
        assert "\n" in label
        assert "".join(label.split()) == "".join(text.split())


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def least_difference(colors, vision):
    """The CIE 1976 difference of the two closest colours. About 2.3 is just noticeable."""
    rgb = np.array([to_rgb(color) for color in colors])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = np.clip(linear @ np.transpose(vision), 0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2))


@pytest.mark.parametrize("vision", VISIONS.values(), ids=VISIONS)
def test_the_colours_stay_apart_for_colour_blind_readers(vision):
    assert least_difference(STATE_PALETTE[:18], vision) > 15
    assert least_difference(STATE_PALETTE, vision) > 10
    assert least_difference(STRONG, vision) > 15
    assert least_difference([BLUE, RED], vision) > 50


def test_observed_ties_are_drawn_by_network_with_nobody_named():
    pairs = pd.DataFrame(
        {
            "network": list("xxxy"),
            "sender": ["ann", "bo", "bo", "cy"],
            "receiver": ["bo", "ann", "di", "ed"],
            "tie": 1,
        }
    )
    ties = pathloom.read_ties(pairs)
    figure = ties.plot()
    assert [len(shafts(axes).get_segments()) for axes in figure.axes] == [2, 1]
    assert [axes.get_title() for axes in figure.axes] == ["x\nn = 3", "y\nn = 2"]
    (axes,) = ties.plot("matrix", networks="x").axes
    assert axes.images[0].get_array().tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


def test_a_comparison_puts_each_side_on_its_own_axis():
    test = pathloom.permutation(network(WORDS[:3], groups=2), iterations=50, seed=1)
    points = np.concatenate([dots.get_offsets() for dots in test.plot("weights").axes[0].collections])
    assert sorted(points.tolist()) == sorted(test.to_frame()[["weight_b", "weight_a"]].to_numpy().tolist())
