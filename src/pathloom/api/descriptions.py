"""Describe a log: its size, the frequencies of its states, and its sequences."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.plot_options import Colors, FigSize
from pathloom.analyses.core.result import warned
from pathloom.analyses.descriptions.distribution import StateDistribution, distribute
from pathloom.analyses.descriptions.frequencies import StateFrequencies, count_states
from pathloom.analyses.descriptions.groups import Groups
from pathloom.analyses.descriptions.options import (
    DescribeOptions,
    DistributionOptions,
    FrequencyOptions,
    SequenceTableOptions,
)
from pathloom.analyses.descriptions.overview import Description, describe_groups
from pathloom.analyses.descriptions.sequence_table import SequenceIndices, clusters_by_group, tabulate
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.model import BaseNetwork
from pathloom.api.public import By, Cuts, chosen, groups_in, public, wrong_input
from pathloom.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Described: TypeAlias = BaseNetwork | Mapping[str, BaseNetwork] | Partition
Names: TypeAlias = str | Sequence[str] | None


def _groups(function: str, data: Described, options: GroupingOptions, *, one_hot: bool = False) -> Groups:
    """The groups to describe. Those of clusters are their networks."""
    networks = data.networks if isinstance(data, Partition) else data
    return Groups.of(groups_in(function, networks, options), one_hot=one_hot)


@public(DescribeOptions)
def describe(network: Described, /, *, by: By = (), cuts: Cuts = (), facts: Names = ()) -> Description:
    """Make the first table of a paper: the actors, sequences and events, and how they spread.

    Parameters
    ----------
    network
        A network from `build_network`, its groups, or clusters from `build_clusters` or `build_mmm`.

    Returns
    -------
    Description
        It prints as a paper would, with a column for all the data and one for each group. `to_frame()` and
        `to_csv()` have each number by itself: the counts, and the mean, sd, quartiles and range of the
        sequences, events and active days of an actor and of the events and minutes of a sequence.

    Examples
    --------
    >>> import pathloom
    >>> table = pathloom.describe(pathloom.build_network([list("ABAB"), list("BA"), list("ABA")]))
    >>> table.headline(), table.whole["events per sequence", "median"]
    ('3 actors, 3 sequences and 9 events.', 3.0)
    """
    options = chosen(DescribeOptions, locals())
    return describe_groups(_groups("describe", network, options), options)


@public(FrequencyOptions)
def state_frequencies(
    network: Described,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    unit: str = "actor",
    seed: int | None = None,
    iterations: int = 1000,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
) -> StateFrequencies:
    """Count how often each state occurs, and test whether groups differ in the states' shares.

    Each group is tested against the others together, by learner, which allows for a group that is smaller or
    less active. The χ² test is given too, but it takes every event as independent.

    Parameters
    ----------
    network
        A network from `build_network`, its groups, or clusters, which are described and not tested.

    Returns
    -------
    StateFrequencies
        `to_frame()` has a row for each state in each group, with its `count`, `share`, `actors` and
        `mean_share`, and between groups its `residual`, `diff`, `p`, `p_adjusted` and `significant`. `p` is
        the overall test, and `x2`, `df` and `p_classic` are the χ² test. The plots are bars and a mosaic.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([list("AAAB"), list("AB")])
    >>> pathloom.state_frequencies(net).to_frame()[["state", "count", "share", "mean_share"]].round(3)
      state  count  share  mean_share
    0     A      4  0.667       0.625
    1     B      2  0.333       0.375
    """
    options = chosen(FrequencyOptions, locals())
    return warned(count_states(_groups("state_frequencies", network, options, one_hot=True), options))


@public(SequenceTableOptions)
def sequence_table(
    network: Described,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    per: str = "sequence",
    clusters: Partition | None = None,
    favourable: Names = (),
    sort: str = "start",
    length_quantile: float = 0.95,
    unit: str = "actor",
    seed: int | None = None,
    iterations: int = 1000,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
) -> SequenceIndices:
    """List the sequences with their times, indices and clusters, and test whether groups differ in them.

    Parameters
    ----------
    network
        A network from `build_network`, its groups, or clusters, which are described and not tested.
    clusters
        What `build_clusters` or `build_mmm` found in the same network. It adds the column `cluster`.

    Returns
    -------
    SequenceIndices
        `to_frame()` has a row for each sequence. `index_frame()` has each index's mean, its
        correlation with length, and between groups its test by learner. The plots are those of
        `plot_sequences`, and "indices".

    References
    ----------
    The entropy, complexity, turbulence, rate of change and integration are those of the R package TraMineR.

    Examples
    --------
    >>> import pathloom
    >>> table = pathloom.sequence_table(pathloom.build_network([list("AAAB"), list("ABAB")])).to_frame()
    >>> table[["sequence", "longest_spell", "change_rate", "entropy_norm"]].round(2)
            sequence  longest_spell  change_rate  entropy_norm
    0  A → A → A → B              3         0.33          0.81
    1  A → B → A → B              1         1.00          1.00
    """
    options = chosen(SequenceTableOptions, locals())
    groups = _groups("sequence_table", network, options)
    if clusters is None and isinstance(network, Partition):
        clusters = network
    memberships = {}
    if clusters is not None:
        if not isinstance(clusters, Partition):
            raise wrong_input("sequence_table", "clusters from build_clusters or build_mmm", clusters)
        units = clusters.units
        if any(own.family is not units.sequences.family for own in groups.sequences):
            raise InputError(
                "These clusters were found in another network. Give the network that was clustered, and "
                "name any groups with by."
            )
        assignments = clusters.assignments[units.of_sequence]
        memberships["cluster"] = clusters_by_group(groups, units.sequences.numbers, assignments)
    return warned(tabulate(groups, options, memberships))


@public(DistributionOptions)
def state_distribution(
    network: Described,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    per: str = "sequence",
    sort: str = "start",
    length_quantile: float = 0.95,
) -> StateDistribution:
    """Give the share of each state at each position of the sequences, or with `by="week"` in each week.

    Parameters
    ----------
    network
        A network from `build_network`, its groups, or clusters from `build_clusters` or `build_mmm`.

    Returns
    -------
    StateDistribution
        `to_frame()` has the numbers behind the distribution plot, with the entropy at each position.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([list("AB"), list("AA"), list("A")])
    >>> pathloom.state_distribution(net).to_frame()[["position", "state", "share", "running"]]
       position state  share  running
    0         1     A    1.0        3
    1         2     A    0.5        2
    2         2     B    0.5        2
    """
    options = chosen(DistributionOptions, locals())
    return distribute(_groups("state_distribution", network, options), options)


@public(DistributionOptions)
def plot_sequences(
    network: Described,
    /,
    kind: Literal["sequences", "index", "distribution"] = "sequences",
    *,
    by: By = (),
    cuts: Cuts = (),
    per: str = "sequence",
    sort: str = "start",
    length_quantile: float = 0.95,
    ax: "Axes | None" = None,
    title: str | None = None,
    figsize: FigSize | None = None,
    colors: Colors | None = None,
    ncols: int | None = None,
) -> "Figure":
    """Draw the sequences, with a panel for each group and one colour for each state.

    Parameters
    ----------
    network
        A network from `build_network`, its groups, or clusters from `build_clusters` or `build_mmm`.
    kind
        "index" has a row for each sequence, "distribution" has the states' shares at each position, and
        "sequences" has the one above the other.
    ax, title, figsize, colors, ncols
        As for the `plot` of any result.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it, and `savefig` saves it. `state_distribution` gives its numbers.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=20, weeks=3)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> len(pathloom.plot_sequences(net, "distribution", by=["group", "week"]).axes)
    2
    """
    options = chosen(DistributionOptions, locals())
    distribution = distribute(_groups("plot_sequences", network, options), options)
    return distribution.plot(kind, ax=ax, title=title, figsize=figsize, colors=colors, ncols=ncols)
