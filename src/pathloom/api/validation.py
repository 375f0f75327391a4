"""How far a network can be trusted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Concatenate, Literal, ParamSpec, Protocol, cast, overload

from pathloom.analyses.core.result import Grouped
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.surveys.model import AssociationNetwork
from pathloom.analyses.validation.assessment import Assessment, assess_network
from pathloom.analyses.validation.bootstrap import bootstrap
from pathloom.analyses.validation.centrality_intervals import CentralityIntervals, bootstrap_centralities
from pathloom.analyses.validation.dropping import (
    Casedrop,
    CentralityStability,
    drop_for_edges,
    drop_for_states,
)
from pathloom.analyses.validation.intervals import Bootstrap, SignedBootstrap
from pathloom.analyses.validation.options import (
    AssessOptions,
    BootstrapOptions,
    CasedropOptions,
    CentralityIntervalOptions,
    ReliabilityOptions,
    StabilityOptions,
)
from pathloom.analyses.validation.reliability import Reliability, split_half
from pathloom.api.public import analysis, chosen

P = ParamSpec("P")


@analysis(AssessOptions)
def assess(
    network: BaseNetwork,
    /,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    undefined: Literal["fail", "omit"] = "fail",
    cells: Literal["present", "all"] = "present",
    measures: str | Iterable[str] | None = (),
    node_correlation: Literal["pearson", "spearman", "kendall"] = "spearman",
    max_order: int = 3,
) -> Assessment:
    """Run four checks on a network, and say in plain words what may be claimed from it.

    The checks are `network_reliability` (it passes if r > 0.95), `casedrop_reliability` and
    `centrality_stability` (CS > 0.5), and `markov_order_test` (order 1 within actors). A survey's network has
    no order, so it gets the first three. With too few units nothing is assessable. If the order of events
    plays no part, every check fails, however steady the weights are.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Assessment
        `passed` is True if every check passes, and `conclusion` sums them up. `to_frame()` has a row for each
        check, with its `verdict` (pass, fail or not assessable) and the `claim` that it allows.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.assess(net, iterations=100, seed=1).to_frame()[["level", "verdict"]]
               level verdict
    0  whole network    pass
    1     edge ranks    pass
    2     node ranks    fail
    3          model    pass
    """
    return assess_network(network, chosen(AssessOptions, locals()))


class _BootstrapAnalysis(Protocol[P]):
    """The type of `bootstrap_network`, whose result for a survey's network has more to offer."""

    __name__: str

    @overload
    def __call__(
        self, network: AssociationNetwork, /, *args: P.args, **kwargs: P.kwargs
    ) -> SignedBootstrap: ...
    @overload
    def __call__(self, network: BaseNetwork, /, *args: P.args, **kwargs: P.kwargs) -> Bootstrap: ...
    @overload
    def __call__(
        self, network: Mapping[str, BaseNetwork], /, *args: P.args, **kwargs: P.kwargs
    ) -> Grouped[Bootstrap]: ...


def _bootstrap_analysis(function: Callable[Concatenate[BaseNetwork, P], Bootstrap]) -> _BootstrapAnalysis[P]:
    return cast("_BootstrapAnalysis[P]", analysis(BootstrapOptions)(function))


@_bootstrap_analysis
def bootstrap_network(
    network: BaseNetwork,
    /,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    alpha: float = 0.05,
    ci_method: Literal["percentile", "expanded", "basic"] = "expanded",
    inference: Literal["stability", "threshold"] = "stability",
    consistency_range: Sequence[float] = (0.75, 1.25),
    edge_threshold: float | None = None,
) -> Bootstrap:
    """Give each edge a confidence interval, by resampling whole actors.

    Every option of the network is applied again to each resample. A `stable` edge is a precise one, which
    is no test of significance: with enough data, every edge of pure noise is stable.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Bootstrap
        `ci_lower`, `ci_upper` and `stable` are states × states, with the source in the row. `to_frame()` has
        a row for each edge. A survey's network gives a `SignedBootstrap`, in which an edge is stable if its
        interval excludes zero.

    Notes
    -----
    The default interval is the percentile interval, widened to reach the exact limits of a share or a count
    at the edge's effective sample size (Korn and Graubard). `ci_method="percentile"`, `unit="sequence"` and
    `min_units=2` give the procedure of the R packages tna and Nestimate.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> edges = pathloom.bootstrap_network(net, seed=1).to_frame().set_index(["source", "target"])
    >>> edges.loc[("Quiz", "Feedback"), ["weight", "ci_lower", "ci_upper"]].astype(float).round(2).tolist()
    [0.41, 0.36, 0.46]
    """
    return bootstrap(network, chosen(BootstrapOptions, locals()))


