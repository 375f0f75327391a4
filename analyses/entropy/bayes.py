"""Estimating a population's entropy: by a jackknife of whole units, or by draws under a prior."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from zlib import crc32

import numpy as np
import pandas as pd

from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.result import for_each
from pathloom.analyses.entropy.bayes_results import EntropyPosterior, EntropyPosteriors
from pathloom.analyses.entropy.chain import MEASURES, connection
from pathloom.analyses.entropy.corrected import MOST_LONE_SHARE, Bundled, bundle, corrected_entropies
from pathloom.analyses.entropy.jackknife import FEWEST_UNITS
from pathloom.analyses.entropy.options import BayesOptions
from pathloom.analyses.entropy.posterior import (
    PosteriorModel,
    Weighting,
    drawn_entropies,
    notes_on_prior,
    weightings,
)
from pathloom.analyses.entropy.units import UnitCounts
from pathloom.analyses.network.clustered import ClusterNetwork
from pathloom.analyses.network.model import Network, of_transitions
from pathloom.errors import InputError
from pathloom.notes import Note

MAX_DRAWN_CELLS = 250_000_000
_USUAL_PRIOR = 0.5
_CLUSTERS = Note("Clusters are made to differ, so a difference between their entropies is no evidence.")


def _require_counts(network: Network, units: UnitCounts | None, options: BayesOptions) -> None:
    built = network.estimator.options
    if built.method not in ("relative", "frequency") or built.weighted or (built.window or 1) > 1:
        raise InputError(
            "An interval of the entropy needs plain counts of transitions. Build the network with the method "
            "relative or frequency, unweighted and without windows."
        )
    if not network.counts.any():
        raise InputError("The network has no transitions, so it has no entropy.")
    if units is not None and len(units) < FEWEST_UNITS:
        raise InputError(
            f"The entropy is not assessable: intervals over units ({options.unit}) need at least "
            f"{FEWEST_UNITS}, and the network has {len(units)}. To describe only the people in the data, and "
            "no wider population, set unit to transition."
        )


def _general_notes(network: Network) -> list[str]:
    notes: list[str] = []
    if network.estimator.options.start or network.estimator.options.end:
        notes.append(
            Note(
                "With Start or End, states are weighted by how often they were left, and the stationary "
                "entropy and the redundancy are undefined."
            )
        )
    if ((network.counts > 0) & (network.weights == 0)).any():
        notes.append(
            Note("The estimate uses every transition, also those that pruning or a threshold removed.")
        )
    return notes


def _random_stream(network: Network) -> int:
    """The number of a group's random stream. It comes from the name, so other groups do not change it."""
    return crc32((network.group or "").encode())


def _with_prior(
    network: Network, options: BayesOptions, weighting: Weighting | None, prior: float
) -> EntropyPosterior:
    if network.counts.size * options.iterations > MAX_DRAWN_CELLS:
        raise InputError(
            f"{options.iterations:,} draws of {network.counts.size:,} cells are too many. Set iterations to "
            f"{MAX_DRAWN_CELLS // network.counts.size:,} or less, or map the events to fewer states."
        )
    draws, estimates = drawn_entropies(
        PosteriorModel.of(network, options, weighting, _random_stream(network))
    )
    n_units = len(weighting.members) if weighting else int(network.counts.sum())
    sd_in_nats = estimates["entropy_rate"].sd * np.log(options.base)
    notes = (*_general_notes(network), *notes_on_prior(network, prior, sd_in_nats))
    frame = pd.DataFrame(draws, columns=MEASURES)
    return EntropyPosterior(network, options, n_units, frame, **estimates, jackknife=None, notes=notes)


def _with_jackknife(
    network: Network, options: BayesOptions, n_units: int, data: Bundled, obstacle: str | None
) -> EntropyPosterior:
    jackknife, estimates = corrected_entropies(data, options)
    draws = jackknife.draws(options.iterations, generator(options.seed, 0, _random_stream(network)))
    notes = _general_notes(network)
    if data.lone_share > MOST_LONE_SHARE:
        notes.append(
            Note(
                "{share:.0%} of the transitions lie on edges that only one unit takes, so too many edges are "
                "still unseen; the limit is {limit:.0%}. Map the events to fewer states, or use more data.",
                share=data.lone_share,
                limit=MOST_LONE_SHARE,
            )
        )
    elif obstacle and not (network.estimator.options.start or network.estimator.options.end):
        notes.append(
            Note(
                "{obstacle}, so states are weighted by how often they were left, and the stationary entropy "
                "and the redundancy are undefined.",
                obstacle=obstacle,
            )
        )
    frame = pd.DataFrame(draws.clip(0, np.log(len(network.states)) / np.log(options.base)), columns=MEASURES)
    return EntropyPosterior(
        network, options, n_units, frame, **estimates, jackknife=jackknife, notes=tuple(notes)
    )


def _obstacle(networks: list[Network]) -> str | None:
    """Why the groups have no stationary distribution, or None if they have one.

    One answer holds for all the groups, so that their states are weighted alike and can be compared.
    """
    states = networks[0].states
    if all(network.states == states for network in networks):
        return connection(np.sum([network.counts for network in networks], axis=0), states)[1]
    obstacles = (connection(network.counts, network.states)[1] for network in networks)
    return next(filter(None, obstacles), None)


def _estimator_for(
    networks: list[Network], options: BayesOptions
) -> tuple[Callable[[Network], EntropyPosterior], bool]:
    """The function that estimates each of the networks, and whether their jackknives are paired."""
    units: dict[Network, UnitCounts] = {}
    if options.unit != "transition":
        units = {network: UnitCounts.of(network, options.unit) for network in networks}
    elif options.prior is None:
        options = options.but(prior=_USUAL_PRIOR)

    if prior := options.prior:
        drawn = weightings(list(units.values()), list(map(_random_stream, units))) if units else []
        weighting_of = dict(zip(units, drawn, strict=True))

        def with_prior(network: Network) -> EntropyPosterior:
            _require_counts(network, units.get(network), options)
            return _with_prior(network, options, weighting_of.get(network), prior)

        return with_prior, False

    obstacle = _obstacle(networks)
    bundled, paired = bundle(list(units.values()), stationary=obstacle is None)
    data_of = dict(zip(units, bundled, strict=True))

    def with_jackknife(network: Network) -> EntropyPosterior:
        _require_counts(network, units[network], options)
        return _with_jackknife(network, options, len(units[network]), data_of[network], obstacle)

    return with_jackknife, paired


def estimate_entropy(network: Network, options: BayesOptions) -> EntropyPosterior:
    estimate, _ = _estimator_for([network], options)
    return estimate(network)


def estimate_entropies(groups: Mapping[str, Network], options: BayesOptions) -> EntropyPosteriors:
    named = {name: replace(of_transitions(network), group=str(name)) for name, network in groups.items()}
    estimate, paired = _estimator_for(list(named.values()), options)
    found = for_each(named, estimate)
    notes = found.notes
    if len(found) > 1 and any(isinstance(network, ClusterNetwork) for network in groups.values()):
        notes = (_CLUSTERS, *notes)
    return EntropyPosteriors(found.members, paired, notes=notes)
