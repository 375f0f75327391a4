"""The bootstrap: resampling whole units with replacement, to see how precisely each edge is known."""

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.resampling.engine import ROUNDING, Batch, Sample, monte_carlo_p
from pathloom.analyses.structure.measures import SIGNED_FROM_WEIGHTS, Measurer
from pathloom.analyses.structure.options import PathOptions
from pathloom.analyses.validation.basis import sample_of, too_few_units
from pathloom.analyses.validation.intervals import Bootstrap, SignedBootstrap, tail_share, two_sided_p
from pathloom.analyses.validation.limits import exact_limits
from pathloom.analyses.validation.options import BootstrapOptions
from pathloom.analyses.validation.summary import MOST_DRAWS, Summary
from pathloom.errors import InputError
from pathloom.notes import Note

FEW_UNITS = 50
_UNSIGNED_OPTIONS = ("inference", "consistency_range", "edge_threshold")


def bootstrap(network: BaseNetwork, options: BootstrapOptions) -> Bootstrap:
    """Resample whole units with replacement, for an interval and an instability for every edge."""
    if network.signed:
        return _bootstrap_signed(network, options)
    return _bootstrap_transitions(network, options)


def _bootstrap_transitions(network: BaseNetwork, options: BootstrapOptions) -> Bootstrap:
    """The bootstrap of weights that cannot be negative. An edge is stable if its weight moves little."""
    sample = sample_of(network, options.unit)
    estimate = sample.estimate()
    replicates = options.iterations
    n_units = sample.tally.n_units

    # A replicate counts against an edge if its weight is at or beyond `low` or `high`.
    edge_threshold = None
    if options.inference == "stability":
        low = estimate * options.consistency_range[0] * (1 + ROUNDING)
        high = estimate * options.consistency_range[1] * (1 - ROUNDING)
    else:
        edge_threshold = options.edge_threshold
        if edge_threshold is None:
            edge_threshold = float(np.quantile(estimate[estimate > 0], 0.1)) if estimate.any() else 0.0
        low = np.array(np.nextafter(edge_threshold * (1 - ROUNDING), -1))
        high = np.array(np.inf)

    summary = Summary(estimate, replicates, tail_share(options, n_units))
    hits = np.zeros(len(estimate))
    batches = sample.replicate(
        _draw_transitions, (sample, low, high), options, "Resampling", values=len(estimate)
    )
    for weights, beyond in batches:
        summary.add(weights)
        hits += beyond
    found = summary.estimate()
    dense = sample.dense
    lower = dense(found.lower)
    upper = dense(found.upper)
    if options.ci_method == "basic":
        lower, upper = 2 * dense(estimate) - upper, 2 * dense(estimate) - lower
    elif options.ci_method == "expanded" and isinstance(network, Network):
        lowest, highest = exact_limits(network, sample.tally, options.alpha)
        lower = np.minimum(lower, lowest)
        upper = np.maximum(upper, highest)

    notes = _few_units_notes(options, n_units)
    if (1 + replicates) * options.alpha <= 1:
        notes.append(
            Note("{count} replicates are too few for any edge to be found stable.", count=replicates)
        )
    return Bootstrap(
        network=network,
        options=options,
        n_units=n_units,
        mean=dense(found.mean),
        sd=dense(found.sd),
        ci_lower=lower,
        ci_upper=upper,
        instability=dense(monte_carlo_p(hits, replicates), fill=1.0),
        edge_threshold=edge_threshold,
        not_assessable=too_few_units(sample, options),
        notes=tuple(notes),
    )


def _draw_transitions(plan: tuple[Sample, Floats, Floats], batch: Batch) -> tuple[Floats, Ints]:
    """The replicates, and for each cell how many are at or beyond its two limits."""
    sample, low, high = plan
    weights = sample.finish(sample.drawn(batch))
    return weights, ((weights <= low) | (weights >= high)).sum(axis=0)


def _bootstrap_signed(network: BaseNetwork, options: BootstrapOptions) -> SignedBootstrap:
    """The bootstrap of a survey's network. An edge is stable if its interval excludes zero."""
    for name in _UNSIGNED_OPTIONS:
        if getattr(options, name) != BootstrapOptions.model_fields[name].default:
            raise InputError(
                f"{name} does not apply here: a signed edge is stable if its interval excludes 0."
            )
    sample = sample_of(network, options.unit)
    if options.iterations * sample.n_cells > MOST_DRAWS:
        raise InputError(
            f"With {sample.size} variables, at most {MOST_DRAWS // sample.n_cells:,} resamples fit in "
            "memory. Lower iterations."
        )
    batches = list(sample.replicate(_draw_signed, sample, options, "Resampling", values=sample.size**2))
    draws = np.concatenate([weights for weights, _ in batches])
    nodes = {name: np.concatenate([measured[name] for _, measured in batches]) for name in batches[0][1]}
    del batches
    notes = _few_units_notes(options, sample.tally.n_units)
    discarded = options.iterations - len(draws)
    if discarded:
        notes.append(
            Note(
                "{discarded:,} of {drawn:,} resamples were discarded, as a variable was constant or "
                "redundant in them.",
                discarded=discarded,
                drawn=options.iterations,
            )
        )
    if len(draws) < 2:
        raise InputError(f"{notes[-1]} Leave out the variables that hardly vary, or use glasso.")
    tail = tail_share(options, sample.tally.n_units)
    lower, upper = np.quantile(draws, [tail, 1 - tail], axis=0)
    if options.ci_method == "basic":
        lower, upper = (2 * network.weights[network.cells] - limit for limit in (upper, lower))
    return SignedBootstrap(
        network=network,
        options=options,
        n_units=sample.tally.n_units,
        mean=sample.dense(draws.mean(axis=0)),
        sd=sample.dense(draws.std(axis=0, ddof=1)),
        ci_lower=sample.dense(lower),
        ci_upper=sample.dense(upper),
        instability=sample.dense(two_sided_p(draws), fill=1.0),
        edge_threshold=None,
        not_assessable=too_few_units(sample, options),
        inclusion=sample.dense((draws != 0).mean(axis=0)),
        n_discarded=discarded,
        edge_draws=draws,
        centrality_draws=nodes,
        notes=tuple(notes),
    )


def _draw_signed(sample: Sample, batch: Batch) -> tuple[Floats, dict[str, Floats]]:
    """The weights and centralities of the replicates that could be fitted."""
    weights, fitted = sample.fitted(sample.drawn(batch))
    measurer = Measurer(sample.dense(weights), PathOptions(), directed=False, signed=True)
    usable = ~np.isnan(weights).any(axis=1)
    measured = measurer.measure(SIGNED_FROM_WEIGHTS) | fitted
    return weights[usable], {name: scores[usable] for name, scores in measured.items()}


def _few_units_notes(options: BootstrapOptions, n_units: int) -> list[str]:
    """A note, if the units are too few for an interval that is not expanded."""
    if options.ci_method == "expanded" or n_units >= FEW_UNITS:
        return []
    return [
        Note(
            "With only {units}, the intervals are narrower than they should be. Set ci_method to "
            "expanded to widen them.",
            units=units_of(n_units, options.unit),
        )
    ]
