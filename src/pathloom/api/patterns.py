"""Patterns of states, and the transitions that happen more often than chance."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.result import warned
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.patterns.comparison import (
    PatternComparison,
    compare_cluster_patterns,
    compare_patterns,
)
from pathloom.analyses.patterns.discovery import Patterns, discover
from pathloom.analyses.patterns.lag import LagTest, run_lag_test
from pathloom.analyses.patterns.options import LagOptions, PatternOptions
from pathloom.api.public import By, Cuts, across_groups, analysis, chosen, groups_in, public
from pathloom.errors import InputError


@across_groups(Patterns, PatternComparison)
@public(PatternOptions)
def discover_patterns(
    network: BaseNetwork | Mapping[str, BaseNetwork] | Partition,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    kind: Literal["runs", "gapped", "template"] = "runs",
    lengths: int | Iterable[int] = (2, 3, 4),
    gaps: int | Iterable[int] = (1, 2, 3),
    template: str | Iterable[str] = (),
    starts: str | Iterable[str] = (),
    ends: str | Iterable[str] = (),
    contains: str | Iterable[str] = (),
    min_actors: int = 5,
    limit: int = 2000,
    rank: Literal["times", "ratio"] = "times",
    unit: str = "actor",
    iterations: int = 1000,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
    seed: int | None = None,
) -> Patterns | PatternComparison:
    """Find the patterns of states that many actors have, and test whether groups differ in them.

    A pattern is counted in every window of its length, so A A A holds A A twice. Patterns are chosen over all
    the groups together, so one that a single group has is found too.

    Parameters
    ----------
    network
        A network, the groups that `build_network` gives with `by` or `split_at`, or the clusters from
        `build_clusters` or `build_mmm`.

    Returns
    -------
    Patterns or PatternComparison
        One network gives its `Patterns`. Groups give a `PatternComparison` of each pattern's share, by the
        test by learner. Clusters are tested on events that had no part in making them.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> groups = pathloom.build_network(log, actor="student", action="activity", time="time", by="group")
    >>> found = pathloom.discover_patterns(groups, lengths=3, seed=1).to_frame()
    >>> found.loc[0, ["pattern", "significant"]].tolist()
    [('Quiz', 'Quiz', 'Quiz'), np.True_]
    """
    options = chosen(PatternOptions, locals())
    if isinstance(network, Partition):
        if options.by:
            raise InputError("Clusters are groups already, so by does not apply to them.")
        return warned(compare_cluster_patterns(network, options))
    given = groups_in("discover_patterns", network, options)
    if not isinstance(given, Mapping):
        return warned(discover(given, options))
    if len(given) < 2:
        raise InputError(f"There is only the group {next(iter(given))!r}. Give its network for its patterns.")
    return warned(compare_patterns(given, options))


@analysis(LagOptions)
def lag_test(
    network: BaseNetwork,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    lag: int | Iterable[int] = (1,),
    unit: str = "actor",
    repeats: bool = True,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
) -> LagTest:
    """Test which states follow each other more, or less, often than chance would have it.

    Chance is each sequence's own events in a random order, so a pair is not above chance merely because the
    same people use both of its states. The classic adjusted residual is given beside the test.

    Parameters
    ----------
    network
        A network, or the groups that `build_network` gives with `by` or `split_at`.

    Returns
    -------
    LagTest
        For each pair of states and each lag: the `observed` and `expected` counts, their `ratio`, `z`, and
        the p-values. Groups give one for each group.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> pairs = pathloom.lag_test(net).to_frame().set_index(["source", "target"])
    >>> print(pairs.loc[("Quiz", "Feedback"), "significant"], pairs.loc[("Quiz", "Feedback"), "ratio"] > 1)
    True True
    """
    return run_lag_test(network, chosen(LagOptions, locals()))
