"""How predictable the next state is, and how many steps lie between two states."""

from collections.abc import Mapping
from typing import Literal

from pathloom.analyses.core.result import for_each, warned
from pathloom.analyses.entropy.bayes import estimate_entropies, estimate_entropy
from pathloom.analyses.entropy.bayes_results import EntropyPosterior, EntropyPosteriors
from pathloom.analyses.entropy.network import EntropyNetwork, split_entropy
from pathloom.analyses.entropy.options import (
    BayesOptions,
    EntropyNetworkOptions,
    EntropyOptions,
    PassageOptions,
    TrajectoryOptions,
)
from pathloom.analyses.entropy.passage import Passage, measure_passage
from pathloom.analyses.entropy.rate import Entropy, measure_entropy
from pathloom.analyses.entropy.trajectory import Trajectories, Trajectory, trace_entropy
from pathloom.analyses.network.model import BaseNetwork, of_transitions
from pathloom.api.public import across_groups, analysis, chosen, networks_in, public


@analysis(EntropyOptions)
def transition_entropy(network: BaseNetwork, /, *, base: float = 2.0) -> Entropy:
    """Measure how hard the next state is to foresee: for each state, and on average.

    The entropy rate is the mean of the states' entropies, weighted by the stationary distribution. If not
    every state leads to every other, each is weighted by its share of the transitions instead. The result
    describes the sample: to compare groups of different sizes, use `entropy_bayes`.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Entropy
        `entropy_rate` is 0 if every next state is certain, and `max_entropy` if all are equally likely.
        `row_entropy` is NaN for a state that is never left. `to_frame()` has a row for each state.

    References
    ----------
    The measures are those of the R package Nestimate.

    Examples
    --------
    Two states follow plan equally often, which is one bit. What follows the others is certain.

    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "read", "plan", "write", "plan"]])
    >>> entropy = pathloom.transition_entropy(net)
    >>> entropy.states, entropy.row_entropy.round(2).tolist()
    (('plan', 'read', 'write'), [1.0, 0.0, 0.0])
    >>> round(entropy.entropy_rate, 2)
    0.5
    """
    return measure_entropy(of_transitions(network), chosen(EntropyOptions, locals()))


@analysis(EntropyNetworkOptions)
def entropy_network(
    network: BaseNetwork,
    /,
    *,
    base: float = 2.0,
    scaling: Literal["contribution", "share", "surprisal", "surprisal_chance", "production"] = "contribution",
) -> EntropyNetwork:
    """Measure what each edge adds to the entropy rate, how surprising it is, and how one-sided it is.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    EntropyNetwork
        A states × states matrix for each value of `scaling`, with the source in the row. `contribution` sums
        to the entropy rate, and `share` to 100. `to_frame()` has a row for each edge.

    References
    ----------
    The measures are those of the R package Nestimate.

    Examples
    --------
    All the uncertainty lies in the choice that follows plan.

    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "read", "plan", "write", "plan"]])
    >>> pathloom.entropy_network(net).to_frame()[["source", "target", "share"]]
      source target  share
    0   plan   read   50.0
    1   plan  write   50.0
    2   read   plan    0.0
    3  write   plan    0.0
    """
    return split_entropy(of_transitions(network), chosen(EntropyNetworkOptions, locals()))


