"""Fit the block model with a given number of blocks, or choose that number by ICL."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.contacts.dyads import OFF_COUNT, OFF_TIME, ON_COUNT, ON_TIME, dyad_statistics
from pathloom.analyses.contacts.model import BlockModel
from pathloom.analyses.contacts.options import SearchOptions
from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.contacts import Contacts, Intervals
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

MOST_MEMBERSHIPS = 200_000_000
"""Actors × blocks, summed over the fits that a search holds: 1.6 GB."""


def fit_blocks(
    contacts: Contacts, options: SearchOptions, most: int, *, select: bool, given: Ints | None = None
) -> BlockModel:
    """The model with `most` blocks, or if `select` the best by ICL with up to so many."""
    from pathloom.analyses.contacts.em import Rows, memberships  # numba takes half a second to import
    from pathloom.analyses.contacts.search import dispersion_of, icl, search

    n_actors = len(contacts.actors)
    if most > n_actors:
        raise InputError(
            f"{n_actors:,} actors cannot fill {most} blocks. Lower {'k_max' if select else 'k'}."
        )
    fits_every_k = select or "split" in options.starts
    blocks_held = most * (most + 1) // 2 if fits_every_k else most
    if n_actors * blocks_held > MOST_MEMBERSHIPS:
        raise InputError(
            f"A search over {most} blocks of {n_actors:,} actors needs too much memory. Give k, and starts "
            "without split."
        )
    dyads = dyad_statistics(contacts, options)
    rows = Rows.of(dyads)
    found = search(dyads, rows, range(1, most + 1) if select else [most], options, given)
    icl_by_k = {k: icl(dyads, rows, candidate.fit) for k, candidate in found.items()}
    dispersion = options.dispersion or dispersion_of(dyads, found[most].fit)
    adjusted = {k: icl(dyads, rows, candidate.fit, dispersion) for k, candidate in found.items()}
    k = max(adjusted, key=adjusted.__getitem__) if select else most
    fit = found[k].fit

    # Number the blocks by falling size. Among equal sizes, the block with the first actor comes first.
    labels = fit.labels
    lowest = np.full(k, n_actors)
    np.minimum.at(lowest, labels, np.arange(n_actors))
    order = np.lexsort((lowest, -np.bincount(labels, minlength=k)))
    labels = np.argsort(order)[labels]
    theta = fit.theta[order][:, :, order]
    seen = rows.totals(memberships(labels, k)) > 0
    return BlockModel(
        options=options,
        actors=tuple(contacts.actors.to_pylist()),
        dyads=dyads,
        time_unit="seconds" if isinstance(contacts.records, Intervals) else "the unit of the lengths",
        tau=fit.tau[:, order],
        labels=labels + 1,
        lambda_=fit.shares[order],
        mu=-theta[:, ON_TIME],
        nu=-theta[:, OFF_TIME],
        mu_estimated=seen[:, ON_COUNT] & seen[:, ON_TIME],
        nu_estimated=seen[:, OFF_COUNT] & seen[:, OFF_TIME],
        elbo_trace=fit.trace,
        converged=fit.converged,
        start=found[k].start,
        icl_by_k=icl_by_k,
        adjusted_icl_by_k=adjusted,
        dispersion=dispersion,
        elbo_by_k={k: candidate.fit.elbo for k, candidate in found.items()},
        selected=select,
        notes=_doubts(k, int(labels.max()) + 1, options, fit.converged, boundary=select and k == most),
    )


def _doubts(
    k: int, occupied: int, options: SearchOptions, converged: bool, *, boundary: bool
) -> tuple[str, ...]:
    notes = []
    if boundary:
        notes.append(Note("ICL is highest at {k}, the most blocks tried. Raise k_max.", k=k))
    if occupied < k:
        verb = Plain("has" if occupied == 1 else "have")
        notes.append(Note("Only {count} of the {k} blocks {verb} members.", count=occupied, k=k, verb=verb))
    if not converged:
        iterations = counted(options.max_iter, "iteration")
        notes.append(Note("EM had not converged after {iterations}. Raise max_iter.", iterations=iterations))
    return tuple(notes)


def start_labels(contacts: Contacts, labels: Any, k: int) -> Ints:
    """The block of each actor, numbered from 0, from labels given by actor or in the actors' order."""
    actors = contacts.actors.to_pylist()
    if isinstance(labels, Mapping | pd.Series):
        by_actor = {str(actor): label for actor, label in labels.items()}
        labels = [by_actor.get(actor) for actor in actors]
    if np.ndim(labels) != 1:
        raise InputError(
            "labels takes one label for each actor: a list, a mapping, or one column of a table."
        )
    codes, names = pd.factorize(pd.Series(labels), sort=True)
    if len(codes) != len(actors):
        raise InputError(
            f"labels has {counted(len(codes), 'label')} for {len(actors):,} actors. Give one for each."
        )
    if (codes < 0).any():
        lacking = listing(actors[i] for i in np.flatnonzero(codes < 0))
        raise InputError(f"labels has none for {lacking}. A mapping or a Series must be indexed by actor.")
    if len(names) > k:
        raise InputError(f"labels names {len(names):,} blocks, and k is {k}. Raise k.")
    return codes
