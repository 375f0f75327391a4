"""Whether networks differ."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, cast, overload

from pathloom.analyses.comparison.among import AmongGroups, compare_among
from pathloom.analyses.comparison.groups import compare_groups
from pathloom.analyses.comparison.many_groups import ManyGroups
from pathloom.analyses.comparison.options import AmongOptions, PermutationOptions
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.core.result import warned
from pathloom.analyses.network.model import BaseNetwork
from pathloom.api.public import By, Cuts, chosen, groups_in, networks_in, public, wrong_input
from pathloom.errors import InputError

P = ParamSpec("P")


class Comparing(Protocol[P]):
    """Tells a type checker that two networks give one `Permutation`, whereas groups may be many."""

    @overload
    def __call__(
        self, x: BaseNetwork, y: BaseNetwork, /, *args: P.args, **kwargs: P.kwargs
    ) -> Permutation: ...
    @overload
    def __call__(
        self, x: Mapping[str, BaseNetwork], /, *args: P.args, **kwargs: P.kwargs
    ) -> Permutation | ManyGroups: ...


def _comparing(function: Callable[Concatenate[Any, Any, P], Permutation | ManyGroups]) -> Comparing[P]:
    return cast(Comparing[P], function)


@_comparing
@public(PermutationOptions)
def permutation(
    x: BaseNetwork | Mapping[str, BaseNetwork],
    y: BaseNetwork | None = None,
    *,
    seed: int | None = None,
    iterations: int = 1000,
    unit: str = "actor",
    scheme: Literal["auto", "between", "within"] = "auto",
    paired: bool = False,
    shuffle: bool = False,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
    measures: str | Sequence[str] = (),
) -> Permutation | ManyGroups:
    """Test whether networks differ: edge by edge, and as a whole.

    The test takes learners as independent, and allows for one side being smaller or less active. The sides
    may share no learners, some or all. Networks with different states are compared over the union.

    Parameters
    ----------
    x
        A network, or the groups that `build_network` gives with `by` or `split_at`.
    y
        The second network, if `x` is one network.

    Returns
    -------
    Permutation or ManyGroups
        Two sides give a `Permutation`, whose differences are the first side less the second. An edge whose
        source one side never leaves has no difference and no p-value. More groups give `ManyGroups`: one
        test of them all, and a `Permutation` for each pair under the name "A vs B".

    References
    ----------
    It is a sign-flip score test. The manual's page "Comparing groups and periods" gives each step.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> groups = pathloom.build_network(log, actor="student", action="activity", time="time", by="group")
    >>> test = pathloom.permutation(groups["prompted"], groups["control"], seed=1)
    >>> found = test.to_frame().query("significant")
    >>> found[["source", "target", "diff"]].round(2).to_numpy().tolist()
    [['Quiz', 'Feedback', 0.12], ['Quiz', 'Quiz', -0.09]]
    """
    options = chosen(PermutationOptions, locals())
    first = networks_in("permutation", x)
    if isinstance(first, Mapping):
        if y is not None:
            raise InputError("permutation takes two networks, or groups alone. Leave out y.")
        return warned(compare_groups(first, options))
    if not isinstance(y, BaseNetwork):
        raise wrong_input("permutation", "two networks, or the groups that build_network gives with by", y)
    names = ("x", "y")
    if first.group and y.group and first.group != y.group:
        names = (first.group, y.group)
    return warned(compare_groups({names[0]: first, names[1]: y}, options))


@public(AmongOptions)
def among_groups(
    groups: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    *,
    by: By = (),
    cuts: Cuts = (),
    unit: str = "actor",
    min_units: int = 5,
    adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
    alpha: float = 0.05,
) -> AmongGroups:
    """Show how each of many groups, such as a faculty's courses, stands among the others.

    Large groups always differ, so the question is whether one differs by more than groups usually do. A small
    group's probabilities are drawn towards the typical ones.

    Parameters
    ----------
    groups
        Five or more networks, as `build_network` gives them with `by`. Or one network, with `by`.

    Returns
    -------
    AmongGroups
        `to_frame()` has a row for each group and edge, and `edge_frame()` what is usual for each edge. A
        group that lacks an edge's source or its target is left out for that edge.

    References
    ----------
    It is a random-effects meta-analysis of each edge's log odds, fitted by REML as in metafor.

    Examples
    --------
    >>> import pathloom
    >>> log = pathloom.simulate_course()
    >>> log["class"] = list(log.groupby("student").ngroup() % 6)
    >>> classes = pathloom.build_network(log, actor="student", action="activity", time="time", by="class")
    >>> bool(pathloom.among_groups(classes).to_frame()["significant"].any())
    False
    """
    options = chosen(AmongOptions, locals())
    networks = groups_in("among_groups", groups, options)
    if not isinstance(networks, Mapping):
        raise wrong_input(
            "among_groups", "the groups that build_network gives with by, or a network and by", groups
        )
    return warned(compare_among(networks, options))