@analysis(ReliabilityOptions)
def network_reliability(
    network: BaseNetwork,
    /,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    undefined: Literal["fail", "omit"] = "fail",
    cells: Literal["present", "all"] = "present",
    split: float = 0.5,
) -> Reliability:
    """Split-half reliability: whether two random halves of the actors give the same edge weights.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Reliability
        `correlation` is Pearson's, between the weights of the two halves. It and the absolute differences
        `mean_abs_dev`, `median_abs_dev` and `max_abs_dev` each have a `mean` and an `sd` over the splits.

    Notes
    -----
    `unit="sequence"`, `cells="all"`, `undefined="omit"` and `min_units=2` give the procedure of the R
    package Nestimate.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> round(pathloom.network_reliability(net, iterations=200, seed=1).correlation.mean, 2)
    0.97
    """
    return split_half(network, chosen(ReliabilityOptions, locals()))


@analysis(CasedropOptions)
def casedrop_reliability(
    network: BaseNetwork,
    /,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    undefined: Literal["fail", "omit"] = "fail",
    cells: Literal["present", "all"] = "present",
    drop: float | Iterable[float] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    threshold: float = 0.7,
    certainty: float = 0.95,
    correlation: Literal["pearson", "spearman", "kendall"] = "spearman",
    include_diagonal: bool = False,
) -> Casedrop:
    """Check whether the ranking of edges holds when growing shares of the actors are dropped.

    The edge weights of each subsample are correlated with those of the full data.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Casedrop
        `cs`, the stability coefficient, is the largest share that can be dropped while `certainty` of the
        subsamples keep a correlation of `threshold`. It is 0 if no share can, and None if it cannot be
        assessed. `to_frame()` has a row for each share dropped.

    Notes
    -----
    `unit="sequence"`, `cells="all"`, `undefined="omit"` and `min_units=2` give the procedure of the R
    package Nestimate.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.casedrop_reliability(net, iterations=200, seed=1).cs
    0.9
    """
    return drop_for_edges(network, chosen(CasedropOptions, locals()))


@analysis(StabilityOptions)
def centrality_stability(
    network: BaseNetwork,
    /,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    undefined: Literal["fail", "omit"] = "fail",
    drop: float | Iterable[float] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    threshold: float = 0.7,
    certainty: float = 0.95,
    correlation: Literal["pearson", "spearman", "kendall"] = "pearson",
    measures: str | Iterable[str] | None = (),
    loops: bool = False,
    invert: bool = True,
    unreachable: Literal["count", "ignore"] = "count",
) -> CentralityStability:
    """Check whether the centralities of states hold when growing shares of the actors are dropped.

    The centralities of each subsample are correlated with those of the full data. One outstanding state keeps
    Pearson's correlation high, so use `correlation="spearman"` before you rank states, as `assess` does.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    CentralityStability
        `cs` maps each measure to its stability coefficient: the largest share that can be dropped while
        `certainty` of the subsamples keep a correlation of `threshold`. It is None for a measure that cannot
        be assessed. `to_frame()` has a row for each measure and share dropped.

    Notes
    -----
    `unit="sequence"`, `undefined="omit"` and `min_units=2` resample as the R packages tna and Nestimate do.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.centrality_stability(net, measures="in_strength", iterations=200, seed=1).cs
    {'in_strength': 0.9}
    """
    return drop_for_states(network, chosen(StabilityOptions, locals()))


@analysis(CentralityIntervalOptions)
def centrality_intervals(
    network: BaseNetwork,
    /,
    *,
    measures: str | Sequence[str] = (),
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    min_units: int = 10,
    alpha: float = 0.05,
    ci_method: Literal["percentile", "expanded"] = "expanded",
    loops: bool = False,
    invert: bool = True,
    unreachable: Literal["count", "ignore"] = "count",
) -> CentralityIntervals:
    """Give each state's centralities a confidence interval, by resampling whole actors.

    Parameters
    ----------
    network
        A network of events from `build_network`. Its groups give a result for each.

    Returns
    -------
    CentralityIntervals
        `to_frame()` has a row for each measure and state, with its `value`, `ci_lower` and `ci_upper`. An
        interval is NaN where the data are too few for it, and a note says so.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=50)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> found = pathloom.centrality_intervals(net, measures="in_strength", seed=1).to_frame()
    >>> bool((found["ci_lower"] < found["value"]).all() and (found["value"] < found["ci_upper"]).all())
    True
    """
    return bootstrap_centralities(network, chosen(CentralityIntervalOptions, locals()))
