"""Resample many networks at once, with a task for each network and not for each batch of its replicates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pathloom.analyses.core.parallel import in_turn, running_on, spread
from pathloom.analyses.core.result import Result
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.resampling.options import ResamplingOptions
from pathloom.errors import InputError
from pathloom.service.engine.targets import Target

R = TypeVar("R", bound=Result)
Chosen = TypeVar("Chosen", bound=ResamplingOptions)

_MANY = 8
"""Fewer networks than this might leave workers idle, so their replicates are spread instead."""


def resampled(target: Target, analyse: Callable[[BaseNetwork, Chosen], R], options: Chosen) -> R:
    """`analyse(network, options)`, for a module-level function that needs only the units' counts."""
    if options.unit != "actor":
        return analyse(target.any_network(), options)
    network = target.counted()
    # The size of a weighted event is taken from the sequences.
    if (
        len(target.family.targets) < _MANY
        or not isinstance(network, Network)
        or network.estimator.options.weighted
    ):
        return analyse(network, options)
    result = target.with_the_others(_analyse_all, analyse, options)
    if isinstance(result, InputError):
        raise result
    found: R = replace(result, network=network) if hasattr(result, "network") else result
    return found


def _analyse_all(
    targets: Sequence[Target], analyse: Callable[..., Result], options: ResamplingOptions
) -> list[Any]:
    networks = [_portable(target.counted()) for target in targets]
    return list(spread(_analyse, (analyse, options), networks, "Resampling networks"))


def _portable(network: BaseNetwork) -> Network:
    """The network with its actors' counts alone, which is all that travels to a worker."""
    assert isinstance(network, Network)
    return replace(network, source=replace(network.by_actor, pull=None, weekly=None))


def _analyse(plan: tuple[Callable[..., Result], ResamplingOptions], network: Network) -> Result | InputError:
    analyse, options = plan
    try:
        with running_on(in_turn):
            return analyse(network, options)
    except InputError as error:
        return error
