"""What goes with an outcome, and a network for each learner."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.outcomes.actor_networks import ActorNetworks, fit_actor_networks
from pathloom.analyses.outcomes.effects import OutcomeEffects, relate_to_outcome
from pathloom.analyses.outcomes.options import ActorNetworkOptions, OutcomeOptions
from pathloom.api.public import By, Cuts, analysis, chosen


@analysis(OutcomeOptions)
def outcome_effects(
    network: BaseNetwork,
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    outcome: str | None = None,
    contrast: str | float | Sequence[str | float] = (),
    features: Literal["edges", "states", "patterns"] = "edges",
    covariates: str | Sequence[str] = (),
    within: str | None = None,
    until: str | date | None = None,
    unit: str = "actor",
    seed: int | None = None,
    iterations: int = 1000,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
    kind: Literal["runs", "gapped", "template"] = "runs",
    lengths: int | Sequence[int] = (2, 3, 4),
    gaps: int | Sequence[int] = (1, 2, 3),
    template: str | Sequence[str] = (),
    starts: str | Sequence[str] = (),
    ends: str | Sequence[str] = (),
    contains: str | Sequence[str] = (),
    min_actors: int = 5,
    limit: int = 2000,
) -> OutcomeEffects:
    """Test which edges, states or patterns go with an outcome, such as a grade or dropping out.

    It compares probabilities and not counts, so a grade that only rewards effort goes with nothing. Learners
    are taken as independent, and may be unequally active. The options from `kind` on choose the patterns.

    Parameters
    ----------
    network
        A network of events, or its groups. Give the outcome to `read_events` or `build_network` in `actors`,
        unless the log has it in a column.

    Returns
    -------
    OutcomeEffects
        `to_frame()` has each feature's `slope`: the change in its probability for one standard deviation of
        a number, or between two values. `beyond_slope` is the same among equally active learners. `plot()`
        is a forest plot, and `plot("network")` the network coloured by slope.

    References
    ----------
    It is a sign-flip score test. The manual's page "Outcomes and learners" gives each step.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> effects = pathloom.outcome_effects(net, outcome="group", seed=1)
    >>> effects.levels
    ('prompted', 'control')
    >>> effects.to_frame().query("significant")[["source", "target", "slope"]].round(2).to_numpy().tolist()
    [['Quiz', 'Feedback', 0.12], ['Quiz', 'Quiz', -0.08]]
    """
    return relate_to_outcome(network, chosen(OutcomeOptions, locals()))


@analysis(ActorNetworkOptions)
def actor_networks(network: BaseNetwork, /, *, unit: str = "actor", alpha: float = 0.05) -> ActorNetworks:
    """Estimate each learner's own transition probabilities.

    One learner makes few transitions, so each of their rows is drawn towards the typical learner's. How far
    follows from how much learners differ, by a Dirichlet-multinomial model.

    Parameters
    ----------
    network
        A network of events, or its groups. Its plain transitions are counted, whatever its method.

    Returns
    -------
    ActorNetworks
        `to_frame()` has a row for each learner and edge, and `wide_frame()` a row for each learner. `of(id)`
        is one learner's network, and `typical` the typical learner's. The summary says whether these networks
        predict later steps better than the pooled one.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course(students=40)
    >>> net = pathloom.build_network(log, actor="student", action="activity", time="time")
    >>> own = pathloom.actor_networks(net)
    >>> list(own.to_frame())
    ['actor', 'source', 'target', 'count', 'weight', 'ci_lower', 'ci_upper', 'own_share']
    >>> len(own.wide_frame())
    40
    """
    return fit_actor_networks(network, chosen(ActorNetworkOptions, locals()))
