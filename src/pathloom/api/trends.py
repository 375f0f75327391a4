"""Change over time."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pathloom.analyses.core.result import warned
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.trends.change_points import ChangePoints, find_change_points
from pathloom.analyses.trends.options import ChangePointOptions, TrendOptions
from pathloom.analyses.trends.trend import Trend, Trends, find_trend, find_trends
from pathloom.api.public import By, Cuts, across_groups, analysis, chosen, groups_in, public

Edge = str | tuple[str, str]


@across_groups(Trend, Trends)
@public(TrendOptions)
def trend(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    features: Literal["auto", "edges", "states"] = "auto",
    state: str | Sequence[str] = (),
    edge: Edge | Sequence[Edge] = (),
    period: str = "week",
    scheme: Literal["auto", "within", "between"] = "auto",
    unit: str = "actor",
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
    iterations: int = 1000,
    seed: int | None = None,
) -> Trend | Trends:
    """Follow edges or states week by week, and test whether they rise or fall.

    Each learner is compared with themselves, so those who join or leave cannot fake a trend.

    Parameters
    ----------
    network
        A network from `build_network`, or its groups.

    Returns
    -------
    Trend or Trends
        `to_frame()` has each slope, as the change in share for one period, and `period_frame()` has each
        period's share with its band. Groups give `Trends`: a `Trend` for each, drawn together, and a test of
        whether their slopes differ in `difference_frame()`.

    References
    ----------
    It is the sign-flip score test of the manual's page "Comparing groups and periods", with the period's
    number for x.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> network = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> found = pathloom.trend(network, edge=("Quiz", "Feedback"), seed=1)
    >>> found.period_frame()[["period", "share"]].head(2).round(2).to_numpy().tolist()
    [['2026-09-07', 0.42], ['2026-09-14', 0.4]]
    """
    options = chosen(TrendOptions, locals())
    networks = groups_in("trend", network, options)
    if isinstance(networks, Mapping):
        return warned(find_trends(networks, options))
    return warned(find_trend(networks, options))


@analysis(ChangePointOptions)
def change_points(
    network: BaseNetwork,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    period: str = "week",
    unit: str = "actor",
    min_units: int = 10,
    max_changes: int = 5,
    alpha: float = 0.05,
    iterations: int = 1000,
    seed: int | None = None,
) -> ChangePoints:
    """Find the weeks from which learners behaved differently, such as that of a redesign.

    Every edge is tried at every boundary between periods, and the p-values allow for all of that. Each
    learner is compared with themselves. A steady trend also gives changes, so look at the plot.

    Parameters
    ----------
    network
        A network from `build_network`, or its groups.

    Returns
    -------
    ChangePoints
        `changes` names the first period after each change, and is empty if none was found. `to_frame()` has
        each edge's probability before and after. Groups give one result each.

    References
    ----------
    The manual's page "Change over time" gives the statistic, and the two tests that it must pass.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> network = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pathloom.change_points(network, seed=1).changes
    ('2026-10-26',)
    """
    return find_change_points(network, chosen(ChangePointOptions, locals()))