@across_groups(EntropyPosterior, EntropyPosteriors)
@public(BayesOptions)
def entropy_bayes(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    *,
    seed: int | None = None,
    base: float = 2.0,
    iterations: int = 4000,
    unit: str = "actor",
    prior: float | None = None,
    ci: float = 0.95,
    min_share: float = 0.01,
) -> EntropyPosterior | EntropyPosteriors:
    """Estimate the entropy of the population with intervals, and the differences between groups.

    One person's steps resemble each other, and the entropy of few steps is too low. So whole actors are left
    out in turn, which gives both the interval and a correction of that bias.

    Parameters
    ----------
    network
        A network from `build_network`, or its groups. Groups that share actors, such as weeks, are paired.

    Returns
    -------
    EntropyPosterior
        For one network. `entropy_rate` and the other estimates each have a `mean`, an `sd`, a `lower` and an
        `upper` limit. If the data are too few, all are NaN and `assessable` is false.
    EntropyPosteriors
        For groups: the result of each by name, and their `differences`, the first group less the second.

    References
    ----------
    With `unit="transition"`, every step counts as independent, which is the Dirichlet posterior of the R
    package Nestimate. With a `prior` and a larger unit, the draws are Rubin's (1981) Bayesian bootstrap.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=60)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> rate = pathloom.entropy_bayes(net, seed=1).entropy_rate
    >>> print(f"{rate.mean:.2f} bits, from {rate.lower:.2f} to {rate.upper:.2f}")
    2.34 bits, from 2.29 to 2.38
    """
    options = chosen(BayesOptions, locals())
    networks = networks_in("entropy_bayes", network)
    if isinstance(networks, Mapping):
        groups = {name: of_transitions(member) for name, member in networks.items()}
        return warned(estimate_entropies(groups, options))
    return warned(estimate_entropy(of_transitions(networks), options))


@across_groups(Trajectory, Trajectories)
@public(TrajectoryOptions)
def entropy_trajectory(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    *,
    base: float = 2.0,
    window: int = 500,
    step: int | None = None,
    span: float = 0.75,
    clock: Literal["auto", "step", "row"] = "auto",
    within_sessions: bool = True,
    unit: str = "actor",
    ci: float = 0.95,
) -> Trajectory | Trajectories:
    """Measure the entropy of the next state over time, in sliding windows, with a trend.

    The transitions of all actors are pooled in order of time. The band around the trend comes from leaving
    out each actor in turn.

    Parameters
    ----------
    network
        A network from `build_network`, or its groups.

    Returns
    -------
    Trajectory
        For one network. `to_frame()` has a row for each window. A window's entropy is biased low, so compare
        windows with each other, and not with the entropy rate. `trend_change` is the trend's last value less
        its first, with an interval.
    Trajectories
        For groups: the trajectory of each by name. Its plot draws them together.

    References
    ----------
    The windows are those of the R package Nestimate. The trend is Cleveland's (1979) loess.

    Examples
    --------
    At first either state may come next. Then the learner settles into a routine.

    >>> import pathloom
    >>> steps = ["read", "read", "quiz", "quiz"] * 5 + ["read", "quiz"] * 10 + ["read"]
    >>> net = pathloom.build_network([steps])
    >>> pathloom.entropy_trajectory(net, window=20, step=20).entropy.round(2).tolist()
    [1.0, 0.0]
    """
    options = chosen(TrajectoryOptions, locals())
    networks = networks_in("entropy_trajectory", network)
    if isinstance(networks, Mapping):
        groups = for_each(networks, lambda member: trace_entropy(of_transitions(member), options))
        return warned(Trajectories(groups.members, notes=groups.notes))
    return warned(trace_entropy(of_transitions(networks), options))


@analysis(PassageOptions)
def passage_times(network: BaseNetwork, /) -> Passage:
    """Compute the mean number of steps from each state until each other state first occurs.

    The times are those of a walk through the network that the end of a session does not stop. A state that
    is never left holds every walk that reaches it.

    Parameters
    ----------
    network
        A network from `build_network`. Its groups give a result for each.

    Returns
    -------
    Passage
        `passage` is states × states, with the starting state in the row and the time until the return on the
        diagonal. A time is infinite unless arrival is certain: `reach` is then the chance of arriving, and
        `passage_if_reached` the mean steps of the walks that do.

    References
    ----------
    The times come from Kemeny and Snell's fundamental matrix of a Markov chain.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "read", "plan", "write", "plan"]])
    >>> times = pathloom.passage_times(net).to_frame().set_index(["source", "target"])["passage"]
    >>> print(times["read", "plan"].round(1), times["read", "write"].round(1))
    1.0 4.0
    """
    return measure_passage(of_transitions(network), PassageOptions())
