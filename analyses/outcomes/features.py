"""What is tested against an outcome: each learner's hits and trials in edges, states or patterns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints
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
    icc: Floats | None = None
    """Only edges have it. A long session has other states than a short one, so with weights a learner's
    share of a state or a pattern would depend on how many sessions they had."""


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
    return Features(pd.DataFrame({"state": action.names}), hits, summed_by_family(hits, family, 1), family)


def _patterns(learners: Learners, choice: PatternChoice) -> Features:
    found = find_patterns([learners.sequences], choice)
    if not len(found):
        raise InputError(
            f"No such pattern is shared by {choice.min_actors} actors. Lower min_actors, or ask for shorter "
            "patterns."
        )
    rows = (learners.row, len(learners))
    names = pd.DataFrame({"pattern": pd.Series(found.patterns, dtype=object)})
    return Features(names, found.hits(*rows), found.trials(*rows), found.family)
