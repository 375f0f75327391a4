"""The structure of a network: its central states, its communities, its cliques and its main edges."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import pandas as pd

from pathloom.analyses.core.plot_options import Colors, FigSize
from pathloom.analyses.core.result import Result, for_each, warn
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.structure.centrality import measure_centralities
from pathloom.analyses.structure.cliques import Cliques, find_cliques
from pathloom.analyses.structure.communities import Communities, find_communities
from pathloom.analyses.structure.edge_betweenness import betweenness_network
from pathloom.analyses.structure.options import (
    EDGE_BETWEENNESS,
    CentralityOptions,
    CliqueOptions,
    CommunityOptions,
    EdgeBetweennessOptions,
    PruneOptions,
    SummaryOptions,
)
from pathloom.analyses.structure.pruning import prune_network
from pathloom.analyses.structure.summary import NetworkSummary, summarise
from pathloom.api.public import analysis, chosen, networks_in, public, require
from pathloom.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@public(CentralityOptions)
def centralities(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    *,
    measures: str | Sequence[str] = (),
    normalize: bool = False,
    loops: bool = False,
    invert: bool = True,
    unreachable: Literal["count", "ignore"] = "count",
) -> pd.DataFrame:
    """Measure how central each state is, by its strength, closeness, betweenness and more.

    By default self-loops are left out, and an edge's length is 1/weight, so a heavy edge is a short one.

    Parameters
    ----------
    network
        A network from `build_network`, or its groups.

    Returns
    -------
    DataFrame
        A column for each measure, indexed by state, or by group and state. NaN means that a measure is
        undefined for that state. `attrs["notes"]` holds any doubts about the result. With the measure
        edge_betweenness, which comes alone, the rows are edges.

    References
    ----------
    Closeness allows for unreachable states as Wasserman and Faust do. `betweenness_rsp` is from Kivimäki
    et al. (2016), and `clustering` is Zhang and Horvath's.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.centralities(net, measures="in_strength")["in_strength"].idxmax()
    'Read forum'
    """
    options = chosen(CentralityOptions, locals())
    networks = networks_in("centralities", network)
    if EDGE_BETWEENNESS in options.measures and len(options.measures) > 1:
        raise InputError("edge_betweenness has a row for each edge, and not each state. Ask for it alone.")
    result: Result
    if isinstance(networks, BaseNetwork):
        result = measure_centralities(networks, options)
    else:
        result = for_each(networks, lambda member: measure_centralities(member, options))
    warn(result.notes)
    frame = result.to_frame()
    frame = frame.set_index([name for name in ("group", "state", "source", "target") if name in frame])
    frame.attrs["notes"] = result.notes
    return frame


@public()
def plot_centralities(
    frame: pd.DataFrame,
    *,
    ax: "Axes | None" = None,
    title: str | None = None,
    figsize: FigSize | None = None,
    colors: Colors | None = None,
    ncols: int | None = None,
) -> "Figure":
    """Draw centralities as bars, with a panel for each measure and a colour for each state, group or type.

    Parameters
    ----------
    frame
        What `centralities` returned, or some of its rows and columns.
    ax
        The matplotlib axes to draw on, if the frame has one measure.
    title, figsize, colors, ncols
        As in `Result.plot`.

    Returns
    -------
    matplotlib.figure.Figure
        The 30 states that are highest in the first measure, from the top down. `savefig` saves it.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "work", "check"], ["work", "check", "plan"]])
    >>> figure = pathloom.plot_centralities(pathloom.centralities(net, measures="in_strength"))
    >>> [axes.get_title() for axes in figure.axes]
    ['in strength']
    """
    table = require("plot_centralities", frame, pd.DataFrame, "the frame from centralities").reset_index()
    if "state" not in table:
        raise InputError("plot_centralities takes the frame from centralities, and this frame has no states.")
    from pathloom.analyses.structure.plots import draw_centralities

    return draw_centralities(table).plot(ax, title=title, figsize=figsize, colors=colors, ncols=ncols)


@analysis(EdgeBetweennessOptions)
def edge_betweenness(network: BaseNetwork, /, *, invert: bool = True) -> Network:
    """Find the transitions that are bridges: those that many shortest paths between states take.

    Parameters
    ----------
    network
        A network of events from `build_network`. Its groups give a result for each.

    Returns
    -------
    Network
        A network in which an edge weighs the sum, over all ordered pairs of states, of its share of their
        shortest paths. Self-loops weigh 0. It can be drawn, and given to `permutation` or
        `bootstrap_network`, unless it comes from a pruned network or `invert` is off.

    Examples
    --------
    On the line A → B → C → D, the middle edge lies on four paths.

    >>> import pathloom
    >>> bridges = pathloom.edge_betweenness(pathloom.build_network([list("ABCD"), list("ABCDD")]))
    >>> bridges.to_frame()["weight"].tolist()
    [3.0, 4.0, 3.0]
    """
    return betweenness_network(network, chosen(EdgeBetweennessOptions, locals()))


@analysis(CommunityOptions)
def communities(
    network: BaseNetwork,
    /,
    *,
    method: Literal["auto", "optimal", "fast_greedy", "louvain", "leiden"] = "auto",
    negative: Literal["absolute", "ignore"] = "absolute",
    resolution: float = 1.0,
    seed: int = 0,
) -> Communities:
    """Find communities: sets of states that lead to each other more than to the rest.

    The search maximises the modularity of the weights added to their transpose, so direction plays no part.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Communities
        `membership` numbers each state's community from 1, and `to_frame()` has a row for each state. If
        `modularity_without_loops` is below 0.3, the communities are not clearly set apart.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["ask", "reply"] * 5 + ["quiz", "retry"] * 5] * 2)
    >>> found = pathloom.communities(net)
    >>> net.states, found.membership.tolist()
    (('ask', 'quiz', 'reply', 'retry'), [1, 2, 1, 2])
    """
    return find_communities(network, chosen(CommunityOptions, locals()))


@analysis(CliqueOptions)
def cliques(
    network: Network,
    /,
    *,
    size: int = 2,
    threshold: float = 0.0,
    either_direction: bool = False,
    sum_weights: bool = False,
) -> Cliques:
    """Find cliques: sets of states in which every pair is linked.

    By default a pair is linked if its edges in both directions reach the threshold. Self-loops play no part.

    Parameters
    ----------
    network
        A network of events from `build_network`. Its groups give a result for each.

    Returns
    -------
    Cliques
        Every set of exactly `size` states, also those within a larger clique. `cliques` lists their states,
        and `to_frame()` has a row for each, with the mean weight of its edges.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.cliques(net, size=2, threshold=0.3).cliques
    [('Feedback', 'Quiz'), ('Post', 'Read forum'), ('Reading', 'Video')]
    """
    return find_cliques(network, chosen(CliqueOptions, locals()))


@analysis(PruneOptions)
def prune(
    network: Network,
    /,
    *,
    method: Literal["threshold", "lowest", "disparity"] = "threshold",
    threshold: float = 0.1,
    lowest: float = 0.05,
    alpha: float = 0.05,
    connected: bool = True,
) -> Network:
    """Remove a network's light edges, so that its main ones stand out.

    Parameters
    ----------
    network
        A network of events from `build_network`. Its groups give a result for each.

    Returns
    -------
    Network
        A copy in which the removed edges weigh zero. The other weights are unchanged, so rows no longer sum
        to 1. Resampling the copy keeps the same edges.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["read", "quiz"] * 5 + ["quiz"]] * 2)
    >>> net.weights.tolist()
    [[0.2, 0.8], [1.0, 0.0]]
    >>> pathloom.prune(net, threshold=0.5).weights.tolist()
    [[0.0, 0.8], [1.0, 0.0]]
    """
    return prune_network(network, chosen(PruneOptions, locals()))


@analysis(SummaryOptions)
def network_summary(network: BaseNetwork, /, *, loops: bool = False, invert: bool = True) -> NetworkSummary:
    """Describe a network as a whole: its density, reciprocity, centralization and mean distance.

    Density and reciprocity rise with the amount of data, since a longer log meets more of the rare steps.

    Parameters
    ----------
    network
        A network of transitions or of co-occurrence, from `build_network`. Its groups give a result for each.

    Returns
    -------
    NetworkSummary
        Each measure is a field, and a row of `to_frame()`. `plot()` is a histogram of the weights.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "do", "check", "do", "plan"]])
    >>> summary = pathloom.network_summary(net)
    >>> summary.n_edges, round(summary.density, 2), summary.reciprocity
    (4, 0.67, 1.0)
    """
    return summarise(network, chosen(SummaryOptions, locals()))
