"""Pool the units of two networks, and decide which of them may trade places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.core.arrays import Ints, offsets_of, run_numbers, run_starts, to_offsets
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.model import BaseNetwork, Network, of_transitions
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.resampling.dealing import Dealing, require_alike
from pathloom.analyses.resampling.engine import Sample
from pathloom.analyses.surveys.model import AssociationNetwork
from pathloom.analyses.surveys.resampling import pooled_sample
from pathloom.errors import InputError
from pathloom.notes import Note, Plain


@dataclass(frozen=True, slots=True, eq=False)
class Pool:
    """Rows of both sides in one sample. Their `sides` are shuffled within `strata` (offsets)."""

    sample: Sample
    states: tuple[str, ...]
    sides: Ints
    strata: Ints
    scheme: str
    n_units: tuple[int, int]
    n_shared: int
    notes: list[str]


def pool(x: BaseNetwork, y: BaseNetwork, options: PermutationOptions) -> Pool:
    units = unit_numbers((x, y), options.unit)
    distinct = [np.unique(side) for side in units]
    n_units = (len(distinct[0]), len(distinct[1]))
    shared = np.intersect1d(distinct[0], distinct[1])
    if len(shared) and options.shuffle and not options.paired:  # single sequences trade places
        x, y = (
            replace(side, source=side.sequences) if isinstance(side, Network) else side for side in (x, y)
        )
        units = unit_numbers((x, y), options.unit)

    # A row is a whole unit on one side, except where a unit's cases are shuffled among themselves.
    rows = [np.searchsorted(*pair) for pair in zip(distinct, units, strict=True)]
    notes: list[str] = []
    if options.paired:
        require_pairs(n_units, len(shared), options.unit)
        scheme, strata = "paired", [np.arange(n_units[0])] * 2
    elif len(shared) and options.shuffle:
        scheme, strata, rows = "within", units, [np.arange(len(side)) for side in units]
        notes = _within_notes(x, len(shared), sum(n_units) - 2 * len(shared), options.unit)
    elif options.scheme == "within":
        scheme, strata = "within", distinct
    else:  # a unit on both sides may swap them, and the others are dealt out among themselves
        scheme, strata = "between", [np.where(np.isin(side, shared), side, -1) for side in distinct]

    sides, stratum = np.repeat([0, 1], [len(part) for part in strata]), np.concatenate(strata)
    order = np.argsort(stratum, kind="stable")
    dealing = Dealing(rows, np.split(np.argsort(order), [len(strata[0])]))
    sample, states = _pooled_sample(x, y, options.unit, dealing)
    offsets = to_offsets(run_starts(stratum[order]))
    return Pool(sample, states, sides[order], offsets, scheme, n_units, len(shared), notes)


def _within_notes(network: BaseNetwork, shared: int, alone: int, unit: str) -> list[str]:
    cases = Plain("sequences" if isinstance(network, Network) else "responses")
    note = Note(
        "Both sides share {units}, so {cases} were shuffled within each.",
        units=units_of(shared, unit),
        cases=cases,
    )
    if alone:
        note = Note(
            "{note} Those on one side only ({alone:,}) add nothing to the evidence.", note=note, alone=alone
        )
    return [note]


def _pooled_sample(
    x: BaseNetwork, y: BaseNetwork, unit: str, dealing: Dealing
) -> tuple[Sample, tuple[str, ...]]:
    """One sample of the cases of both networks, and the states that its weights are over."""
    if isinstance(x, AssociationNetwork) and isinstance(y, AssociationNetwork):
        return pooled_sample(x, y, dealing), x.states
    networks = (of_transitions(x), of_transitions(y))
    tally, states = pooled_tally(networks, unit, dealing)
    return Sample(tally, replace(networks[0].estimator, kept=None)), states


def pooled_tally(networks: Sequence[Network], unit: str, dealing: Dealing) -> tuple[Tally, tuple[str, ...]]:
    """The rows of all the networks in one tally, over the states of any of them."""
    for other in networks[1:]:
        require_alike(networks[0].estimator.options, other.estimator.options)
    states = _union(networks)
    entry_rows, cells, values = [], [], []
    for network, rows, row_of in zip(networks, dealing.rows, dealing.row_of, strict=True):
        tally = network.tally(unit, rows)
        entry_rows.append(row_of[run_numbers(tally.offsets)])
        cells.append(_cells_on(states, network, tally))
        values.append(tally.values)
    row = np.concatenate(entry_rows)
    if not len(row):
        raise InputError("Neither network has a transition, so there is nothing to compare.")
    by_row = np.argsort(row, kind="stable")
    offsets = offsets_of(np.bincount(row, minlength=sum(map(len, dealing.row_of))))
    return Tally.of_rows(
        len(states), offsets, np.concatenate(cells)[by_row], np.concatenate(values)[by_row]
    ), states


def _union(networks: Sequence[Network]) -> tuple[str, ...]:
    """The states of any, with Start and End still first and last."""
    if len({network.states for network in networks}) == 1:
        return networks[0].states
    options = networks[0].estimator.options
    ends = {(n.states[: int(options.start)], n.states[len(n.states) - int(options.end) :]) for n in networks}
    if len(ends) > 1:
        raise InputError("Only one of the networks has a state of its own called Start or End. Rename it.")
    ((first, last),) = ends
    inner = {state for network in networks for state in network.states} - {*first, *last}
    return (*first, *sorted(inner), *last)


def _cells_on(states: tuple[str, ...], network: Network, tally: Tally) -> Ints:
    """The flat position of each entry of the tally, in a matrix over `states`."""
    moved = Coded.of(network.states).on(states).codes
    rows, columns = np.divmod(tally.cells, tally.size)
    return np.asarray(moved[rows] * len(states) + moved[columns])[tally.columns]


def unit_numbers(networks: Sequence[BaseNetwork], unit: str) -> list[Ints]:
    """The unit of each case of each network, numbered so that a unit on several sides has one number."""
    cases = [network.cases_for(unit) for network in networks]
    labels = [found for own in cases if (found := own.unit_labels(unit)) is not None]
    if len(labels) < len(cases):
        numbers, nameless = [own.numbers for own in cases], True
    else:
        codes = Coded.concat(labels).in_natural_order().codes
        numbers = np.split(codes, offsets_of(np.array([len(own) for own in labels]))[1:-1])
        nameless = unit == "actor" and any(
            isinstance(own, Sequences) and own.events.anonymous for own in cases
        )
    if nameless:  # row numbers name the same unit only among the groups of one table
        tables = [own.family for own in cases]
        span = max(int(own.max()) for own in numbers) + 1
        numbers = [
            own + np.int64(span * tables.index(table)) for own, table in zip(numbers, tables, strict=True)
        ]
    if min(own.min() for own in numbers) == max(own.max() for own in numbers):
        raise InputError(f"There is only one unit ({unit}), and a permutation test needs at least two.")
    return numbers


def require_pairs(n_units: Sequence[int], shared: int, unit: str) -> None:
    """Each unit pairs with itself if both sides have the same ones, and else the r-th with the r-th."""
    if n_units[0] != n_units[1] or shared not in (0, n_units[0]):
        raise InputError(
            "A paired test needs the same units on both sides, or equally many others; there are "
            f"{units_of(n_units[0], unit)} and {n_units[1]:,}, with {shared:,} on both. To test whether "
            "those on both sides changed, set scheme to within in place of paired."
        )
