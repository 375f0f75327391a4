"""What is tested against an outcome: each learner's hits and trials in edges, states or patterns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.habits import LEAST_KAPPA, MOST_KAPPA
from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, run_numbers
from pathloom.analyses.network.model import cell_frame
from pathloom.analyses.outcomes.learners import Learners
from pathloom.analyses.outcomes.options import OutcomeOptions
from pathloom.analyses.outcomes.shrinkage import Shrinkage, summed_by_family, transitions_of
from pathloom.analyses.patterns.counting import find_patterns
from pathloom.analyses.patterns.options import PatternChoice
from pathloom.analyses.patterns.windows import tallied
from pathloom.errors import InputError


@dataclass(frozen=True, slots=True, eq=False)
class Features:
    """The counts, with the fields that `Rows` describes."""

    names: pd.DataFrame
    """A row for each feature: `source` and `target`, `state`, or `pattern`."""
    hits: Sparse
    trials: Sparse
    family: Ints
    icc: Floats


def count_features(learners: Learners, options: OutcomeOptions) -> Features:
    if options.features == "edges":
        return _edges(learners)
    if options.features == "states":
        return _states(learners)
    return _patterns(learners, options.only(PatternChoice))


def _edges(learners: Learners) -> Features:
    fit = Shrinkage.of(transitions_of(learners.sequences, learners.row))
    names = cell_frame(learners.sequences.states, np.divmod(fit.tally.cells, fit.tally.size))
    return Features(names, fit.counts, fit.departures, fit.sources, fit.icc)


def _states(learners: Learners) -> Features:
    sequences = learners.sequences
    present = sequences.codes >= 0
    action = sequences.events.action.compact()
    row = learners.row[sequences.sequence_of_event]
    hits = tallied(row[present], action.codes[present], (len(learners), len(action.labels)))
    family = np.zeros(hits.shape[1], dtype=np.int64)
    return _by_icc(pd.DataFrame({"state": action.names}), hits, summed_by_family(hits, family, 1), family)


def _patterns(learners: Learners, choice: PatternChoice) -> Features:
    found = find_patterns([learners.sequences], choice)
    if not len(found):
        raise InputError(
            f"No such pattern is shared by {choice.min_actors} actors. Lower min_actors, or ask for shorter "
            "patterns."
        )
    rows = (learners.row, len(learners))
    names = pd.DataFrame({"pattern": pd.Series(found.patterns, dtype=object)})
    return _by_icc(names, found.hits(*rows), found.trials(*rows), found.family)


def _by_icc(names: pd.DataFrame, hits: Sparse, trials: Sparse, family: Ints) -> Features:
    """Features that share their trials, but each have their own correlation within a learner.

    That comes from Pearson's statistic of "this feature or another", whose expectation is Σ 1 + (n - 1)·icc.
    It is rounded to a power of two, and the features of one level make one family. A family for each would
    take learners × features, and the correlation only weighs learners: the test holds for any.
    """
    by_row = trials.toarray()
    total = by_row.sum(axis=0)[family]
    rows = np.count_nonzero(by_row, axis=0)[family]
    share = np.bincount(hits.indices, hits.data, len(family)) / total
    own_trials = by_row[run_numbers(hits.indptr), family[hits.indices]]
    squares = np.bincount(hits.indices, hits.data**2 / own_trials, len(family)) - total * share**2
    pearson = divide(squares, share * (1 - share), empty=0.0)
    icc = divide(pearson - (rows - 1), total - rows, empty=0.0)
    level = np.rint(-np.log2(np.clip(icc, 1 / (1 + MOST_KAPPA), 1 / (1 + LEAST_KAPPA)))).astype(np.int64)
    pairs, new_family = np.unique(np.column_stack([family, level]), axis=0, return_inverse=True)
    return Features(names, hits, Sparse(by_row[:, pairs[:, 0]]), new_family.ravel(), 0.5 ** pairs[:, 1])
