"""The kinds of learner: clusters, mixtures, and the test of their differences."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

from pathloom.analyses.clusters.clustering import Clusters, cluster, dissimilarity_matrix
from pathloom.analyses.clusters.comparison import ClusterComparison, compare
from pathloom.analyses.clusters.mixture import Mixture, fit_mixture
from pathloom.analyses.clusters.options import (
    ClusterOptions,
    ClusterTestOptions,
    DissimilarityOptions,
    Linkage,
    Measure,
    MixtureOptions,
)
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.result import Grouped, for_each, warned
from pathloom.analyses.data.events import Events
from pathloom.analyses.network.build import build
from pathloom.analyses.network.model import BaseNetwork, Network, of_transitions
from pathloom.analyses.network.options import NetworkOptions
from pathloom.api.public import across_groups, chosen, given, networks_in, public, wrong_input
from pathloom.loaders.matrices.read import MatrixSource
from pathloom.service.engine.spellings import spelled_out

R = TypeVar("R", bound=Partition)
Data = BaseNetwork | Events | Mapping[str, BaseNetwork]


def _as_network(data: object) -> object:
    """Events become their network under the default options. Anything else is left as it is."""
    return warned(build(data, NetworkOptions())) if isinstance(data, Events) else data


def _analyse_each(function: str, data: Data, analyse: Callable[[Network], R]) -> R | Grouped[R]:
    """Analyse a network, each of its groups, or the network of some events, and warn of the notes."""
    if not isinstance(data, BaseNetwork | Events | Mapping):
        raise wrong_input(
            function, "a network from build_network, its groups, or events from read_events", data
        )
    networks = networks_in(function, _as_network(data))
    if isinstance(networks, Mapping):
        return warned(for_each(networks, lambda member: analyse(of_transitions(member))))
    return warned(analyse(of_transitions(networks)))


@across_groups(Clusters, Grouped[Clusters])
@public(ClusterOptions)
def build_clusters(
    data: BaseNetwork | Events | Mapping[str, BaseNetwork],
    /,
    *,
    unit: str = "sequence",
    k: int | None = None,
    select: Literal["kinds", "silhouette"] = "kinds",
    max_k: int = 6,
    method: Literal["pam", Linkage] = "pam",
    dissimilarity: Literal["auto", Measure] = "auto",
    q: int = 2,
    p: float = 0.1,
    weighted: bool = False,
    lambda_: float = 1.0,
    indel: float = 1.0,
    substitution: Literal["rates", "constant"] = "rates",
    costs: MatrixSource | None = None,
    covariates: str | Sequence[str] | None = (),
    estimator: Literal["auto", "multinom", "firth", "chisq"] = "auto",
    sample_size: int | None = None,
    seed: int | None = None,
) -> Clusters | Grouped[Clusters]:
    """Sort sequences, or with `unit="actor"` whole learners, into clusters by their dissimilarities.

    Any data can be cut into clusters, so they count as distinct kinds only where a gap lies between them.
    Without `k`, there are as many clusters as it takes to show the kinds, and one if there are none.

    Parameters
    ----------
    data
        A network from `build_network`, or events from `read_events`. Groups give a result for each.

    Returns
    -------
    Clusters
        `to_frame()` says who is in which cluster, numbered from 1, and `networks` has each cluster's network.
        `verdict` is "kinds", "continuum", "alike" or "not assessable", also where `k` was given.

    References
    ----------
    Partitioning around medoids is Kaufman and Rousseeuw's. The dissimilarities and the hierarchical methods
    are those of the R package Nestimate.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([list("ABABAB"), list("BABABA"), list("CCCCAC"), list("CCACCC")])
    >>> clusters = pathloom.build_clusters(net, k=2, dissimilarity="cosine")
    >>> clusters.assignments.tolist()
    [1, 1, 2, 2]

    Four sequences are too few to show that the two clusters are kinds.

    >>> clusters.verdict
    'not assessable'
    """
    options = ClusterOptions(**spelled_out(given(locals(), ClusterOptions)))
    return _analyse_each("build_clusters", data, lambda network: cluster(network, options))


@public(DissimilarityOptions)
def dissimilarities(
    network: BaseNetwork | Events,
    /,
    *,
    unit: str = "sequence",
    dissimilarity: Literal["auto", Measure] = "auto",
    q: int = 2,
    p: float = 0.1,
    weighted: bool = False,
    lambda_: float = 1.0,
    indel: float = 1.0,
    substitution: Literal["rates", "constant"] = "rates",
    costs: MatrixSource | None = None,
) -> Floats:
    """Measure how much every two sequences, or every two learners, differ.

    Parameters
    ----------
    network
        One network from `build_network`, or events from `read_events`, with at most 20,000 units.

    Returns
    -------
    numpy.ndarray
        A symmetric matrix with 0 on the diagonal. Its rows are in the order of `Clusters.to_frame()`.

    References
    ----------
    Optimal matching (om) is that of the R package TraMineR, and the other nine are those of Nestimate.

    Examples
    --------
    Levenshtein's distance counts the states that must be added, removed or changed.

    >>> import pathloom
    >>> net = pathloom.build_network([list("ABC"), list("ABB"), list("CCC")])
    >>> pathloom.dissimilarities(net, dissimilarity="lv").tolist()
    [[0.0, 1.0, 2.0], [1.0, 0.0, 3.0], [2.0, 3.0, 0.0]]
    """
    options = DissimilarityOptions(**spelled_out(given(locals(), DissimilarityOptions)))
    one = _as_network(network)
    if not isinstance(one, BaseNetwork):
        raise wrong_input(
            "dissimilarities", "one network from build_network, or events from read_events", one
        )
    return dissimilarity_matrix(of_transitions(one), options)


@across_groups(Mixture, Grouped[Mixture])
@public(MixtureOptions)
def build_mmm(
    data: BaseNetwork | Events | Mapping[str, BaseNetwork],
    /,
    *,
    unit: str = "sequence",
    k: int | None = None,
    max_k: int = 10,
    habits: bool = True,
    covariates: str | Sequence[str] | None = (),
    estimator: Literal["auto", "multinom", "firth", "chisq"] = "auto",
    n_starts: int = 50,
    max_iter: int = 200,
    tol: float = 1e-6,
    smooth: float = 0.01,
    seed: int | None = None,
) -> Mixture | Grouped[Mixture]:
    """Fit a mixture of Markov chains to sequences, or with `unit="actor"` to whole learners.

    Each component is a chain, around which its members have habits of their own. Without `k`, there is a
    component for each distinct kind, and one in all if no gap lies between the units.

    Parameters
    ----------
    data
        A network from `build_network`, or events from `read_events`. Groups give a result for each.

    Returns
    -------
    Mixture
        Components are numbered from 1, by decreasing weight. `transitions` is components × from × to, and
        `posterior` is units × components. `to_frame()` gives each unit's most probable component. `verdict`
        is "kinds", "continuum", "alike" or "not assessable", also where `k` was given.

    References
    ----------
    `habits=False` gives the mixture Markov model of the R package Nestimate.

    Examples
    --------
    Twenty learners alternate between two states, and ten stay longer in each.

    >>> import pathloom
    >>> net = pathloom.build_network([list("ABABABABABAB")] * 20 + [list("AAAAAABBBBBB")] * 10)
    >>> mixture = pathloom.build_mmm(net, max_k=3, n_starts=5, seed=1)
    >>> mixture.verdict, mixture.sizes.tolist()
    ('kinds', [20, 10])
    """
    options = chosen(MixtureOptions, locals())
    return _analyse_each("build_mmm", data, lambda network: fit_mixture(network, options))


@public(ClusterTestOptions)
def compare_clusters(
    clusters: Partition,
    /,
    *,
    test: Literal["split", "circular"] = "split",
    iterations: int = 1000,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
    seed: int | None = None,
) -> ClusterComparison:
    """Test which transitions differ between clusters, on events that had no part in finding them.

    The default test finds the clusters again in half of each unit's events, and tests the other half by
    learner. A cluster that is not found again is `unstable`, and nothing is claimed of it.

    Parameters
    ----------
    clusters
        What `build_clusters` or `build_mmm` found in one network, with 2 to 12 clusters.

    Returns
    -------
    ClusterComparison
        The test of each pair of stable clusters, by names such as "Cluster 1 vs Cluster 2". `to_frame()` has
        a row for each pair and edge, where `diff` is the first cluster less the second. The weights are those
        of the whole clusters, and p-values are adjusted over all pairs together.

    References
    ----------
    `test="circular"` is the test of the R package Nestimate.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([list("ABABABABABAB")] * 12 + [list("AAABBBAAABBB")] * 12)
    >>> comparison = pathloom.compare_clusters(pathloom.build_clusters(net, k=2), seed=1)
    >>> comparison.to_frame()[["source", "target", "diff", "significant"]].round(2)
      source target  diff  significant
    0      A      A -0.67         True
    1      A      B  0.67         True
    2      B      A  0.80         True
    3      B      B -0.80         True
    """
    options = chosen(ClusterTestOptions, locals())
    wanted = "what build_clusters or build_mmm found in one network"
    if not isinstance(clusters, Partition):
        raise wrong_input("compare_clusters", wanted, clusters)
    return warned(compare(clusters, options))
